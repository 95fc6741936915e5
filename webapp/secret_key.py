"""The key that signs a site's sessions."""

import os
import secrets

from filelock import FileLock

from tool_runtime.cache import replacing
from tool_runtime.errors import InputError
from tool_runtime.home import home

MIN_CHARS = 50


def given_key() -> str:
    key = os.environ.get("VTO_SECRET_KEY", "").strip()
    if 0 < len(key) < MIN_CHARS:
        raise InputError(f"VTO_SECRET_KEY needs {MIN_CHARS} characters or more. `openssl rand -hex 32` makes one.")
    return key


def secret_key() -> str:
    """Unless it is given, it is made by whichever process asks first, and readable only by the site's user."""
    if given := given_key():
        return given
    path = home() / "secret_key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_text(secrets.token_urlsafe(48))
    return path.read_text()
