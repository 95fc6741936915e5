"""Pack files into a signed zip, a block at a time."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tool_runtime.errors import InputError
from webapp.evidence.bundle.manifest import (
    BLOCK_BYTES,
    MANIFEST,
    SEAL_CHARS,
    SIGNATURE,
    SUMS,
    Listed,
    Manifest,
    sealed_message,
    sums,
)


@dataclass(frozen=True)
class Member:
    name: str
    path: Path
    source: str | None = None
    span: tuple[float, float] | None = None
    sha256: str | None = None
    """What it had on arrival, and must have still."""


def write_bundle(
    target: Path,
    members: Iterable[Member],
    manifest: Manifest,
    key: Ed25519PrivateKey,
    on_bytes: Callable[[int], None] = lambda count: None,
) -> None:
    def entry(name: str) -> ZipInfo:
        info = ZipInfo(name, manifest.exported_at.timetuple()[:6])
        info.external_attr = (stat.S_IFREG | 0o644) << 16
        return info

    with ZipFile(target, "w") as archive:
        files = {member.name: _copy(member, archive, entry(member.name), on_bytes) for member in members}
        listing = manifest.model_copy(update={"files": files})
        signed = listing.model_dump_json(indent=2, exclude_none=True).encode()
        signature = key.sign(signed)
        for name, content in {MANIFEST: signed, SIGNATURE: signature, SUMS: sums(listing, signed, signature)}.items():
            archive.writestr(entry(name), content)
        archive.comment = b"0" * SEAL_CHARS
    seal = key.sign(sealed_message(target)).hex().encode()
    with target.open("r+b") as file:
        file.seek(-SEAL_CHARS, os.SEEK_END)
        file.write(seal)


def _copy(member: Member, archive: ZipFile, info: ZipInfo, on_bytes: Callable[[int], None]) -> Listed:
    digest, info.file_size = hashlib.sha256(), member.path.stat().st_size  # the size decides on Zip64
    with member.path.open("rb") as source, archive.open(info, "w") as packed:
        while block := source.read(BLOCK_BYTES):
            digest.update(block)
            packed.write(block)
            on_bytes(len(block))
    if member.sha256 not in (None, digest.hexdigest()):
        raise InputError(f"{member.source} on the server's disk is no longer the file that was uploaded")
    return Listed(size_bytes=info.file_size, sha256=digest.hexdigest(), source=member.source, span=member.span)
