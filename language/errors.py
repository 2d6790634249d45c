"""The one exception for faults that the user can mend."""


class InputError(ValueError):
    """A file, text or setting cannot be used. The message says why, and how to mend it."""
