"""Send a route's sample request, and undo what it did."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db import connection
from django.test import Client

from tests.webapp.access import samples
from tests.webapp.access.rules import PAGE
from tests.webapp.access.world import Ids, undone

WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "(?!accounts_apitoken|django_session)(\w+)')
_client = Client(raise_request_exception=False)


@dataclass(frozen=True)
class Answer:
    status: int
    text: str
    location: str
    tables_written: list[str]

    @property
    def is_refusal(self) -> bool:
        return self.status in (401, 403, 404, 409) or self.location.startswith("/sign-in/?next=")


def ask(route: str, method: str, ids: Ids, headers: Mapping[str, str], client: Client = _client) -> Answer:
    template = route.split()[1]
    address = filled_in(f"{template}?{samples.QUERIES.get(template, '')}", ids)
    if route.startswith(PAGE):
        form = {name: filled_in(value, ids) for name, value in samples.FORM.items()}
        body, kind = urlencode(form), "application/x-www-form-urlencoded"
    else:
        body, kind = filled_in(json.dumps(samples.BODIES.get(route, {})), ids), "application/json"
    return send(method, address, "" if method == "GET" else body, kind, headers, client)


def send(
    method: str, address: str, body: str | bytes, kind: str, headers: Mapping[str, str], client: Client = _client
) -> Answer:
    written = list[str]()

    def note(execute: Callable[..., object], sql: str, *rest: object) -> object:
        written.extend(WRITE.findall(sql))
        return execute(sql, *rest)

    client.cookies.clear()
    with undone(), connection.execute_wrapper(note):
        response: Any = client.generic(method, address, body, kind, headers=headers)
    text = "" if response.streaming else response.content.decode(errors="replace")
    if response.exc_info:
        text = repr(response.exc_info[1])
    return Answer(response.status_code, text, response.get("Location", ""), written)


def filled_in(text: str, ids: Ids) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: str(ids[found[1]]), text)
