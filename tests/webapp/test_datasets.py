import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from asgiref.sync import async_to_sync
from django.db import transaction
from django.test import Client

from tests.training.reviewed import fight, trajectory
from tests.webapp.people import Person, work
from tool_runtime import pulse
from tool_runtime.home import home
from training.datasets import freezing, withdrawing
from training.trajectories import Trajectory
from webapp.custody.models import Entry
from webapp.custody.signals import case_deleting
from webapp.datasets import pool
from webapp.datasets.models import Item, Version
from webapp.incidents.models import Case


@pytest.fixture(autouse=True)
def _no_versions() -> Iterator[None]:
    yield
    shutil.rmtree(home() / "datasets", ignore_errors=True)


def freeze(admin: Person) -> Version:
    number = admin.send("/datasets").json()["id"]
    work()
    return Version.objects.get(pk=number)


@async_to_sync
async def content_of(response) -> bytes:
    return b"".join([block async for block in response.streaming_content])


def exported(admin: Person, version: Version) -> bytes:
    response = admin.get(f"/api/datasets/{version.pk}/export")
    content = content_of(response)
    assert len(content) == int(response["Content-Length"])
    return content


def sides(admin: Person, version: Version) -> dict[str, str]:
    return {line["id"]: line["split"] for line in map(json.loads, exported(admin, version).splitlines())}


def send(admin: Person, *lines: Trajectory | str):
    return admin.patch(
        "/api/datasets/pool", "\n".join(line if isinstance(line, str) else line.model_dump_json() for line in lines)
    )


def test_a_version_holds_what_was_approved_then_and_never_changes(admin: Person, case: Case) -> None:
    pool.put(fight("a"), case, admin.user)
    first = freeze(admin)
    before = exported(admin, first)
    pool.put(trajectory("b"), case, admin.user)
    pool.remove("a")
    assert sides(admin, freeze(admin)) == {"b": "train"}
    assert exported(admin, first) == before
    assert Trajectory.model_validate_json(json.loads(before)["trajectory"]) == fight("a", case=str(case.pk))
    assert first.sha256 in admin.get(first.get_absolute_url()).text


def test_an_export_imports_into_the_same_items_and_sides(admin: Person) -> None:
    send(admin, *map(trajectory, range(12)))
    first = freeze(admin)
    content = exported(admin, first)
    assert send(admin, content.decode()).json()["unchanged"] == 12
    Item.objects.all().delete()
    Version.objects.all().delete()
    assert send(admin, content.decode()).json()["added"] == 12
    assert freeze(admin).sha256 == first.sha256


def test_one_bad_line_stores_nothing_and_every_bad_line_is_named(admin: Person, case: Case) -> None:
    pool.put(fight("mine"), case, admin.user)
    response = send(admin, *map(trajectory, range(150)), "", "{", trajectory(3), trajectory("mine"))
    assert response.status_code == 422
    assert [bad["line"] for bad in response.json()["bad_lines"]] == [152, 153, 154]
    assert "Line 153: line 4 has the same id" in response.json()["detail"]
    assert [item.trajectory.verdict for item in Item.objects.all()] == ["incident"]
    assert send(admin).status_code == 422


def test_a_deleted_case_leaves_the_pool_and_every_version_and_cannot_come_back(admin: Person, case: Case) -> None:
    pool.put(fight("a"), case, admin.user)
    send(admin, trajectory("b"))
    both = [freeze(admin), freeze(admin)]
    earlier = exported(admin, both[0])
    with transaction.atomic():
        case_deleting.send(Case, case=case)
    assert [item.id for item in Item.objects.all()] == ["b"]
    assert admin.get(f"/api/datasets/{both[0].pk}/export").status_code == 409
    work()
    for version in both:
        assert list(sides(admin, version)) == ["b"]
        verified = admin.send(f"/datasets/{version.pk}/verify").json()
        assert verified == {"sha256": version.sha256, "items": 1, "withdrawn": 1}
        assert "its case was deleted" in admin.get(version.get_absolute_url()).text
    assert "withdrawn" in send(admin, earlier.decode()).json()["detail"]


def test_a_version_that_was_changed_on_disk_fails_to_verify(admin: Person) -> None:
    send(admin, trajectory(1))
    version = freeze(admin)
    path = version.folder / "train.jsonl"
    path.write_text(path.read_text().replace("clear", "incident"))
    assert "line 1: it has been changed" in admin.send(f"/datasets/{version.pk}/verify").json()["detail"]


def test_deleting_the_imported_items_is_logged(admin: Person) -> None:
    send(admin, trajectory(1))
    admin.delete("/api/datasets/pool/imported")
    assert (Item.objects.count(), Entry.objects.filter(action="delete imported items").count()) == (0, 1)


def test_freezing_and_withdrawing_show_signs_of_life(tmp_path: Path) -> None:
    item, signs = fight("a"), pulse.Pulse()
    with signs.listening():
        signs.at = 0
        freezing.freeze([freezing.Entry(item.model_dump_json())], tmp_path / "1")
        assert signs.at
        signs.at = 0
        assert withdrawing.withdraw(tmp_path / "1", item.case, "deleted") == 1
        assert signs.at


def test_an_empty_pool_is_not_frozen(admin: Person) -> None:
    assert "nothing to freeze" in admin.send("/datasets").json()["detail"]


def test_only_admins_reach_datasets(admin: Person, analyst: Person) -> None:
    send(admin, trajectory(1))
    number = freeze(admin).pk
    for path in ("/datasets", "/datasets/pool", f"/datasets/{number}", f"/datasets/{number}/export"):
        assert [who.get(f"/api{path}").status_code for who in (admin, analyst, Client())] == [200, 403, 401]
    for path in ("/datasets/", f"/datasets/{number}/"):
        assert [who.get(path).status_code for who in (admin, analyst, Client())] == [200, 403, 302]
    assert (send(analyst, trajectory(2)).status_code, analyst.send("/datasets").status_code) == (403, 403)
