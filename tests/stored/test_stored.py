"""Every release must open the sites that earlier ones stored. Mend the release, and never a stored site."""

import asyncio
import json
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.test import Client

from tests.webapp.cameras import ADDRESS
from tests.webapp.people import PASSWORD, work
from tests.webapp.restored import as_site, new_database, rows_in, vto
from tool_runtime.anomaly.rules import load_rules
from tool_runtime.home import home
from tool_runtime.media.source import sha256_of
from tool_runtime.models.lock import lock_file, pins
from training.datasets import read, seal
from webapp import vault
from webapp.accounts.models import User
from webapp.annotations.models import Item
from webapp.backups.manifest import DATABASE
from webapp.backups.shelf import opened
from webapp.custody import audit
from webapp.datasets.models import Version
from webapp.evidence.bundle.keys import site_key
from webapp.evidence.bundle.verify import verify
from webapp.evidence.models import Export
from webapp.incidents import uploads
from webapp.incidents.models import Case, File, Job, Run
from webapp.retraining.models import Comparison, Policy, Training
from webapp.watching.models import Source

SITES = sorted(Path(__file__).with_name("sites").iterdir())


@pytest.fixture(scope="module", params=SITES, ids=lambda path: path.name)
def stored(request):
    return request.param


@pytest.fixture(scope="module")
def restored(stored, postgres_url, tmp_path_factory):
    """With its files' hashes and its rows as they were before any test touched them."""
    folder = tmp_path_factory.mktemp("restored")
    env = {"VTO_HOME": str(folder), "DATABASE_URL": new_database(postgres_url)}
    done = vto(env, "restore", stored)
    assert done.returncode == 0, done.stderr
    hashes = {path.relative_to(folder).as_posix(): sha256_of(path) for path in folder.rglob("*") if path.is_file()}
    return env, hashes, rows_in(env["DATABASE_URL"])


@pytest.fixture(autouse=True)
def _in_it(restored, redis_url, django_db_blocker):
    with django_db_blocker.unblock(), as_site(restored[0]):
        yield


def signed_in(username):
    client = Client()
    client.force_login(User.objects.get(username=username))
    return client


def test_every_file_and_row_is_there(stored, restored):
    _, hashes, rows = restored
    with opened(stored) as (_, manifest):
        assert {item.key: item.sha256 for item in manifest.items() if item.key != DATABASE}.items() <= hashes.items()
    counts = json.loads((stored / "facts.json").read_text())["rows"]
    assert {table: count for table, count in counts.items() if len(rows[table]) < count} == {}
    assert all(str(row) for model in apps.get_models() for row in model._base_manager.all())
    call_command("migrate", check=True)


def test_the_evidence_still_verifies():
    assert audit.check().intact
    kept = [*File.objects.exclude(sha256=""), *Export.objects.all()]
    assert len(kept) >= 6 and [each.sha256 for each in kept] == [sha256_of(each.path) for each in kept]
    assert verify(Export.objects.get(kind="bundle").path, site_key().public_key()).faults == []
    latest = Version.objects.latest("pk")
    assert seal.verify(latest.folder, latest.sha256) == 2
    assert sum(1 for split in ("train", "validation", "test") for _ in read(latest.folder, split)) == 2


def test_its_secrets_and_settings_still_work(stored):
    call_command("join")
    assert User.objects.get(username="owner").check_password(PASSWORD)
    token = json.loads((stored / "facts.json").read_text())["token"]
    assert Client().get("/api/cases", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert vault.unseal(Source.objects.get().sealed_address) == ADDRESS
    assert load_rules()[-1].kind == "open shed"


def test_every_thing_has_its_page():
    boss = signed_in("boss")
    pages = [(signed_in(case.owner.username), case) for case in Case.objects.all()]
    pages += [(boss, row) for kind in (Version, Training, Policy, Comparison, Source) for row in kind.objects.all()]
    pages += [(signed_in("author"), Item.objects.get(holder__username="author"))]
    assert {str(row): client.get(row.get_absolute_url()).status_code for client, row in pages} == {
        str(row): 200 for _, row in pages
    }
    for run in Run.objects.all():
        answer = signed_in(run.asked_by.username).get(f"/api/runs/{run.pk}").json()
        assert len(answer["steps"]) == run.step_count


def test_with_no_cache_its_work_resumes_and_its_footage_plays_and_is_found():
    assert pins() and not (home() / "cache" / "media").exists()
    lock_file().unlink()  # or the test would download the models of that time
    analyst, shed = signed_in("analyst"), File.objects.get(name="shed.mp4")
    waiting, upload = Run.objects.get(state="queued"), File.objects.get(state="uploading")
    uploads.receive(upload, upload.received_bytes, [b"x" * 1000])
    assert upload.path.read_bytes() == bytes(1000) + b"x" * 1000
    analyst.get(f"{shed.address}/proxy")
    search = analyst.post("/api/searches?wait_s=0", {"words": "a fire"}, content_type="application/json").json()

    work("ingest", "agent", "proxy", "search")
    analyst.get(f"/api/searches/{search['id']}?wait_s=0")
    work("search")

    waiting.refresh_from_db()
    assert (waiting.verdict, Job.objects.count()) == ("incident", 0)
    assert File.objects.get(case__title="Just arrived").state == "ready"
    assert analyst.get(f"/api/searches/{search['id']}?wait_s=0").json()["results"][0]["file"] == "shed.mp4"
    assert b"ftyp" in asyncio.run(anext(aiter(analyst.get(f"{shed.address}/proxy").streaming_content)))
