"""The site's Ed25519 key."""

import hashlib
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from filelock import FileLock

from tool_runtime.cache import replacing
from tool_runtime.errors import InputError
from tool_runtime.home import home

MAX_KEY_BYTES = 2**14


def site_key_path() -> Path:
    return home() / "signing_key.pem"


def site_key() -> Ed25519PrivateKey:
    """Made by whichever process asks first, and readable only by the site's user."""
    path = site_key_path()
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            made = Ed25519PrivateKey.generate()
            with replacing(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_bytes(made.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()))
    key = pem.load_pem_private_key(path.read_bytes(), None)
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{path} is not an Ed25519 key")
    return key


def public_pem(key: Ed25519PublicKey) -> bytes:
    return key.public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)


def fingerprint(key: Ed25519PublicKey) -> str:
    """What `sha256sum` prints for the key's file."""
    return hashlib.sha256(public_pem(key)).hexdigest()


def read_public_key(path: Path) -> Ed25519PublicKey:
    try:
        with path.open("rb") as file:
            key = pem.load_pem_public_key(file.read(MAX_KEY_BYTES))
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}") from error
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(f"{path} is not an Ed25519 public key in PEM form")
    return key
