from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone

from tests.webapp.evidence import finished_run, ready_file
from tests.webapp.people import Person, work
from tool_runtime.cache import entry
from webapp.casework.models import Search
from webapp.custody import audit, erasure, log, tasks
from webapp.custody.models import Detail, Entry
from webapp.custody.signals import case_deleting
from webapp.datasets.models import Withdrawal
from webapp.evidence.models import exports_folder
from webapp.incidents.access import open_case
from webapp.incidents.models import Case, File


def written(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"derived")
    return path


@pytest.fixture
def file(case: Case) -> File:
    file = ready_file(case, "yard.mp4", case.pk.bytes)
    finished_run(file)
    return file


@pytest.fixture
def traces(file: File) -> list[Path]:
    return [file.path, written(file.proxy_path), written(exports_folder(file.case_id) / "one" / "bundle")]


@pytest.fixture
def failing_receiver() -> Iterator[None]:
    def fail(**_: object) -> None:
        raise OSError("no room")

    case_deleting.connect(fail)
    yield
    case_deleting.disconnect(fail)


def aged(case: Case, days: int, status: str = "closed") -> Case:
    Case.objects.filter(pk=case.pk).update(status=status, updated_at=timezone.now() - timedelta(days=days))
    return case


def test_deletion_removes_all_that_no_other_case_uses(analyst: Person, case: Case, traces: list[Path]) -> None:
    shared = ready_file(case, "both.mp4", b"both")
    twin = ready_file(open_case(analyst.user, "Other"), "same.mp4", b"both")
    kept, asked = written(shared.proxy_path), written(shared.media.cache_entry("result.json", "a question"))
    assert analyst.delete(f"/api/cases/{case.pk}").status_code == 204
    assert not any(path.exists() for path in (*(trace.parent for trace in traces), asked))
    assert kept.exists() and twin.path.exists()
    assert Withdrawal.objects.get().case == str(case.pk)


def test_log_outlives_its_case_without_its_words(analyst: Person, admin: Person, case: Case, file: File) -> None:
    log.record_view(analyst.user, file)
    analyst.delete(f"/api/cases/{case.pk}")
    log.record(analyst.user, "search", case.pk, words="a request that was under way")
    actions = [line["action"] for line in admin.get("/api/custody/log").json()]
    assert actions[:4] == ["open case", "view", "delete case", "erase from disk"]
    assert [detail.entry.facts for detail in Detail.objects.all()] == [{"why": "by hand", "files": 1, "size_bytes": 16}]
    assert admin.get("/api/custody/check").json()["intact"]


def test_deletion_is_finished_after_a_crash(
    analyst: Person, case: Case, traces: list[Path], monkeypatch: pytest.MonkeyPatch
) -> None:
    with monkeypatch.context() as crashed:
        crashed.setattr(erasure, "carry_out", lambda order: None)
        analyst.delete(f"/api/cases/{case.pk}")
    assert all(path.exists() for path in traces)
    work("ingest")
    assert not any(path.exists() for path in traces)


def test_what_a_busy_worker_writes_afterwards_goes_too(analyst: Person, case: Case, file: File) -> None:
    analyst.delete(f"/api/cases/{case.pk}")
    late = written(file.proxy_path)
    tasks.tick()
    assert not late.parent.exists()


@pytest.mark.usefixtures("failing_receiver")
def test_deletion_that_fails_half_way_takes_nothing(analyst: Person, case: Case, traces: list[Path]) -> None:
    with pytest.raises(OSError, match="no room"):
        analyst.delete(f"/api/cases/{case.pk}")
    tasks.tick()
    assert case.runs.exists() and not Withdrawal.objects.exists() and all(path.exists() for path in traces)


def test_only_the_owner_or_an_admin_member_deletes(outsider: Person, admin: Person, case: Case) -> None:
    case.members.add(outsider.user, admin.user)
    assert [person.delete(f"/api/cases/{case.pk}").status_code for person in (outsider, admin)] == [403, 204]


def test_nothing_leaves_a_case_on_hold_until_an_admin_lifts_it(
    analyst: Person, admin: Person, case: Case, traces: list[Path]
) -> None:
    unfinished = analyst.begin(case, "part.mp4", 10)
    export = case.exports.create(made_by=analyst.user, kind="pdf", redacted=False, state="done", dossier={}, plan={})
    analyst.send(f"/cases/{case.pk}/hold", reason="A court asked")
    admin.send("/custody/retention", days=1)
    aged(case, 9)
    tasks.tick()
    for path in (f"/cases/{case.pk}", f"/files/{unfinished.pk}", f"/cases/{case.pk}/exports/{export.pk}"):
        assert analyst.delete(f"/api{path}").status_code == 409
    assert all(path.exists() for path in traces)
    case.members.add(admin.user)
    assert [person.delete(f"/api/cases/{case.pk}/hold").status_code for person in (analyst, admin)] == [403, 204]
    assert analyst.delete(f"/api/cases/{case.pk}").status_code == 204


def test_retention_is_off_until_an_admin_sets_it(
    analyst: Person, admin: Person, case: Case, traces: list[Path]
) -> None:
    aged(case, 31)
    kept = {aged(open_case(analyst.user, "Recent"), 29), aged(open_case(analyst.user, "Still open"), 31, "open")}
    assert analyst.send("/custody/retention", days=30).status_code == 403
    assert admin.send("/custody/retention?dry_run=true", days=30).json()["expired_cases"] == 1
    tasks.tick()
    assert Case.objects.count() == 3
    admin.send("/custody/retention", days=30)
    tasks.tick()
    assert set(Case.objects.all()) == kept and not any(path.exists() for path in traces)
    assert Entry.objects.get(action="delete case").facts["why"] == "retention"


def test_retention_erases_old_searches_of_all_cases_and_their_vectors(analyst: Person, admin: Person) -> None:
    old, recent = (Search.objects.create(user=analyst.user, kind="words", text=text) for text in ("red van", "bus"))
    Search.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=2))
    vectors = written(entry("texts", "vectors.sqlite"))
    admin.send("/custody/retention", days=1)
    tasks.tick()
    assert list(Search.objects.all()) == [recent] and not vectors.exists()


def test_case_without_footage_takes_the_vectors_of_its_words_too(analyst: Person, case: Case) -> None:
    vectors = written(entry("texts", "vectors.sqlite"))
    analyst.delete(f"/api/cases/{case.pk}")
    assert not vectors.exists()


def test_many_requests_for_a_file_are_one_view(analyst: Person, case: Case, file: File, traces: list[Path]) -> None:
    other = ready_file(case, "gate.mp4", b"gate")
    written(other.proxy_path)
    for shown, start in ((file, 0), (file, 2), (other, 0), (file, 4)):
        assert analyst.get(f"/files/{shown.pk}/proxy", headers={"Range": f"bytes={start}-"}).status_code == 206
    assert [entry.facts["file"] for entry in Entry.objects.filter(action="view")] == ["yard.mp4", "gate.mp4"]


def test_admin_outside_a_case_reads_none_of_its_words(analyst: Person, admin: Person, case: Case) -> None:
    for path in ("/privacy/", "/api/custody/log"):
        assert b"open case" in admin.get(path).content and b"Loading bay" not in admin.get(path).content
        assert analyst.get(path).status_code == 403
    assert analyst.get(f"/api/cases/{case.pk}/custody").json()[0]["detail"] == {"title": "Loading bay"}


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("UPDATE custody_entry SET \"user\" = 'x' WHERE number = 2", "entry 2 was changed"),
        ("UPDATE custody_detail SET text = '{}' WHERE entry_id = 2", "the detail of entry 2 was changed"),
        ("DELETE FROM custody_detail WHERE entry_id = 2", "the detail of entry 2 is missing"),
        ("DELETE FROM custody_entry WHERE number = 2", "an entry before entry 2 is missing or was replaced"),
        ("DELETE FROM custody_entry WHERE number = 3", "no entry has the hash that was given"),
    ],
)
def test_check_finds_what_the_databases_owner_changed(analyst: Person, case: Case, statement: str, fault: str) -> None:
    for title in ("Second", "Third"):
        open_case(analyst.user, title)
    known = audit.check().latest_hash
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN; SET LOCAL session_replication_role = replica; {statement}; COMMIT")
    assert audit.check(known).faults == [fault]
