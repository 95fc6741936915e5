"""Every page, API route and socket, with every kind of caller, against `rules.RULES`."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import get_args
from uuid import uuid4

from asgiref.sync import async_to_sync
from django.test import Client
from django.urls import get_resolver
from pydantic import BaseModel

from tests.webapp.access import samples
from tests.webapp.access.asking import Answer, ask, filled_in
from tests.webapp.access.routes import patterns, served
from tests.webapp.access.rules import ANYONE, PAGE, RULES, Who
from tests.webapp.access.world import SECRET, Caller, Ids, World, build, undone
from tests.webapp.test_asgi import Connection
from webapp.api import api
from webapp.guard.rate import UNCOUNTED
from webapp.rules import store
from webapp.watching import board

ORIGIN = "http://testserver"
FORGER = Client(enforce_csrf_checks=True, raise_request_exception=False)


def test_every_route_has_a_rule_and_every_rule_a_route() -> None:
    routes = served()
    assert not routes - RULES.keys(), "state in rules.py who may use these"
    assert not RULES.keys() - routes
    assert not UNCOUNTED - set(patterns(get_resolver().url_patterns))


def test_no_two_schemas_share_a_name() -> None:
    """The OpenAPI document would describe one in the place of the other."""
    models: set[type[BaseModel]] = set()

    def gather(annotation: object) -> None:
        if isinstance(annotation, type) and issubclass(annotation, BaseModel) and annotation not in models:
            models.add(annotation)
            for field in annotation.model_fields.values():
                gather(field.annotation)
        for part in get_args(annotation):
            gather(part)

    for router in api._get_bound_routers():
        for operation in (each for view in router.path_operations.values() for each in view.operations):
            for wrapper in (*operation.models, *operation.response_models.values()):
                gather(wrapper)
    described = api.get_openapi_schema()["components"]["schemas"]
    names = Counter(model.__name__ for model in models if model.__name__ in described)
    assert names
    assert not sorted(f"{model.__module__}.{model.__name__}" for model in models if names[model.__name__] > 1)


def test_every_id_in_a_body_is_in_a_sample() -> None:
    """Or the walk would not try another case's id in its place."""
    schema = json.loads(json.dumps(api.get_openapi_schema()))

    def id_fields(node: object, name: str = "") -> Iterator[str]:
        if isinstance(node, dict):
            if node.get("format") == "uuid":
                yield name
            if "$ref" in node and not node["$ref"].endswith("JsonValue"):
                yield from id_fields(schema["components"]["schemas"][node["$ref"].rpartition("/")[2]])
            for key, part in (node.get("properties") or node).items():
                yield from id_fields(part, key if "properties" in node else name)
        elif isinstance(node, list):
            for part in node:
                yield from id_fields(part, name)

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            sample = json.dumps(samples.BODIES.get(f"{method.upper()} {path}"))
            for field in id_fields(operation.get("requestBody")):
                assert re.search(rf'"{field}": \[?"\{{\w+_id\}}"', sample), f"{method} {path}: {field}"


def test_each_caller_gets_what_the_rules_say_and_nothing_of_another_case(monkeypatch) -> None:
    """One test, since the site takes seconds to fill."""
    monkeypatch.setattr(board, "banner", cache(board.banner))  # every request is undone, so it never changes
    world, faults = build(), list[str]()
    try:
        for route, allowed in RULES.items():
            faults += [f"{route}: {fault}" for fault in _walk(world, route, allowed)]
    finally:
        store.restore()
    assert not faults, "\n".join(faults)


def _walk(world: World, route: str, allowed: Who) -> Iterator[str]:
    kind, path = route.split()
    if kind == "SOCKET":
        yield from async_to_sync(_walk_socket)(world, path, allowed)
        return
    with undone():
        samples.FIRST.get(route, bool)(world.site)
        usual, *others = [each for each in ("GET", "POST") if _takes(world, route, each)] if kind == PAGE else [kind]
        yield from _by_each(world, route, usual, allowed, ANYONE)
        yield from _with_foreign_ids(world, route, usual, allowed)
        for method in others:  # the same view again
            yield from _by_each(world, route, method, allowed, ~allowed & (Who.ANONYMOUS | Who.OUTSIDE_ANALYST))


def _takes(world: World, route: str, method: str) -> bool:
    return ask(route, method, world.ids_for(route), world.callers[Who.OUTSIDE_ANALYST].headers(False)).status != 405


def _by_each(world: World, route: str, method: str, allowed: Who, callers: Who) -> Iterator[str]:
    ids, is_api = world.ids_for(route), not route.startswith(PAGE)
    for who in callers:
        has_token = who != Who.ANONYMOUS if is_api else who == Who.MEMBER_ADMIN
        for by_token in (False, True) if has_token else (False,):
            answer = ask(route, method, ids, world.callers[who].headers(by_token))
            may = who in allowed if is_api or not by_token else Who.ANONYMOUS in allowed
            if fault := _fault_of(route, answer, may):
                yield f"{who.name}{' by token' * by_token} {fault}: {answer.status} {answer.text[:200]!r}"
            if SECRET in answer.text or str(world.foreign["file_id"]) in answer.text:
                yield f"{who.name} is shown something of the stranger's case"
    if method != "GET" and allowed and allowed != ANYONE:
        victim = world.callers[next(iter(allowed))].headers(False)
        if ask(route, method, ids, victim, FORGER).status != 403:
            yield "another site's page can send it"


def _fault_of(route: str, answer: Answer, may: bool) -> str:
    was_let_in = samples.UNMET[route] in answer.text if route in samples.UNMET else answer.status < 400
    if route in samples.ABSENT:
        return "" if answer.location.startswith("/sign-in/?next=") != may and answer.status < 500 else "is misjudged"
    if may:
        return "" if was_let_in and not answer.location.startswith("/sign-in/?next=") else "is not served"
    if not answer.is_refusal or (route in samples.UNMET and was_let_in):
        return "is not refused"
    return f"is refused, yet wrote to {answer.tables_written}" if answer.tables_written else ""


def _with_foreign_ids(world: World, route: str, method: str, allowed: Who) -> Iterator[str]:
    """One id at a time, in the path, the query or the body. The answer must be that for an id which does not exist."""
    sent = route + samples.QUERIES.get(route.split()[1], "") + json.dumps(samples.BODIES.get(route))
    if not allowed:
        return
    who = next(who for who in (Who.OWNER, Who.HOLDER, *allowed) if who in allowed)
    headers = world.callers[who].headers(False)
    for name in set(re.findall(r"\{(\w+)\}", sent)) & world.foreign.keys():
        if name == "source_id" and who != Who.OWNER:
            continue  # admins see every camera
        absent = 10**9 if isinstance(world.foreign[name], int) else uuid4()
        foreign, unknown = (
            ask(route, method, world.ids_for(route) | {name: key}, headers) for key in (world.foreign[name], absent)
        )
        is_same = foreign.status == unknown.status and (route.startswith(PAGE) or foreign.text == unknown.text)
        if foreign.status not in (403, 404, 422) or not is_same or SECRET in foreign.text:
            yield f"another case's {name} gives {foreign.status} {foreign.text[:200]!r}, and none {unknown.status}"


async def _walk_socket(world: World, template: str, allowed: Who) -> list[str]:
    async def serves(caller: Caller, ids: Ids = world.own, by_token: bool = False, origin: str = ORIGIN) -> bool:
        socket = Connection("websocket", filled_in(template, ids), {**caller.headers(by_token), "origin": origin})
        await socket.send("websocket.connect")
        if (message := await socket.hear())["type"] == "websocket.accept":
            message = await socket.show()
        await socket.send("websocket.disconnect", code=1000)
        assert SECRET not in message.get("text", "")
        return bool(message["type"] == "websocket.send")

    faults = [
        f"{who.name} is misjudged" for who, caller in world.callers.items() if await serves(caller) != (who in allowed)
    ]
    insider = world.callers[Who.MEMBER_ADMIN]
    faults += ["a token opens it"] * await serves(insider, by_token=True)
    faults += ["another case's id opens it"] * ("{" in template and await serves(insider, world.foreign))
    for origin in ("http://elsewhere.test", f"{ORIGIN}:8001", "null", ""):
        faults += [f"the origin {origin!r} opens it"] * await serves(insider, origin=origin)
    return faults
