"""No request brings a server error. `--hypothesis-profile default` makes this a long run of random requests."""

import json
import re
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import hypothesis
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase
from hypothesis.errors import Unsatisfiable
from schemathesis import Case, GenerationMode
from schemathesis.core.control import SkipTest

from tests.webapp.access import samples
from tests.webapp.access.asking import filled_in, send
from tests.webapp.access.rules import RULES
from tests.webapp.access.world import Ids, World, build, undone
from webapp.api import api

QUICK_EXAMPLES, LONG_EXAMPLES = 2, 30
AWKWARD = ("a\0b", "a\ud800", "NaN", float("inf"), 1e18, 2**31, -(2**64))
ADDRESSES = ("address", "webhook", "spec", "served_at", "judge", "base")
REAL = {"media": "yard.mp4", "version": 0, "tool": "browse", "recipients": "owner", "zone": "UTC", "recipe": "cpu"}
IDS = {"file": "file_id", "files": "file_id", "follows": "run_id", "case": "case_id", "file_id": "file_id"}
IDS |= {"subject": "subject_id", "subjects": "subject_id"}


@dataclass
class Fuzzer:
    """Each request is rolled back, and no worker or watcher runs, so none starts any work."""

    world: World
    places: tuple[str, ...]
    """What stands for every generated address and path."""
    statuses: Counter[int] = field(default_factory=Counter)
    faults: dict[str, str] = field(default_factory=dict)

    def send(self, route: str, named: Ids, query: dict[str, Any], body: object) -> None:
        method, template = route.split()
        path = filled_in(template, {name: quote(str(value), "", errors="replace") for name, value in named.items()})
        query = query | ({"wait_s": 0} if "searches" in route else {})
        address = f"{path}?{urlencode(query, doseq=True, errors='replace')}"
        content = body if isinstance(body, bytes) else json.dumps(self._kept_here(body), default=str)
        caller = self.world.callers[next(iter(RULES[route]))]
        answer = send(method, address, content, "application/json", caller.headers(by_token=True))
        self.statuses[answer.status] += 1
        if answer.status >= 500:
            self.faults.setdefault(f"{route}: {answer.text[:120]}", f"{address[:300]} {content[:600]!r}")

    def _kept_here(self, value: object, is_address: bool = False) -> object:
        if isinstance(value, dict):
            return {key: self._kept_here(part, is_address or key in ADDRESSES) for key, part in value.items()}
        if isinstance(value, list):
            return [self._kept_here(part, is_address) for part in value]
        return self.places[len(value) % len(self.places)] if is_address and isinstance(value, str) else value


def test_no_request_brings_a_server_error(tmp_path: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as mock:
        here = f"127.0.0.1:{mock.getsockname()[1]}"
        fuzzer = Fuzzer(build(), (f"http://{here}/v1", f"rtsp://{here}/yard", str(tmp_path), ""))
        document = re.sub(r"\\\\P\{Cc?\}", ".", json.dumps(api.get_openapi_schema()))  # it cannot generate from these
        schema = schemathesis.openapi.from_dict(json.loads(document))
        for found in schema.get_all_operations():
            operation = found.ok()
            route = f"{operation.method.upper()} {operation.path}"
            with undone():
                samples.FIRST.get(route, bool)(fuzzer.world.site)
                _with_awkward_values(fuzzer, route)
                _with_generated_values(fuzzer, route, operation.as_strategy(GenerationMode.POSITIVE))
                with suppress(SkipTest, Unsatisfiable):  # a route that takes nothing can be sent nothing wrong
                    _with_generated_values(fuzzer, route, operation.as_strategy(GenerationMode.NEGATIVE))
        mock.setblocking(False)
        with pytest.raises(BlockingIOError):
            mock.accept()
    print(f"{fuzzer.statuses.total()} requests: {dict(fuzzer.statuses)}")
    assert not fuzzer.faults, "\n".join(f"{fault}\n    {sent}" for fault, sent in fuzzer.faults.items())
    assert fuzzer.statuses[200] + fuzzer.statuses[201] > fuzzer.statuses.total() / 4, "too few got past the door"


def _with_generated_values(fuzzer: Fuzzer, route: str, cases: hypothesis.strategies.SearchStrategy[Case]) -> None:
    ids, usual = fuzzer.world.ids_for(route), hypothesis.settings()

    @hypothesis.settings(
        max_examples=QUICK_EXAMPLES if usual.derandomize else LONG_EXAMPLES,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        deadline=None,
        database=None,
    )
    @hypothesis.given(cases)
    def each(case: Case) -> None:
        body = case.body if isinstance(case.body, dict | list | str | bytes | int | float) else b""
        query = case.query if isinstance(case.query, dict) else {}
        real = {name: key for name, key in ids.items() if name != "name"}
        fuzzer.send(route, ids | case.path_parameters | real, query, _with_real_ids(body, ids))
        if case.path_parameters and not usual.derandomize:
            fuzzer.send(route, ids | case.path_parameters, query, body)

    each()


def _with_real_ids(value: object, ids: Ids, name: str = "") -> object:
    if isinstance(value, dict):
        return {key: _with_real_ids(part, ids, key) for key, part in value.items()}
    if isinstance(value, list):
        return [_with_real_ids(part, ids, name) for part in value]
    if name in IDS and isinstance(value, str):
        return ids[IDS[name]]
    return REAL[name] if name in REAL and type(value) is type(REAL[name]) else value


def _with_awkward_values(fuzzer: Fuzzer, route: str) -> None:
    """Each in each place of a good request. Generators seldom make these, and never a lone surrogate."""
    ids = fuzzer.world.ids_for(route)
    body = json.loads(filled_in(json.dumps(samples.BODIES.get(route, {})), ids))
    query = dict(re.findall(r"(\w+)=([^&]*)", samples.QUERIES.get(route.split()[1], "")))
    for value in AWKWARD:
        for changed in _each_replaced(body, value):
            fuzzer.send(route, ids, query, changed)
        for name in query:
            fuzzer.send(route, ids, query | {name: value}, body)
    for name in {"number", "place"} & set(re.findall(r"\w+", route)):
        fuzzer.send(route, ids | {name: 2**64}, query, body)


def _each_replaced(whole: object, value: object) -> Iterator[object]:
    if isinstance(whole, dict):
        yield from (whole | {key: each} for key, part in whole.items() for each in _each_replaced(part, value))
    elif isinstance(whole, list):
        yield from ([*whole[:-1], each] for each in _each_replaced(whole[-1], value))
    else:
        yield value
