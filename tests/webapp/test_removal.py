"""What is open or under way when someone's access ends."""

from collections.abc import Callable
from typing import Any

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.test import Client

from tests.webapp.evidence import ready_file
from tests.webapp.people import Person
from tests.webapp.test_asgi import CLOSED, Connection, connect
from webapp.accounts.models import ApiToken, FactorRule
from webapp.annotations.models import Item
from webapp.evidence.models import Export
from webapp.guard import downloads, socket_limits
from webapp.incidents.models import Case, Job
from webapp.sockets import LiveSocket

Ending = Callable[[Person, Person, Case], object]
"""Takes the admin who owns the case, and the member whose access ends."""
ENDINGS: dict[str, Ending] = {
    "removed": lambda admin, member, case: admin.post(f"/cases/{case.pk}/members/{member.user.pk}/remove/"),
    "case deleted": lambda admin, member, case: admin.delete(f"/api/cases/{case.pk}"),
    "disabled": lambda admin, member, case: admin.post(f"/people/{member.user.pk}/disable/"),
    "demoted": lambda admin, member, case: admin.post(f"/people/{member.user.pk}/role/", {"role": "annotator"}),
    "reset": lambda admin, member, case: admin.post(f"/people/{member.user.pk}/reset/"),
    "signed out": lambda admin, member, case: member.post("/sign-out/"),
}
OF_THE_SITE = ("disabled", "demoted", "reset", "signed out")


@pytest.fixture
def joint(admin: Person, analyst: Person) -> Case:
    case = Case.objects.get(pk=admin.send("/cases", title="Joint").json()["id"])
    case.members.add(analyst.user)
    return case


@pytest.fixture(autouse=True)
def _no_repeats(monkeypatch: pytest.MonkeyPatch) -> None:
    """So that only the announcement can close a socket."""
    for socket in LiveSocket.__subclasses__():
        monkeypatch.setattr(socket, "REPEAT_S", 3600)


def cookie_of(person: Person) -> dict[str, str]:
    return {"cookie": f"{settings.SESSION_COOKIE_NAME}={person.cookies[settings.SESSION_COOKIE_NAME].value}"}


async def until_closed(socket: Connection) -> dict[str, Any]:
    while (message := await socket.hear())["type"] != "websocket.close":
        pass
    return message


@pytest.mark.parametrize("ending", ENDINGS)
def test_silent_sockets_are_closed(admin: Person, analyst: Person, joint: Case, ending: str) -> None:
    paths = [f"/ws/cases/{joint.pk}/", *["/ws/alerts/"] * (ending in OF_THE_SITE)]

    async def listen() -> None:
        sockets = [
            Connection("websocket", path, cookie_of(analyst) | {"origin": "http://testserver"}) for path in paths
        ]
        for socket in sockets:
            await socket.send("websocket.connect")
            await socket.hear()
            assert (await socket.show())["type"] == "websocket.send"
        await sync_to_async(ENDINGS[ending])(admin, analyst, joint)
        assert [await until_closed(socket) for socket in sockets] == [CLOSED] * len(paths)

    async_to_sync(listen)()


@pytest.mark.parametrize("ending", [*ENDINGS, "token revoked", "factor required", None])
def test_download_under_way_is_broken_off(
    admin: Person, analyst: Person, joint: Case, ending: str | None, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(downloads, "RECHECK_S", 0)
    content = bytes(3 * 2**20)
    path = f"/api/files/{ready_file(joint, 'long.mp4', content).pk}/original"
    script = Client(headers={"Authorization": f"Bearer {ApiToken.issue(analyst.user, 'script')}"})
    blocks: Any = aiter((script if ending == "token revoked" else analyst).get(path))  # type: ignore[arg-type]

    async def download() -> bytes:
        first = await anext(blocks)
        if ending == "factor required":
            await FactorRule.objects.acreate()
        elif ending:
            end = ENDINGS.get(ending, lambda *_: analyst.user.tokens.all().delete())
            await sync_to_async(end)(admin, analyst, joint)
        return b"".join([first, *[block async for block in blocks]])

    if ending:
        with pytest.raises(PermissionDenied):
            async_to_sync(download)()
    else:
        assert async_to_sync(download)() == content


def test_enabling_an_account_brings_back_no_token_and_no_session(admin: Person, analyst: Person) -> None:
    script = Client(headers={"Authorization": f"Bearer {ApiToken.issue(analyst.user, 'script')}"})
    for action in ("disable", "enable"):
        admin.post(f"/people/{analyst.user.pk}/{action}/")
    assert [client.get("/api/cases").status_code for client in (script, analyst, admin)] == [401, 401, 200]


@pytest.mark.parametrize("ending", ["removed", "disabled", "demoted"])
def test_their_exports_are_cancelled_and_their_questions_go_on(
    admin: Person, analyst: Person, joint: Case, ending: str
) -> None:
    ready_file(joint, "gate.mp4", b"bytes")
    run = analyst.ask(joint)
    for person in (analyst, admin):
        assert person.send(f"/cases/{joint.pk}/exports", kind="bundle").status_code == 201
    ENDINGS[ending](admin, analyst, joint)
    assert Export.objects.get().made_by == admin.user
    assert Job.objects.filter(kind="evidence.export").count() == run.jobs.count() == 1


def test_disabled_annotators_items_go_back_to_the_queue(admin: Person, joint: Case) -> None:
    user = Person("annotator", "annotator").user
    joint.review_items.create(reason=Item.Reason.SENT, sources=[], sheet={}, holder=user, assignee=user)
    admin.post(f"/people/{user.pk}/disable/")
    assert list(Item.objects.values_list("holder", "assignee")) == [(None, None)]


@pytest.mark.parametrize(
    ("length", "count", "code"),
    [
        (socket_limits.MOST_LENGTH + 1, 1, socket_limits.TOO_BIG),
        (2, socket_limits.MOST_MESSAGES + 1, socket_limits.TOO_FAST),
    ],
)
def test_socket_that_says_too_much_is_closed(
    analyst: Person, joint: Case, length: int, count: int, code: int, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(socket_limits, "WINDOW_S", 3600)

    async def talk() -> dict[str, Any]:
        socket, _ = await connect(analyst, joint)
        for _ in range(count):
            await socket.send("websocket.receive", text="{}".ljust(length))
        return await until_closed(socket)

    assert async_to_sync(talk)()["code"] == code
