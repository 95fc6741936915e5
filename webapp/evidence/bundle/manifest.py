"""The list of a bundle's files, which is what the site signs."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

MANIFEST, SIGNATURE, SUMS, CUSTODY = "manifest.json", "manifest.sig", "SHA256SUMS", "custody.jsonl"
BLOCK_BYTES = 2**20
SEAL_CHARS = 128
"""The zip's comment signs every byte before it, in hex. The manifest cannot cover the zip's own headers."""


class Listed(BaseModel):
    size_bytes: int
    sha256: str
    source: str | None = None
    """The name in the case of the file that it is, or was made from."""
    span: tuple[float, float] | None = None


class Manifest(BaseModel):
    format: Literal["vto-bundle-1"] = "vto-bundle-1"
    export_id: UUID
    case_id: UUID
    title: str
    exported_at: datetime
    exported_by: str
    site: str
    release: str
    key_sha256: str
    redacted: bool
    custody_hash: str
    """Of the last entry in the bundle's custody log."""
    files: dict[str, Listed] = {}


def sums(manifest: Manifest, signed: bytes, signature: bytes) -> bytes:
    """For `sha256sum -c`. It follows from the manifest, so it needs no signature of its own."""
    hashes = {name: listed.sha256 for name, listed in manifest.files.items()}
    hashes |= {MANIFEST: hashlib.sha256(signed).hexdigest(), SIGNATURE: hashlib.sha256(signature).hexdigest()}
    return "".join(f"{sha256}  {name}\n" for name, sha256 in hashes.items()).encode()


def sealed_message(archive: Path) -> bytes:
    digest, left = hashlib.sha256(), archive.stat().st_size - SEAL_CHARS
    with archive.open("rb") as file:
        while left > 0 and (block := file.read(min(BLOCK_BYTES, left))):
            digest.update(block)
            left -= len(block)
    return b"vto-bundle-1 zip " + digest.digest()
