"""Faults in this machine's storage settings, found before anything starts."""

from tool_runtime.errors import InputError, Unavailable
from webapp.secret_key import given_key
from webapp.storage.address import most_copied_bytes
from webapp.storage.keys import SITE_MARK
from webapp.storage.store import store


def storage_fault() -> str | None:
    try:
        given_key()
        most_copied_bytes()
        store().find(SITE_MARK)
    except InputError as error:
        return str(error)
    except Unavailable as error:
        return f"VTO_S3_URL does not work: {error}. Check it and its keys, and that the bucket exists."
    return None
