"""The socket, the body limit and the health check, through the whole ASGI application."""

import json
from collections.abc import Mapping
from typing import Any

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.conf import settings
from django.test import Client

from tests.webapp.people import Person, work
from webapp.accounts.models import ApiToken
from webapp.asgi import application
from webapp.incidents.models import Case
from webapp.operations import reporting
from webapp.sockets import FORBIDDEN

PATIENCE_S = 60
CLOSED = {"type": "websocket.close", "code": FORBIDDEN}


class Connection:
    def __init__(self, kind: str, path: str, headers: Mapping[str, str], method: str = "GET") -> None:
        encoded = [(name.encode(), value.encode()) for name, value in {"host": "testserver", **headers}.items()]
        scope = {"type": kind, "path": path, "method": method, "headers": encoded, "query_string": b""}
        self._peer: Any = ApplicationCommunicator(application, scope)  # type: ignore[no-untyped-call]

    async def send(self, kind: str, **message: object) -> None:
        await self._peer.send_input({"type": kind, **message})

    async def hear(self) -> dict[str, Any]:
        return dict(await self._peer.receive_output(PATIENCE_S))

    async def show(self, **showing: object) -> dict[str, Any]:
        await self.send("websocket.receive", text=json.dumps(showing, default=str))
        return await self.hear()


async def connect(person: Person, case: Case, origin: str = "http://testserver") -> tuple[Connection, str]:
    cookie = f"{settings.SESSION_COOKIE_NAME}={person.cookies[settings.SESSION_COOKIE_NAME].value}"
    socket = Connection("websocket", f"/ws/cases/{case.pk}/", {"cookie": cookie, "origin": origin})
    await socket.send("websocket.connect")
    return socket, (await socket.hear())["type"]


def test_socket_replays_the_steps_after_the_one_named(analyst: Person, case: Case, fire: bytes) -> None:
    analyst.upload(case, "yard.mp4", fire)
    run = analyst.ask(case)
    work()

    async def numbers_after(number: int) -> list[int]:
        socket, _ = await connect(analyst, case)
        update = json.loads((await socket.show(run=run.pk, after=number))["text"])
        return [step["number"] for step in update["steps"]]

    count = run.steps.count()
    assert count > 1
    assert async_to_sync(numbers_after)(1) == list(range(2, count + 1))
    assert async_to_sync(numbers_after)(count) == []


def test_socket_hears_of_changes_until_its_user_is_removed(analyst: Person, outsider: Person, case: Case) -> None:
    case.members.add(outsider.user)

    async def listen() -> None:
        socket, _ = await connect(outsider, case)
        await socket.show()
        await sync_to_async(analyst.begin)(case, "gate.mp4", 10)
        assert "gate.mp4" in json.loads((await socket.hear())["text"])["regions"]["files"]
        await sync_to_async(analyst.post)(f"/cases/{case.pk}/members/{outsider.user.pk}/remove/")
        assert await socket.hear() == CLOSED

    async_to_sync(listen)()


def test_socket_closes_on_someone_who_is_not_a_member(admin: Person, case: Case) -> None:
    async def first_message() -> dict[str, Any]:
        socket, _ = await connect(admin, case)
        return await socket.hear()

    assert async_to_sync(first_message)() == CLOSED


def test_socket_shows_nothing_of_another_cases_run_or_file(analyst: Person, outsider: Person, case: Case) -> None:
    file, run = analyst.begin(case, "private.mp4", 10), analyst.ask(case, "A private question")
    own = Case.objects.get(pk=outsider.send("/cases", title="Mine").json()["id"])

    async def update() -> str:
        socket, _ = await connect(outsider, own)
        return str((await socket.show(run=run.pk, file=file.pk))["text"])

    assert "private" not in async_to_sync(update)()


@pytest.mark.parametrize("origin", ["http://elsewhere.test", "http://testserver:8001", "null", ""])
def test_socket_from_another_origin_is_refused(analyst: Person, case: Case, origin: str) -> None:
    assert async_to_sync(connect)(analyst, case, origin)[1] == "websocket.close"


@pytest.mark.parametrize(
    ("method", "headers", "has_token", "status"),
    [
        ("POST", {"content-length": str(settings.MAX_FORM_BYTES + 1)}, True, 413),
        ("PATCH", {"content-length": str(settings.MAX_CHUNK_BYTES + 1)}, True, 413),
        ("PUT", {"content-length": str(settings.MAX_WHOLE_FILE_BYTES + 1)}, True, 413),
        ("PUT", {"content-length": str(settings.MAX_FORM_BYTES + 1)}, False, 401),
        ("POST", {"transfer-encoding": "chunked"}, True, 411),
    ],
)
def test_body_is_refused_before_any_of_it_is_read(
    analyst: Person, method: str, headers: dict[str, str], has_token: bool, status: int
) -> None:
    bearer = {"authorization": f"Bearer {ApiToken.issue(analyst.user, 'script') if has_token else 'wrong'}"}

    async def answer() -> dict[str, Any]:
        return await Connection("http", "/api/cases", headers | bearer, method).hear()

    assert async_to_sync(answer)()["status"] == status


def test_small_put_from_a_page_is_left_to_the_sites_own_checks() -> None:
    async def answer() -> dict[str, Any]:
        connection = Connection("http", "/api/nowhere", {"content-length": "2"}, "PUT")
        await connection.send("http.request", body=b"{}")
        return await connection.hear()

    assert async_to_sync(answer)()["status"] == 404


def test_health_fails_while_a_role_is_down_and_does_not_say_which(client: Client) -> None:
    for process in ("ingest", "search", "proxy", "training", "beat"):
        reporting.report(process)
    response = client.get("/healthz")
    assert (response.status_code, response.json()) == (503, {"ok": False})
    reporting.report("agent")
    assert client.get("/healthz").status_code == 200


def test_page_says_when_the_worker_that_it_waits_for_is_down(analyst: Person, case: Case) -> None:
    analyst.upload(case, "gate.mp4", b"bytes")
    assert b"The ingest worker is not running" in analyst.get(case.get_absolute_url()).content
    reporting.report("ingest")
    assert b"is not running" not in analyst.get(case.get_absolute_url()).content
