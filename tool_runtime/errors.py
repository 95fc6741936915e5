"""Errors whose message is written for the user."""


class InputError(Exception):
    """The user gave something that cannot be used. The message is one line, and names the cause."""


class MediaError(InputError):
    """A file is not readable media."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name}: {cause}")
        self.cause = cause


class ModelError(Exception):
    """A model cannot be fetched or loaded. The message says how to mend it."""
