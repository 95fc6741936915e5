"""Many pages share one reading of Postgres, and none is shown what is stale or not its own."""

import json
from collections.abc import Callable
from typing import Any

import pytest
from allauth.mfa.models import Authenticator
from asgiref.sync import async_to_sync, sync_to_async
from django.contrib.sessions.models import Session
from django.db.backends.utils import CursorWrapper
from django.utils import timezone

from tests.webapp.cameras import add
from tests.webapp.evidence import change, finished_run, ready_file
from tests.webapp.filled import step_on
from tests.webapp.people import Person
from tests.webapp.test_asgi import CLOSED, Connection, connect
from webapp.accounts.models import FactorRule, User
from webapp.announcing import recheck_access
from webapp.casework.clocks import set_clock
from webapp.evidence.findings import id_of
from webapp.incidents.changes import changing
from webapp.incidents.live import Scene
from webapp.incidents.models import Case, Run
from webapp.incidents.sockets import CaseSocket
from webapp.incidents.work.investigation import store
from webapp.watching.board import banner, banners

CROWD = 20


@pytest.fixture
def queries(monkeypatch: pytest.MonkeyPatch) -> list[str]:
    """Of every thread."""
    made: list[str] = []
    execute = CursorWrapper.execute

    def counted(cursor: CursorWrapper, sql: str, params: Any = None) -> object:
        made.append(sql)
        return execute(cursor, sql, params)

    monkeypatch.setattr(CursorWrapper, "execute", counted)
    return made


@pytest.fixture
def running(case: Case) -> Run:
    run = Run.objects.create(case=case, asked_by=case.owner, question="Is there a fire?", state="running")
    run.files.add(ready_file(case, "yard.mp4", b"bytes"))
    return run


def add_step(run: Run) -> None:
    with changing(run.case_id):
        store(run, step_on(run.files.get(), run.step_count, finds=True))


async def watching(person: Person, run: Run) -> Connection:
    socket, _ = await connect(person, run.case)
    await socket.show(run=run.pk)
    return socket


def test_a_step_reaches_a_crowd_for_fewer_queries_than_it_has_pages_and_pings_cost_none(
    analyst: Person, running: Run, queries: list[str], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(CaseSocket, "REPEAT_S", 3600)

    async def watch() -> None:
        sockets = [await watching(analyst, running) for _ in range(CROWD)]
        queries.clear()
        await sync_to_async(add_step)(running)
        for socket in sockets:
            assert [step["number"] for step in json.loads((await socket.hear())["text"])["steps"]] == [1]
        assert len(queries) < CROWD
        queries.clear()
        for socket in sockets:
            update = json.loads((await socket.show(run=running.pk, after=1))["text"])
            assert (update["regions"], update["steps"]) == ({}, [])
        assert queries == []

    async_to_sync(watch)()


LOSSES: dict[str, Callable[[User], object]] = {
    "removed": lambda user: Case.members.through.objects.filter(user=user).update(user=Person("another").user),
    "disabled": lambda user: User.objects.filter(pk=user.pk).update(is_active=False),
    "made an annotator": lambda user: User.objects.filter(pk=user.pk).update(role="annotator"),
    "given a new password": lambda user: User.objects.filter(pk=user.pk).update(password="another"),
    "signed out everywhere": lambda user: User.objects.filter(pk=user.pk).update(sign_outs=1),
    "owing a second factor": lambda user: (
        Authenticator.objects.create(user=User.objects.get(username="analyst"), type="totp", data={}),
        FactorRule.objects.create(),
    ),
    "past the session's end": lambda user: Session.objects.filter(pk=Session.objects.latest("expire_date").pk).update(
        expire_date=timezone.now()
    ),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_no_step_reaches_one_who_lost_access_unannounced(
    analyst: Person, outsider: Person, running: Run, loss: str
) -> None:
    running.case.members.add(outsider.user)

    async def watch() -> None:
        stays, goes = await watching(analyst, running), await watching(outsider, running)
        await sync_to_async(LOSSES[loss])(outsider.user)
        await sync_to_async(add_step)(running)
        assert await goes.hear() == CLOSED
        assert json.loads((await stays.hear())["text"])["steps"]

    async_to_sync(watch)()


def test_a_recheck_closes_a_socket_though_its_case_is_still(
    analyst: Person, running: Run, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(CaseSocket, "REPEAT_S", 3600)

    async def watch() -> None:
        socket = await watching(analyst, running)
        await sync_to_async(LOSSES["disabled"])(analyst.user)
        await sync_to_async(recheck_access)()
        assert await socket.hear() == CLOSED

    async_to_sync(watch)()


def test_a_step_whose_announcement_was_lost_still_arrives(
    analyst: Person, running: Run, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(CaseSocket, "REPEAT_S", 0.3)
    step = step_on(running.files.get(), 0, finds=False)

    async def watch() -> None:
        socket = await watching(analyst, running)
        await sync_to_async(store)(running, step)
        assert json.loads((await socket.hear())["text"])["steps"]

    async_to_sync(watch)()


def test_what_was_rendered_before_is_not_shown_once_its_rows_have_changed(analyst: Person, case: Case) -> None:
    run = finished_run(file := ready_file(case, "yard.mp4", b"bytes"))

    def region(name: str) -> str:
        return Scene(case.pk).view(run.pk, file.pk).regions[name]

    assert "dismissed" not in region("outcome")
    change(analyst, "patch", f"/cases/{case.pk}/findings/{id_of(run, 0)}", decision="dismissed")
    assert "dismissed" in region("outcome")
    for camera in ("North gate", "South gate"):
        set_clock(file, camera, timezone.now(), "UTC")
        assert camera in region("files")
    ready_file(case, "later.mp4", b"other bytes")
    assert "later.mp4" in region("outcome")


def test_a_tools_lane_takes_in_its_later_steps(running: Run) -> None:
    file = running.files.get()
    for finds in (False, True):
        store(running, step_on(file, 0, finds))
        assert ("lane hazard" in Scene(running.case_id).view(running.pk, file.pk).regions["timeline"]) == finds


def test_people_share_a_banner_only_if_they_see_the_same(analyst: Person, outsider: Person, admin: Person) -> None:
    colleague, now = Person("colleague"), timezone.now()
    source = add(admin, analyst, colleague)
    case = Case.objects.create(title="Fire", owner=analyst.user)
    case.members.add(analyst.user)
    source.alerts.create(case=case, labels=["fire"], at=now, last_at=now)
    source.alerts.create(is_fault=True, labels=["no signal"], at=now, last_at=now)
    users = [person.user for person in (analyst, colleague, outsider, admin)]
    drawn = banners([user.pk for user in users])
    assert drawn == {user.pk: banner(user) for user in users}
    assert len({parts["banners"] for parts in drawn.values()}) == 3
