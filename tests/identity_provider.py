"""What stands outside the site when someone signs in: an OpenID Connect provider, and an authenticator app."""

import base64
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from oidc_provider_mock import run_server_in_thread


@contextmanager
def provider() -> Iterator[dict[str, str]]:
    """Gives the site's settings for it. Its sign-in page lets anyone be any subject."""
    with patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"), run_server_in_thread() as server:
        yield {
            "VTO_OIDC_ISSUER": f"http://localhost:{server.server_port}",
            "VTO_OIDC_CLIENT_ID": "vto",
            "VTO_OIDC_CLIENT_SECRET": "a secret",
            "VTO_OIDC_NAME": "Staff ID",
        }


def app_code(secret: str, steps_ahead: int = 0) -> str:
    return TOTP(base64.b32decode(secret), 6, SHA1(), 30).generate(time.time() + 30 * steps_ahead).decode()
