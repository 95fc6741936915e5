"""The key that signs a site's sessions."""

import secrets

from filelock import FileLock

from tool_runtime.cache import replacing
from tool_runtime.home import home


def secret_key() -> str:
    """Made by whichever process asks first, and readable only by the site's user."""
    path = home() / "secret_key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_text(secrets.token_urlsafe(48))
    return path.read_text()
