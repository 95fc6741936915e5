"""Errors whose message is written for the user."""

import errno
import shutil

from tool_runtime.home import home

LEAST_FREE_BYTES = 2**20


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


def is_disk_full(error: BaseException) -> bool:
    """Whether that lies behind the error. Many libraries give no error number, so the disk is asked too."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        if getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL":
            return True
        cause = cause.__cause__ or cause.__context__
    return shutil.disk_usage(home()).free < LEAST_FREE_BYTES
