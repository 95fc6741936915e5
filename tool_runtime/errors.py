"""Errors whose message is written for the user."""

import errno


class InputError(Exception):
    """The user gave something that cannot be used. The message is one line, and names the cause."""


class MediaError(InputError):
    """A file is not readable media."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name}: {cause}")
        self.cause = cause


class ModelError(Exception):
    """A model cannot be fetched or loaded. The message says how to mend it."""


class Unavailable(Exception):
    """A service cannot be reached just now, so the same work may succeed later. The message names the service."""


def is_disk_full(error: BaseException | None) -> bool:
    """Whether that lies behind the error."""
    while error and not (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)):
        error = error.__cause__ or error.__context__
    return error is not None
