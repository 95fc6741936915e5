"""Secrets at rest. The key comes from the site's own, which lies in a file and not in the database."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from tool_runtime.errors import InputError


def _fernet() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("webapp.watching", "vault", algorithm="sha256").digest()))


def seal(secret: str) -> str:
    return _fernet().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return _fernet().decrypt(sealed).decode()
    except InvalidToken:
        raise InputError("the address was saved under another secret key; enter it again") from None
