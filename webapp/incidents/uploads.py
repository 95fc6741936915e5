"""Files arrive in chunks, each stored before it is acknowledged, and are hashed as they come."""

import hashlib
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from uuid import UUID

from django.utils import timezone

from tool_runtime.errors import InputError, MediaError, Unavailable
from tool_runtime.home import home
from tool_runtime.media.limits import check_size
from tool_runtime.media.source import unused_name
from webapp.accounts.models import User, digest
from webapp.casework import clocks
from webapp.custody.log import record
from webapp.incidents import jobs
from webapp.incidents.changes import Conflict, changing
from webapp.incidents.models import Case, File, Job
from webapp.storage import copies, originals
from webapp.storage.store import is_shared

BLOCK_BYTES = 2**20
MAX_NAME_CHARS = 255
MAX_FILES_PER_CASE = 500
ABANDONED_AFTER = timedelta(days=2)
MOST_RUNNING_HASHES = 1000

_running_hashes: dict[tuple[UUID, int], "hashlib._Hash"] = {}
"""By file and offset. They save reading a file again; where this process missed a chunk, a worker hashes it."""


def begin(
    case: Case,
    user: User,
    name: str,
    size_bytes: int,
    fingerprint: str = "",
    *,
    folder: str = "",
    camera: str = "",
    zone: str = "",
) -> File:
    """A new upload, or this user's unfinished one of the same folder, name, size and fingerprint."""
    name = _plain_name(name)
    resume_key = digest(repr((user.pk, folder, name, size_bytes, fingerprint))) if fingerprint else ""
    with changing(case.pk):
        if resume_key and (file := case.files.filter(resume_key=resume_key, state=File.State.UPLOADING).first()):
            return file
        taken = list(case.files.values_list("name", flat=True))
        if len(taken) >= MAX_FILES_PER_CASE:
            raise MediaError(name, f"the case already holds {MAX_FILES_PER_CASE} files, which is the limit")
        file = File(case=case, uploaded_by=user, name=unused_name(name, taken), size_bytes=size_bytes)
        file.resume_key = resume_key
        try:
            check_size(file.name, size_bytes)
            _check_room(file)
        except MediaError as error:
            file.state, file.cause = File.State.REFUSED, error.cause  # kept, so that reports own up to it
        file.save()
        clocks.announce(file, name, folder, camera, zone)
    if file.cause:
        raise MediaError(file.name, file.cause)
    return file


def receive(file: File, offset: int, blocks: Iterable[bytes]) -> None:
    """Append to an upload. With the last byte, indexing starts."""
    _expect(file, offset)
    with originals.turn(file):
        _expect(file, offset)
        running = _running_hashes.pop((file.pk, offset), None) if offset else hashlib.sha256()
        end = offset

        def counted() -> Iterator[bytes]:
            nonlocal end
            for block in blocks:
                end += len(block)
                if end > file.size_bytes:
                    raise MediaError(file.name, f"more than the announced {file.size_bytes:,} bytes were sent")
                if running:
                    running.update(block)
                yield block

        try:
            piece = originals.append(file, counted())
        except originals.Lost:
            with changing(file.case_id):
                File.objects.filter(pk=file.pk).update(received_bytes=0)
                file.pieces.all().delete()
            raise Conflict(f"{file.name} must be sent again from byte 0.") from None
        with changing(file.case_id):
            _expect(file, offset)
            if piece:
                piece.save()
            file.received_bytes, file.received_at = end, timezone.now()
            if end == file.size_bytes:
                file.state, file.sha256 = File.State.INDEXING, running.hexdigest() if running else ""
                jobs.enqueue(Job.Kind.OPEN, file)
            file.save()
            if end == file.size_bytes:
                record(file.uploaded_by, "upload", file.case_id, file=file.name, sha256=file.sha256, size_bytes=end)
        if running and end < file.size_bytes:
            if len(_running_hashes) >= MOST_RUNNING_HASHES:
                _running_hashes.clear()
            _running_hashes[file.pk, end] = running


def add_file(case: Case, user: User, path: Path, name: str) -> File:
    """Copy in a file that is already on the server, as if it had been uploaded."""
    file = begin(case, user, name, path.stat().st_size)
    with path.open("rb") as source:
        try:
            receive(file, 0, iter(lambda: source.read(BLOCK_BYTES), b""))
        except Unavailable:  # nobody would resume it, and the case's questions would wait for it
            with changing(case.pk):
                file.delete()
            raise
    return file


def retry(file: File) -> None:
    with changing(file.case_id):
        file.refresh_from_db()
        if not file.can_retry:
            raise Conflict("Only a file whose indexing failed can be tried again.")
        file.state, file.cause, file.parts_done, file.hints = File.State.INDEXING, "", 0, []
        file.save()
        jobs.enqueue(Job.Kind.OPEN, file)


def sweep_abandoned() -> None:
    """Free the disk. The record stays, so that no report passes over the file in silence."""
    abandoned = File.objects.filter(
        state=File.State.UPLOADING, received_at__lt=timezone.now() - ABANDONED_AFTER, case__hold=None
    )
    for file in abandoned:
        with changing(file.case_id):
            if abandoned.filter(pk=file.pk).update(state=File.State.FAILED, cause="the upload was never finished"):
                file.pieces.all().delete()
                for path in originals.places_of(file):
                    copies.remove(path)


def _expect(file: File, offset: int) -> None:
    try:
        file.refresh_from_db()
    except File.DoesNotExist:
        raise Conflict(f"{file.name} was removed.") from None
    if file.state != File.State.UPLOADING:
        raise Conflict(f"{file.name} is no longer being uploaded.")
    if offset != file.received_bytes:
        raise Conflict(f"{file.name} continues at byte {file.received_bytes}.")


def _check_room(file: File) -> None:
    free_bytes = shutil.disk_usage(home()).free
    if file.size_bytes > free_bytes and not is_shared():
        raise MediaError(file.name, f"the server has room for only {free_bytes / 10**9:,.1f} GB")


def _plain_name(name: str) -> str:
    """Without its folder, and without control characters. It is a label, and never part of a path."""
    name = unicodedata.normalize("NFC", name.replace("\\", "/").rpartition("/")[2])
    name = "".join("_" if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in name).strip()
    if not name.strip(".") or len(name) > MAX_NAME_CHARS:
        raise InputError(f"a file needs a name of 1 to {MAX_NAME_CHARS} characters")
    return name
