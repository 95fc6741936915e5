import hashlib
import os

import pytest
from django.utils import timezone

from tests.webapp.people import Person, work
from tool_runtime.media.limits import MAX_BYTES
from webapp.incidents import tasks, uploads
from webapp.incidents.models import Case, File


@pytest.mark.parametrize("web_restarts", [False, True])
def test_chunks_add_up_to_the_original_and_its_hash(
    analyst: Person, case: Case, calm: bytes, web_restarts: bool
) -> None:
    file = analyst.begin(case, "calm.mp4", len(calm))
    analyst.chunk(file, 0, calm[:1000])
    if web_restarts:
        uploads._running_hashes.clear()
    hashed_on_arrival = bool(analyst.chunk(file, 1000, calm[1000:]).json()["sha256"])
    work()
    file.refresh_from_db()
    assert hashed_on_arrival != web_restarts
    assert (file.state, file.sha256) == ("ready", hashlib.sha256(calm).hexdigest())
    assert file.path.read_bytes() == calm


def test_same_file_resumes_and_a_changed_one_starts_afresh(analyst: Person, case: Case) -> None:
    file = analyst.begin(case, "gate.mp4", 10, "monday")
    analyst.chunk(file, 0, b"1234")
    again, changed = analyst.begin(case, "gate.mp4", 10, "monday"), analyst.begin(case, "gate.mp4", 10, "tuesday")
    assert (again.pk, again.received_bytes) == (file.pk, 4)
    assert (changed.name, changed.received_bytes) == ("gate (2).mp4", 0)


@pytest.mark.parametrize(("offset", "content", "status"), [(0, b"ab", 409), (6, b"ab", 409), (4, b"too much", 422)])
def test_chunk_that_does_not_fit_leaves_no_trace(
    analyst: Person, case: Case, offset: int, content: bytes, status: int
) -> None:
    file = analyst.begin(case, "gate.mp4", 8)
    analyst.chunk(file, 0, b"1234")
    assert analyst.chunk(file, offset, content).status_code == status
    analyst.chunk(file, 4, b"5678")
    assert file.path.read_bytes() == b"12345678"


def test_bytes_that_were_never_acknowledged_are_overwritten(analyst: Person, case: Case) -> None:
    file = analyst.begin(case, "gate.mp4", 8)
    analyst.chunk(file, 0, b"1234")
    file.path.write_bytes(b"1234 and half of a chunk")
    analyst.chunk(file, 4, b"5678")
    assert file.path.read_bytes() == b"12345678"


def test_upload_whose_bytes_are_gone_from_disk_starts_over(analyst: Person, case: Case) -> None:
    file = analyst.begin(case, "gate.mp4", 8)
    analyst.chunk(file, 0, b"1234")
    os.truncate(file.path, 2)
    assert analyst.chunk(file, 4, b"5678").status_code == 409
    assert analyst.get(f"/api/files/{file.pk}").json()["received_bytes"] == 0


def test_original_cannot_be_changed_or_removed_once_read(analyst: Person, case: Case, calm: bytes) -> None:
    file = analyst.upload(case, "calm.mp4", calm)
    work()
    assert analyst.chunk(file, 0, b"other").status_code == 409
    assert analyst.delete(f"/api/files/{file.pk}").status_code == 409
    assert file.path.read_bytes() == calm


@pytest.mark.parametrize(("size_bytes", "cause"), [(0, "the file is empty"), (MAX_BYTES + 1, "the limit is")])
def test_size_is_refused_before_any_byte_is_sent(analyst: Person, case: Case, size_bytes: int, cause: str) -> None:
    response = analyst.send(f"/cases/{case.pk}/files", name="gate.mp4", size_bytes=size_bytes)
    assert response.status_code == 422
    assert response.json()["detail"].startswith("gate.mp4: ")
    assert cause in case.files.get(state="refused").cause


def test_unreadable_file_is_refused_by_name_and_the_rest_stays(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "calm.mp4", calm)
    analyst.upload(case, "page.mp4", b"<html>Please sign in</html>")
    work()
    good, bad = analyst.get(f"/api/cases/{case.pk}").json()["files"]
    assert (good["state"], bad["state"]) == ("ready", "refused")
    assert bad["error"].startswith("page.mp4: ")


@pytest.mark.parametrize(
    ("given", "kept"),
    [("../../gate.mp4", "gate.mp4"), ("C:\\clips\\gate.mp4", "gate.mp4"), ("a\r\nb\0.mp4", "a__b_.mp4")],
)
def test_name_loses_folders_and_control_characters(analyst: Person, case: Case, given: str, kept: str) -> None:
    assert analyst.begin(case, given, 1).name == kept


def test_abandoned_upload_frees_its_disk_and_keeps_its_record(analyst: Person, case: Case) -> None:
    old, recent = analyst.begin(case, "old.mp4", 8), analyst.begin(case, "recent.mp4", 8)
    for file in (old, recent):
        analyst.chunk(file, 0, b"1234")
    File.objects.filter(pk=old.pk).update(received_at=timezone.now() - uploads.ABANDONED_AFTER)
    tasks.sweep()
    assert [(file.state, file.path.exists()) for file in case.files.all()] == [("failed", False), ("uploading", True)]
