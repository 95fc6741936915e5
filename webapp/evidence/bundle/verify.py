"""Check a bundle, zipped or unpacked, against a public key that came by another way."""

import hashlib
import lzma
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import ValidationError

from tool_runtime.errors import InputError
from webapp.custody import chain
from webapp.evidence.bundle.manifest import (
    BLOCK_BYTES,
    CUSTODY,
    MANIFEST,
    SEAL_CHARS,
    SIGNATURE,
    SUMS,
    Manifest,
    sealed_message,
    sums,
)

MAX_LISTING_BYTES = 64 * 2**20
UNREADABLE = (BadZipFile, OSError, EOFError, RuntimeError, ValueError, OverflowError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Verification:
    faults: list[str]
    manifest: Manifest | None = None
    """Only if the key signed it."""


@dataclass(frozen=True)
class Contents:
    sizes: Mapping[str, int]
    """By name. Less than zero for a link, a device or a pipe, which is never opened."""
    open: Callable[[str], IO[bytes]]

    def listing(self, name: str) -> bytes:
        if not 0 <= self.sizes.get(name, -1) <= MAX_LISTING_BYTES:
            return b""
        with self.open(name) as file:
            return file.read(MAX_LISTING_BYTES)


def verify(path: Path, key: Ed25519PublicKey) -> Verification:
    if not (path.is_dir() or path.is_file()):
        raise InputError(f"{path} is neither a file nor a folder")
    faults = []
    try:
        if path.is_dir():
            return _checked(_in_folder(path), key)
        if not _is_sealed(path, key):
            faults.append("the zip is not, byte for byte, one that this key signed")
        with ZipFile(path) as archive:
            sizes = {info.filename: info.file_size for info in archive.infolist() if not info.is_dir()}
            inside = _checked(Contents(sizes, archive.open), key)
        return Verification([*inside.faults, *faults], inside.manifest)
    except UNREADABLE as error:
        return Verification([f"it cannot be read as a bundle ({error})", *faults])


def _in_folder(folder: Path) -> Contents:
    def refuse(error: OSError) -> None:
        raise error

    paths = [Path(top, name) for top, folders, files in os.walk(folder, onerror=refuse) for name in (*folders, *files)]
    sizes = {
        path.relative_to(folder).as_posix(): path.stat().st_size if path.is_file() and not path.is_symlink() else -1
        for path in paths
        if path.is_symlink() or not path.is_dir()
    }
    return Contents(sizes, lambda name: (folder / name).open("rb"))


def _is_sealed(archive: Path, key: Ed25519PublicKey) -> bool:
    with archive.open("rb") as file:
        file.seek(max(0, archive.stat().st_size - SEAL_CHARS))
        seal = file.read()
    is_hex = len(seal) == SEAL_CHARS and not seal.strip(b"0123456789abcdef")
    return is_hex and _signed(key, bytes.fromhex(seal.decode()), sealed_message(archive))


def _signed(key: Ed25519PublicKey, signature: bytes, message: bytes) -> bool:
    try:
        key.verify(signature, message)
    except InvalidSignature:
        return False
    return True


def _checked(contents: Contents, key: Ed25519PublicKey) -> Verification:
    if missing := [f"{name} is missing" for name in (MANIFEST, SIGNATURE) if name not in contents.sizes]:
        return Verification(missing)
    signed, signature = contents.listing(MANIFEST), contents.listing(SIGNATURE)
    if not _signed(key, signature, signed):
        return Verification([f"this key did not sign {MANIFEST}: it was changed, or the key is another site's"])
    try:
        manifest = Manifest.model_validate_json(signed)
    except ValidationError:
        return Verification([f"{MANIFEST} is of a kind that this release cannot read"])
    faults = list(_file_faults(contents, manifest))
    if contents.listing(SUMS) != sums(manifest, signed, signature):
        faults.append(f"{SUMS} was changed" if SUMS in contents.sizes else f"{SUMS} is missing")
    return Verification(faults or list(_custody_faults(contents, manifest)), manifest)


def _file_faults(contents: Contents, manifest: Manifest) -> Iterator[str]:
    for name, listed in manifest.files.items():
        if name not in contents.sizes:
            yield f"{name} is missing"
        elif contents.sizes[name] != listed.size_bytes or _sha256(contents, name) != listed.sha256:
            yield f"{name} was changed"
    for name in sorted(contents.sizes.keys() - {*manifest.files, MANIFEST, SIGNATURE, SUMS}):
        yield f"{ascii(name)[1:-1]} was added"


def _sha256(contents: Contents, name: str) -> str | None:
    digest = hashlib.sha256()
    try:
        with contents.open(name) as file:
            while block := file.read(BLOCK_BYTES):
                digest.update(block)
    except BadZipFile:  # the zip's own checksum has noticed
        return None
    return digest.hexdigest()


def _custody_faults(contents: Contents, manifest: Manifest) -> Iterator[str]:
    with contents.open(CUSTODY) as lines:
        links = [chain.Link.model_validate_json(line) for line in lines]
    yield from (f"custody log: {fault}" for fault in chain.faults(links, whole_log=False))
    if {link.case for link in links} != {str(manifest.case_id)} or links[-1].hash != manifest.custody_hash:
        yield "custody log: it is not the one that the manifest names"
