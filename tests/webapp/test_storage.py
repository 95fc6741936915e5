"""The site on a real S3 store, where no two of its parts share a folder."""

import io
import json
import shutil
import time
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext
from contextvars import Context
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from pytest_django import Settings

from tests.buckets import Seaweed
from tests.idle_model import idle_model
from tests.training.reviewed import fight, trajectory
from tests.webapp import cameras
from tests.webapp.evidence import finished_run
from tests.webapp.machines import Machines, files_with, stored
from tests.webapp.people import Person
from tests.webapp.restored import url_of
from tests.webapp.test_datasets import content_of
from tests.webapp.test_rules import BUS
from tool_runtime.anomaly.rules import load_rules, shipped_rules
from tool_runtime.errors import InputError
from tool_runtime.home import home
from tool_runtime.index import parts
from tool_runtime.live.reports import Judged
from tool_runtime.media.source import sha256_of
from tool_runtime.models.lock import lock_file
from training.job import Job as Terms
from training.progress import Progress, Sample
from webapp.backups.shelf import Shelf
from webapp.backups.taking import back_up
from webapp.custody import erasure
from webapp.custody.models import Erasure
from webapp.datasets import pool
from webapp.datasets.models import Version
from webapp.evidence.bundle.keys import site_key, site_key_path
from webapp.incidents import jobs
from webapp.incidents.models import Case, File, Job
from webapp.incidents.work.perform import perform
from webapp.retraining import child, registry, serving
from webapp.retraining.models import Comparison, Training
from webapp.retraining.trainings import release_those_ready
from webapp.storage import choices, copies, joining, originals, tidying, using
from webapp.storage.checking import storage_fault
from webapp.storage.keys import key_of
from webapp.storage.models import Identity, Piece
from webapp.storage.store import store
from webapp.watching import alerts, excerpts, shipping
from webapp.watching.models import Excerpt


@pytest.fixture(scope="module")
def s3(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Seaweed]:
    with Seaweed(tmp_path_factory.mktemp("s3")) as running:
        yield running


@pytest.fixture
def machines(s3: Seaweed, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Machines:
    return Machines(s3, tmp_path / "homes", monkeypatch)


def taken_in(machines: Machines, person: Person, case: Case, content: bytes, name: str = "gate.mp4") -> File:
    file = person.upload(case, name, content)
    machines.work("ingest", "proxy")
    file.refresh_from_db()
    assert (file.state, file.cause) == ("ready", "")
    return file


def test_chunks_sent_to_several_machines_become_one_original(machines: Machines, analyst: Person, case: Case) -> None:
    file = analyst.begin(case, "notes.bin", 9)
    for offset, chunk, status in ((0, b"abc", 200), (0, b"xyz", 409), (3, b"", 200), (3, b"defghij", 422)):
        with machines.on():
            assert analyst.chunk(file, offset, chunk).status_code == status
    with machines.on():
        analyst.chunk(file, 3, b"defghi")
    machines.work("ingest")
    assert (stored("originals"), Piece.objects.count()) == ({key_of(file.path): b"abcdefghi"}, 0)
    assert content_of(analyst.get(f"/api/files/{file.pk}/original", headers={"Range": "bytes=2-4"})) == b"cde"


def test_an_upload_goes_on_after_its_site_has_moved_out_of_a_bucket_and_back(
    machines: Machines, analyst: Person, case: Case, monkeypatch: pytest.MonkeyPatch
) -> None:
    file = analyst.begin(case, "notes.bin", 9)
    analyst.chunk(file, 0, b"abc")
    in_bucket = stored("originals")
    with machines.on(), monkeypatch.context() as local:
        local.delenv("VTO_S3_URL")
        for key, content in in_bucket.items():
            store().write(key, io.BytesIO(content))
        assert analyst.chunk(file, 3, b"def").status_code == 200
        on_disk = stored("originals")
    for key, content in on_disk.items():
        store().write(key, io.BytesIO(content))
    analyst.chunk(file, 6, b"ghi")
    machines.work("ingest")
    assert list(stored("originals").values()) == [b"abcdefghi"]


def test_a_file_is_indexed_once_then_played_searched_and_exported_elsewhere(
    machines: Machines, analyst: Person, case: Case, fire: bytes, monkeypatch: pytest.MonkeyPatch
) -> None:
    scans, scan = [], parts.scan
    monkeypatch.setattr(parts, "scan", lambda *given: scans.append(given[1]) or scan(*given))
    file = taken_in(machines, analyst, case, fire)
    played = analyst.get(f"/files/{file.pk}/proxy", headers={"Range": "bytes=4-7"})
    assert (played.status_code, content_of(played), file.path.exists()) == (206, b"ftyp", False)
    assert analyst.get(f"/files/{file.pk}/frame?at=1&side=64").content.startswith(b"\xff\xd8")

    search = analyst.send("/searches?wait_s=0", words="a bus on fire").json()
    machines.work("search")
    with machines.on():
        found = analyst.get(f"/api/searches/{search['id']}?wait_s=0").json()
    assert (found["results"][0]["file"], found["coverage"]["unsearched"]) == ("gate.mp4", [])

    finished_run(file)
    export = analyst.send(f"/cases/{case.pk}/exports", kind="bundle").json()
    machines.work()
    bundle = content_of(analyst.get(f"/api/cases/{case.pk}/exports/{export['id']}/download"))
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        assert fire in [archive.read(name) for name in archive.namelist()]
    assert scans == [0]


def test_work_waits_for_a_store_that_is_away(machines: Machines, analyst: Person, case: Case, calm: bytes) -> None:
    file = analyst.begin(case, "gate.mp4", len(calm))
    with machines.cut_off():
        refused = analyst.chunk(file, 0, calm)
    assert (refused.status_code, "file store cannot be reached" in refused.json()["detail"]) == (503, True)
    assert analyst.chunk(file, 0, calm).status_code == 200
    with machines.cut_off():
        machines.work("ingest")
    assert (File.objects.get().state, Job.objects.get().held_up) == ("indexing", "the file store cannot be reached")
    machines.work("ingest")
    assert File.objects.get().state == "ready"


@pytest.mark.parametrize(("left", "cause"), [(b"changed", "its hash does not match"), (b"", "is missing")])
def test_an_original_that_the_store_has_spoilt_fails_and_is_not_refused(
    machines: Machines, analyst: Person, case: Case, left: bytes, cause: str
) -> None:
    file = analyst.upload(case, "gate.mp4", b"as sent")
    store().write(Piece.objects.get().key, io.BytesIO(left))
    machines.work("ingest")
    file.refresh_from_db()
    assert (file.state, cause in file.cause, file.can_retry) == ("failed", True, True)


def test_deletion_reaches_the_store_and_a_machine_that_was_off(
    machines: Machines, analyst: Person, case: Case, calm: bytes
) -> None:
    joining.join()
    file = taken_in(machines, analyst, case, calm)
    with machines.on("off") as off:
        tidying.tidy()
        derived = file.media.cache_entry("result.json")
        copies.save([b"secret door"], derived)
        copies.save([b"secret door"], off / "cache" / "texts" / "vectors")
        tidying.tidy()
        assert len(files_with(calm, off)) + len(files_with(b"secret door", off)) == 3
    with machines.cut_off():
        assert analyst.delete(f"/api/cases/{case.pk}").status_code == 204
    assert not Erasure.objects.get().done
    erasure.repeat_all()
    assert (Erasure.objects.get().done, stored("originals"), stored("cache")) == (True, {}, {})
    Erasure.objects.all().delete()
    with machines.on("off"):
        tidying.tidy()
    assert files_with(calm, off) + files_with(b"secret door", off) + list(off.glob("cache/media/*")) == []


def test_copies_past_the_bound_go_oldest_first_but_never_from_under_a_job(
    machines: Machines, analyst: Person, case: Case, monkeypatch: pytest.MonkeyPatch
) -> None:
    files = [analyst.upload(case, name, name.encode() * 100) for name in "abcd"]
    for file in files:
        file.refresh_from_db()
    with using.holding():
        originals.fetch(files[0])
        for file in files[1:]:
            time.sleep(0.02)  # the clock of files is coarse
            Context().run(originals.fetch, file)  # outside the job
        tidying.keep_within(0)
        assert all(file.path.exists() for file in files)
        monkeypatch.setattr(using, "RECENT_S", 0)
        tidying.keep_within(200)
        assert [file.path.exists() for file in files] == [True, False, False, True]
    tidying.keep_within(0)
    assert (list(home().glob("originals/*/*")), originals.fetch(files[0]).read_bytes()) == ([], b"a" * 100)


def test_a_withdrawal_reaches_every_copy_of_a_dataset(machines: Machines, admin: Person, case: Case) -> None:
    pool.put(fight("a", question="Was there a fight by the secret door?"), case, admin.user)
    for _ in range(2):
        number = admin.send("/datasets").json()["id"]
        machines.work()
    assert b"secret door" in content_of(admin.get(f"/api/datasets/{number}/export"))
    with machines.on("off") as off:
        assert files_with(b"secret door", Version.objects.get(pk=number).fetched())
    pool.withdraw_case(case.pk, "deleted")
    machines.work()
    assert content_of(admin.get(f"/api/datasets/{number}/export")) == b""
    assert admin.send(f"/datasets/{number}/verify").json()["withdrawn"] == 1
    with machines.on("off"):
        tidying.tidy()
    assert (files_with(b"secret door", off), b"secret door" in b"".join(stored("datasets").values())) == ([], False)


def test_a_training_job_goes_on_elsewhere_and_its_policy_reaches_the_agent(
    machines: Machines, admin: Person, case: Case, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The subprocess is a stand-in that writes what a trainer does, and checks its terms as a trainer does."""

    def train(job: Job, module: str, file: Path) -> None:
        terms = Terms.read(file)
        terms.claim_folder()
        assert files_with(b"trajectory", terms.datasets[0].folder)
        if not (checkpoint := terms.output / "checkpoints" / "sft" / "state.json").exists():
            samples = [Sample(question="By the secret door?", turns=[], reward=1, right=True)]
            line = Progress(stage="sft", step=7, steps=9, values={"loss": 1}, seconds_left=60, samples=samples)
            line.append_to(terms.progress_file)
            copies.save([b"{}"], checkpoint)
            raise InputError("memory ran out")
        copies.save([b"{}"], terms.policy_folder / "config.json")
        copies.save([b"weights"], terms.policy_folder / "model.safetensors")
        shutil.rmtree(terms.output / "checkpoints")

    monkeypatch.setattr(child, "run", train)
    monkeypatch.setattr("analysis.policies.folder.MOST_HASHED_BYTES", 4)
    pool.put(trajectory(1), case, admin.user)
    training = Training.objects.get(pk=admin.send("/training/jobs").json()["id"])
    machines.work("ingest")
    release_those_ready()
    machines.work("training")
    assert "Step 7 of 9" in admin.get(training.get_absolute_url()).text
    admin.send(f"/training/jobs/{training.pk}/resume")
    with machines.on("trainer"):
        perform(jobs.claim("training"))
    training.refresh_from_db()
    assert (training.state, training.error) == ("done", "")
    with machines.on():
        weights = Path(serving.entrant_of(training.policy).spec, "model.safetensors")
        assert weights.read_bytes() == b"weights"
        stamp = registry.stamp_of(training.policy)
    with machines.on("trainer"):
        assert registry.stamp_of(training.policy) == stamp
    assert not [key for key in stored("training") if "checkpoints" in key]
    pool.withdraw_case(case.pk, "deleted")
    machines.work("ingest")
    assert b"secret door" not in b"".join(stored("training").values())


def test_a_comparison_leaves_its_outcomes_in_the_store_and_nothing_else(
    machines: Machines, admin: Person, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("VTO_TRAINING_NICE", "0")  # or a busy machine would never get to it
    with idle_model() as url:
        policy = admin.send("/policies", name="idle", spec=url).json()
        admin.send(f"/policies/{policy['id']}/comparisons", questions=10)
        machines.work("training")
    comparison = Comparison.objects.get()
    assert (comparison.state, comparison.error, comparison.passed) == ("done", "", False)
    assert {key.split("/")[1] for key in stored("training")} == {"outcomes"}


def test_a_job_sees_the_rules_and_models_that_another_machine_chose(machines: Machines, admin: Person) -> None:
    admin.post("/rules/new/", BUS)
    with machines.on(), choices.choosing_models():
        lock_file().write_text(chosen := json.dumps(json.loads(lock_file().read_text()), indent=1))
    with machines.on("agent"), choices.for_a_job():
        assert (load_rules()[-1].kind, lock_file().read_text()) == (BUS["kind"], chosen)
    with machines.on():
        assert BUS["kind"] in admin.get("/rules/").text
        admin.post("/rules/restore/")
    with machines.on("agent"), choices.for_a_job():
        assert load_rules() == shipped_rules()


def test_a_choice_of_models_outlasts_the_fetches_made_while_it_downloads(machines: Machines) -> None:
    with choices.choosing_models():
        lock_file().write_text("{}")
        choices.fetch()
    assert stored(lock_file().name) == {lock_file().name: b"{}"}


def test_what_only_the_watchers_machine_has_reaches_the_case_and_the_page(
    machines: Machines, admin: Person, tmp_path: Path, fire: bytes, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(alerts, "NO_PICTURES_S", 0)  # or the tests that follow would get none
    folder = tmp_path.resolve() / "recorder"
    source = cameras.add(admin, address=str(folder), question="Is there a fire?")
    copies.save([fire], path := folder / "gate.mp4")
    with machines.on("watcher"):
        pictures = shipping.Pictures()
        with machines.cut_off():
            alerts.file_judged(source, Judged(path, "signature", sha256_of(path), [cameras.seen()]))
        copies.save([b"a picture"], source.picture)
    assert (admin.get("/api/live/alerts").json()["count"], File.objects.count()) == (1, 0)
    Excerpt.objects.update(until=Excerpt.objects.get().until - timedelta(days=2))
    excerpts.queue_those_due()
    shipping.ship_excerpts()
    assert (Excerpt.objects.get().state, Excerpt.objects.get().fault) == ("waiting", excerpts.UNSENT)
    with machines.on("watcher"):
        shipping.ship_excerpts()
        pictures.ship()
    shutil.rmtree(folder)
    assert not Excerpt.objects.get().fault
    with machines.on():
        perform(jobs.claim("ingest"))
    assert b"".join(originals.acknowledged(Case.objects.get().runs.get().files.get())) == fire
    shipping.sweep_store()
    assert admin.get(f"/api/live/sources/{source.pk}/picture").content == b"a picture"
    admin.delete(f"/api/live/sources/{source.pk}")
    shipping.sweep_store()
    assert stored("live") == {}


def test_a_new_machine_gets_the_signing_key_which_the_bucket_never_holds(machines: Machines) -> None:
    joining.join()
    key = site_key_path().read_bytes()
    with machines.on():
        joining.join()
        assert (site_key_path().read_bytes(), site_key_path().stat().st_mode & 0o777) == (key, 0o600)
    assert not store().find(site_key_path().name)


def test_a_backup_on_a_machine_that_never_served_has_the_sites_keys_or_is_refused(
    machines: Machines, postgres_url: str, tmp_path: Path, settings: Settings
) -> None:
    joining.join()
    url, key = url_of(postgres_url, connection.settings_dict["NAME"]), sha256_of(site_key_path())
    with machines.on():
        assert key in [item.sha256 for item in back_up(Shelf(tmp_path / "first"), url).manifest.items()]
    settings.SECRET_KEY = "another"
    with machines.on(), pytest.raises(InputError, match="Set VTO_SECRET_KEY"):
        back_up(Shelf(tmp_path / "second"), url)


def test_a_machine_with_other_keys_or_another_store_is_refused(
    machines: Machines, s3: Seaweed, settings: Settings, monkeypatch: pytest.MonkeyPatch
) -> None:
    joining.join()
    for url in ("", s3.settings()["VTO_S3_URL"]):
        with machines.on(), monkeypatch.context() as patch, pytest.raises(InputError, match="same VTO_S3_URL"):
            patch.setenv("VTO_S3_URL", url)
            joining.join()
    with machines.on(), pytest.raises(InputError, match="not the site's signing key"):
        site_key()
        joining.join()
    settings.SECRET_KEY = "another"
    with machines.on(), pytest.raises(InputError, match="Set VTO_SECRET_KEY"):
        joining.join()


@pytest.mark.parametrize("is_local", [True, False])
def test_a_start_with_an_empty_database_does_not_shut_the_right_one_out(
    machines: Machines, monkeypatch: pytest.MonkeyPatch, is_local: bool
) -> None:
    if is_local:
        monkeypatch.delenv("VTO_S3_URL")
    joining.join()
    right = Identity.objects.get()
    Identity.objects.all().delete()
    with nullcontext() if is_local else pytest.raises(InputError, match="another database"):
        joining.join()
    Identity.objects.all().delete()
    right.save()
    joining.join()
    assert stored("site-id") == {"site-id": str(right.site_id).encode()}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("VTO_S3_URL", "s3://bucket", "not a bucket's address"),
        ("VTO_S3_URL", "{endpoint}/absent", "NoSuchBucket"),
        ("VTO_S3_ACCESS_KEY", "", "needs VTO_S3_ACCESS_KEY"),
        ("VTO_S3_SECRET_KEY", "wrong", "SignatureDoesNotMatch"),
        ("VTO_SECRET_KEY", "short", "50 characters"),
        ("VTO_COPIES_GB", "-1", "number of gigabytes"),
    ],
)
def test_a_wrong_setting_is_named(
    machines: Machines, s3: Seaweed, monkeypatch: pytest.MonkeyPatch, name: str, value: str, cause: str
) -> None:
    assert storage_fault() is None
    monkeypatch.setenv(name, value.format(endpoint=s3.endpoint))
    assert cause in storage_fault()


def test_a_home_with_the_only_files_is_never_taken_for_copies(machines: Machines) -> None:
    with machines.on():
        (home() / "originals").mkdir()
        assert "holds a site on local files" in storage_fault()
