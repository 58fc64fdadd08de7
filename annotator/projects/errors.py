from modeling.errors import InputError

ARCHIVED = "The project is archived. An admin can restore it in its settings."


class Conflict(InputError):
    """A well-formed request that the present state of things does not allow."""
