import hashlib
import json
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.auth.management import create_permissions
from django.db import connection
from django.utils import timezone

from tests.buckets import Seaweed
from tests.webapp.filled import fill
from tests.webapp.restored import as_site, new_database, rows_in, url_of, vto
from tool_runtime.errors import InputError
from tool_runtime.home import home
from webapp.backups import commands, database, history, restoring, taking
from webapp.backups.copying import Copier
from webapp.backups.manifest import DATABASE
from webapp.backups.shelf import Shelf
from webapp.custody import audit, deletion
from webapp.evidence.bundle.keys import site_key
from webapp.incidents import access, uploads
from webapp.incidents.models import File
from webapp.launcher.errors import LaunchError
from webapp.launcher.site_home import claim
from webapp.retraining.models import Policy, Training
from webapp.storage.keys import key_of
from webapp.storage.originals import acknowledged
from webapp.watching.models import Excerpt


@pytest.fixture
def url(postgres_url):
    return url_of(postgres_url, connection.settings_dict["NAME"])


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "backups")


@pytest.fixture
def target(tmp_path, postgres_url):
    return {"VTO_HOME": str(tmp_path / "new"), "DATABASE_URL": new_database(postgres_url)}


@pytest.fixture
def restore(target, shelf, monkeypatch):
    """In this process, and so without the last step, which sets Django up."""

    def run(path=shelf.folder, skip_damaged=False):
        with monkeypatch.context() as patch:
            for name, value in target.items():
                patch.setenv(name, value)
            patch.setattr(commands, "_reopen", lambda *_: [])
            commands.restore(path, skip_damaged, lambda _: None)
        return Path(target["VTO_HOME"])

    return run


@pytest.fixture
def file(analyst, case):
    return analyst.upload(case, "gate.mp4", b"first original")


def contents(shelf, manifest):
    return {item.key: shelf.path_of(item.sha256).read_bytes() for item in manifest.items()}


def all_kept(shelf):
    return [path.read_bytes() for path in shelf.folder.glob("contents/*/*")]


def meanwhile(monkeypatch, owner, name, change):
    """Once, just before the backup first calls this, as another process would."""
    real, changes = getattr(owner, name), [change]

    def elsewhere():
        changes.pop()()
        connection.close()

    def call(*arguments):
        if changes:
            with ThreadPoolExecutor(1) as thread:
                thread.submit(elsewhere).result()
        return real(*arguments)

    monkeypatch.setattr(owner, name, call)


def rewrite(manifest, change):
    """A manifest that is whole, but says something else."""
    *records, end = [json.loads(line) for line in manifest.path.read_text().splitlines()]
    change(records)
    body = "".join(json.dumps(record) + "\n" for record in records)
    manifest.path.write_text(body + json.dumps(end | {"sha256": hashlib.sha256(body.encode()).hexdigest()}) + "\n")


def test_every_record_and_file_comes_back_through_a_private_postgres(url, shelf, target, tmp_path):
    """Restored into a home of its own, backed up again while that is stopped, and restored from there."""
    site = fill()
    site_key()
    for app in apps.get_app_configs():  # a real site has these rows, and a restore would add them
        create_permissions(app, verbosity=0)
    held = site.case.excerpts.create(since=timezone.now(), until=timezone.now()).held
    held.mkdir(parents=True)
    (held / "1.ts").write_bytes(b"held footage")
    folders = [site.file.path.parent, site.export.folder, site.version.folder, site.training.folder, held]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    files += [home() / "secret_key", home() / "signing_key.pem"]
    before, private = rows_in(url), {"VTO_HOME": str(tmp_path / "private")}

    assert taking.back_up(shelf, url).faults == []
    for env, words in [
        (private, ["restore", shelf.folder]),
        (private, ["backup", tmp_path / "second"]),
        (target, ["restore", tmp_path / "second"]),
    ]:
        done = vto(env, *words)
        assert done.returncode == 0, done.stderr

    new, after = Path(target["VTO_HOME"]), rows_in(target["DATABASE_URL"])
    assert all((new / key_of(path)).read_bytes() == path.read_bytes() for path in files)
    assert not (new / "cache" / "media").exists()
    for table in ("custody_entry", "custody_detail"):
        assert all(row in after[table] for row in before.pop(table))
        del after[table]
    assert after == before
    with as_site(target):
        assert audit.check().intact
        assert [entry.action for entry in audit.entries()][-4:] == [history.BEGUN, history.RESTORED] * 2
        upload = File.objects.get(pk=site.upload.pk)
        uploads.receive(upload, 1000, [b"x" * 1000])
        assert upload.path.read_bytes() == bytes(1000) + b"x" * 1000


def test_a_site_moves_into_a_bucket_and_out_again(url, shelf, target, restore, analyst, case, file, tmp_path):
    upload = analyst.begin(case, "arriving.mp4", 9)
    analyst.chunk(upload, 0, b"abc")
    taking.back_up(shelf, url)
    with Seaweed(tmp_path / "s3") as s3:
        target |= s3.settings()
        assert not (restore() / "originals").exists()
        with as_site(target):
            uploads.receive(File.objects.get(pk=upload.pk), 3, [b"def"])
            second = taking.back_up(Shelf(tmp_path / "second"), target["DATABASE_URL"])
        target["VTO_HOME"] += "-other"
        with pytest.raises(InputError, match="The bucket is not empty"):
            restore()
    target.clear()
    target |= {"VTO_HOME": str(tmp_path / "local"), "DATABASE_URL": new_database(url)}
    restore(second.manifest.path)
    with as_site(target):
        assert file.path.read_bytes() == b"first original"
        upload.refresh_from_db()
        uploads.receive(upload, 6, [b"ghi"])
        assert b"".join(acknowledged(upload)) == b"abcdefghi"


def test_what_comes_or_grows_after_the_snapshot_is_left_out(url, shelf, restore, target, analyst, case, monkeypatch):
    upload = analyst.begin(case, "arriving.mp4", 6)
    analyst.chunk(upload, 0, b"abc")
    meanwhile(
        monkeypatch, taking, "_folders", lambda: (analyst.chunk(upload, 3, b"def"), analyst.upload(case, "b", b"b"))
    )

    taking.back_up(shelf, url)

    assert [path.read_bytes() for path in restore().glob("originals/*/*")] == [b"abc"]
    assert [row["received_bytes"] for row in rows_in(target["DATABASE_URL"])["incidents_file"]] == [3]


def test_a_case_deleted_before_its_file_is_copied_is_wholly_absent(
    url, shelf, restore, target, analyst, case, monkeypatch
):
    meanwhile(monkeypatch, taking, "_snapshot", lambda: analyst.upload(case, "late.mp4", b"late"))
    meanwhile(monkeypatch, taking, "_folders", lambda: deletion.delete_case(case, analyst.user))

    assert taking.back_up(shelf, url).faults == []

    assert not (restore() / "originals").exists()
    assert rows_in(target["DATABASE_URL"])["incidents_case"] == []


def test_a_case_deleted_after_its_file_is_copied_is_wholly_there(url, shelf, restore, target, case, file, monkeypatch):
    key = key_of(file.path)
    meanwhile(monkeypatch, taking, "_folders", lambda: deletion.delete_case(case, case.owner))
    taking.back_up(shelf, url)
    assert (restore() / key).read_bytes() == b"first original"
    assert len(rows_in(target["DATABASE_URL"])["incidents_file"]) == 1


def test_held_footage_that_moves_into_its_case_meanwhile_is_not_lost(url, shelf, analyst, case, monkeypatch):
    excerpt = case.excerpts.create(since=timezone.now(), until=timezone.now())
    excerpt.held.mkdir(parents=True)
    (excerpt.held / "1.ts").write_bytes(b"held")

    def collect():
        analyst.upload(case, "collected.mkv", b"collected")
        Excerpt.objects.update(state=Excerpt.State.DONE)
        shutil.rmtree(excerpt.held)

    meanwhile(monkeypatch, taking, "_folders", collect)
    assert b"collected" in contents(shelf, taking.back_up(shelf, url).manifest).values()


def test_a_folder_that_changes_under_the_copy_is_taken_at_one_moment(url, shelf, case, monkeypatch):
    folder = case.excerpts.create(since=timezone.now(), until=timezone.now()).held
    folder.mkdir(parents=True)
    (folder / "old").write_bytes(b"old")
    monkeypatch.setattr(taking, "_copy_the_bulk", lambda _: None)
    meanwhile(monkeypatch, Copier, "_listed", lambda: (folder / "old").rename(folder / "new"))
    kept = contents(shelf, taking.back_up(shelf, url).manifest)
    assert [key for key in kept if key.startswith("live")] == [key_of(folder / "new")]


def test_a_second_backup_reads_no_file_that_the_first_has(url, shelf, analyst, case, file, monkeypatch):
    analyst.chunk(analyst.begin(case, "arriving.mp4", 6), 0, b"abc")
    taking.back_up(shelf, url)
    new, read, add = analyst.upload(case, "new.mp4", b"new"), [], shelf.add
    monkeypatch.setattr(shelf, "add", lambda key, blocks: read.append(key) or add(key, blocks))
    kept = contents(shelf, taking.back_up(shelf, url).manifest)
    assert set(read) - {"secret_key", "signing_key.pem", DATABASE} == {key_of(new.path)}
    assert {b"first original", b"abc", b"new"} <= set(kept.values())


def test_a_deleted_case_leaves_the_folder_with_the_last_backup_that_has_it(url, shelf, analyst, case, file):
    analyst.upload(access.open_case(analyst.user, "Other"), "other.mp4", b"other")
    taking.back_up(shelf, url)
    deletion.delete_case(case, analyst.user)
    taking.back_up(shelf, url, keep=2)
    assert b"first original" in all_kept(shelf)
    taking.back_up(shelf, url, keep=2)
    assert len(shelf.manifests()) == 2 and b"first original" not in all_kept(shelf) and b"other" in all_kept(shelf)


@pytest.mark.parametrize(
    "harm, told", [(Path.unlink, "is missing"), (lambda path: path.write_bytes(b"x" * 14), "is not")]
)
def test_a_file_that_the_site_lost_is_named_and_no_backup_goes(url, shelf, analyst, case, harm, told):
    taking.back_up(shelf, url)
    file = analyst.upload(case, "gate.mp4", b"first original")
    harm(file.path)
    (fault,) = taking.back_up(shelf, url, keep=1).faults
    assert fault.startswith(f"{key_of(file.path)} {told}")
    assert (len(shelf.manifests()), history.last_backup().faults) == (2, 1)


def test_a_backup_that_fails_leaves_none(url, shelf, file, restore, monkeypatch):
    dump = database.dump
    monkeypatch.setattr(database, "dump", lambda url, _: dump(url, "00000003-00000000-1"))
    with pytest.raises(LaunchError, match="pg_dump failed"):
        taking.back_up(shelf, url)
    assert history.last_backup() is None
    with pytest.raises(InputError, match="no finished backup"):
        restore()


def test_only_its_owner_can_read_a_backup(url, shelf, file):
    taking.back_up(shelf, url)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [shelf.folder, *shelf.folder.rglob("*")]} == {0o600, 0o700}


def test_a_folder_serves_one_site_and_one_backup_at_a_time(url, shelf):
    taking.back_up(shelf, url)
    with shelf.reading(), pytest.raises(InputError, match="Another backup"):
        taking.back_up(shelf, url)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="another secret key"):
        patch.setattr(settings, "SECRET_KEY", "another")
        taking.back_up(shelf, url, keep=1)


def test_a_new_site_with_the_old_key_pushes_no_backup_out(url, shelf):
    first, second = (taking.back_up(shelf, url).manifest for _ in range(2))
    rewrite(second, lambda records: records[0].update(custody_hash="of a time that a restore undid"))
    third = taking.back_up(shelf, url).manifest
    for manifest in (first, third):
        rewrite(manifest, lambda records: records[0].update(custody_hash="of the site that was lost"))
    with pytest.raises(InputError, match="another custody log"):
        taking.back_up(shelf, url, keep=1)
    assert len(shelf.manifests()) == 3


def test_a_trained_policy_that_the_site_lost_is_named(url, shelf):
    policy = Policy.objects.create(name="lost", kind="trained", spec="training/jobs/1/policy")
    folder = Training.objects.create(plan={}, policy=policy).folder
    shutil.rmtree(folder, ignore_errors=True)
    assert taking.back_up(shelf, url).faults == [f"{key_of(folder)} is missing"]


def test_a_damaged_file_is_found_and_restored_round_only_when_asked(url, shelf, restore, target, file):
    taking.back_up(shelf, url)
    commands.verify(shelf.folder, lambda _: None)
    shelf.path_of(hashlib.sha256(b"first original").hexdigest()).write_bytes(b"first originaL")
    with pytest.raises(LaunchError, match=key_of(file.path)):
        commands.verify(shelf.folder, lambda _: None)
    with pytest.raises(InputError, match="nothing was restored"):
        restore()
    assert database.is_empty(target["DATABASE_URL"])
    with pytest.raises(LaunchError, match="restored, but not whole"):
        restore(skip_damaged=True)
    assert len(rows_in(target["DATABASE_URL"])["incidents_file"]) == 1


def test_a_manifest_that_is_cut_newer_or_leads_out_of_the_home_is_refused(url, shelf, restore, target, file, tmp_path):
    manifest = taking.back_up(shelf, url).manifest
    lines = manifest.path.read_bytes().splitlines(keepends=True)
    outside = ["../out", "originals/../../out", str(tmp_path / "out"), "run/env", "originals/\0", "postgres-password"]
    for change, cause in [
        *((lambda records, key=key: records[1].update(key=key), "outside the site's own") for key in outside),
        (lambda records: records[0].update(format=2), "newer release"),
        (lambda records: records[0]["migrations"].append("incidents.9999_later"), "newer release"),
        (lambda records: records.pop(), "does not list database.dump"),
    ]:
        manifest.path.write_bytes(b"".join(lines))
        rewrite(manifest, change)
        with pytest.raises(InputError, match=cause):
            restore()
    for cut in (lines[:-1], lines[:1] + lines[2:], [], [os.urandom(99)]):
        manifest.path.write_bytes(b"".join(cut))
        with pytest.raises(InputError, match="is damaged"):
            restore()
    assert [path.name for path in Path(target["VTO_HOME"]).iterdir()] == ["run"] and not (tmp_path / "out").exists()


def test_a_home_or_database_in_use_is_refused(url, shelf, restore, target):
    taking.back_up(shelf, url)
    restore()
    with pytest.raises(InputError, match="is not empty: it holds secret_key"):
        restore()
    target["VTO_HOME"] += "-other"
    with pytest.raises(InputError, match="The database is not empty"):
        restore()


@pytest.mark.parametrize("owner, step", [(restoring, "_put"), (database, "load"), (commands, "_django")])
def test_a_failed_restore_cannot_be_served_and_can_be_run_again(url, shelf, restore, target, file, owner, step):
    taking.back_up(shelf, url)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(owner, step, lambda *_: 1 / 0)
        restore()
    with pytest.raises(LaunchError, match="has not finished"), claim(Path(target["VTO_HOME"])):
        pass
    with claim(new := restore()):
        assert (new / key_of(file.path)).read_bytes() == b"first original"
    assert len(rows_in(target["DATABASE_URL"])["incidents_file"]) == 1
