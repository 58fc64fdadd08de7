"""The one error that users are meant to read."""


class InputError(ValueError):
    """A mistake in a user's file, option or bundle. Its message names the cause and is shown as it is."""
