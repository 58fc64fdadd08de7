from modeling.errors import InputError


class Conflict(InputError):
    """A well-formed request that the present state of things does not allow."""
