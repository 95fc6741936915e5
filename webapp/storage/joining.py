"""A machine that lacks the site's store or keys would half work, so it is refused before it starts."""

import io
from contextlib import suppress
from uuid import UUID

from django.db import connection, transaction

from tool_runtime.errors import InputError
from webapp import vault
from webapp.evidence.bundle.keys import site_key, site_key_path
from webapp.launcher.files import write_private
from webapp.storage.keys import SITE_MARK
from webapp.storage.models import Identity
from webapp.storage.store import is_shared, store

LOCK = int.from_bytes(b"joining")
SAME_STORE = "Give every machine the same VTO_S3_URL and DATABASE_URL, or on local files the same home."


def join() -> None:
    """The first machine to start gives the site its keys."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK])
        identity = Identity.objects.first() or _found()
        if _mark() != str(identity.site_id):
            raise InputError(f"This machine's files are not those of the site in its database. {SAME_STORE}")
        if is_shared() and identity.sealed_signing_key:
            _take_signing_key(identity)
        else:  # one home, whose keys are the site's whatever they are
            site_key()
            identity.sealed_signing_key = vault.seal(site_key_path().read_text())
            identity.save()


def _found() -> Identity:
    """A mark is never replaced, or one start with the wrong database would shut the right one out for good."""
    identity = Identity()
    if is_shared() and _mark():
        raise InputError(
            f"The bucket belongs to a site with another database. {SAME_STORE} A new site needs an empty bucket."
        )
    with suppress(ValueError):
        identity.site_id = UUID(_mark())
    store().write(SITE_MARK, io.BytesIO(str(identity.site_id).encode()))
    return identity


def _mark() -> str:
    with suppress(FileNotFoundError):
        return b"".join(store().read(SITE_MARK)).decode(errors="replace").strip()
    return ""


def _take_signing_key(identity: Identity) -> None:
    try:
        key = vault.unseal(identity.sealed_signing_key)
    except InputError:
        raise InputError(
            "This machine's secret key is not the site's. Set VTO_SECRET_KEY to what the site's first machine has: "
            "its own VTO_SECRET_KEY, or else the text of the file `secret_key` in its home."
        ) from None
    if not (path := site_key_path()).exists():
        write_private(path, key)
    elif path.read_text() != key:
        raise InputError(f"{path} is not the site's signing key. Move it away, and the site's takes its place.")
