"""One good request for each page and API route that the resolver knows, from someone who may make it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from django.db import connection

from tests.webapp.access import samples
from tests.webapp.access.asking import Answer, ask, send
from tests.webapp.access.routes import served
from tests.webapp.access.rules import PAGE, RULES, Who
from tests.webapp.access.world import World, undone
from webapp.incidents.versions import forget

LATER_PAGES = {
    "/": ("page=9999", "q=gate"),
    "/live/": ("page=9999",),
    "/privacy/": ("page=9999",),
    "/review/": ("page=9999", "words=fire"),
    "/api/cases": ("offset=9900",),
    "/api/live/alerts": ("offset=9900", "waiting=true"),
}


@dataclass(frozen=True)
class Request:
    name: str
    act: Callable[[], Answer | None]
    first: Callable[[], object] = bool
    """It brings the request's row into a state that allows it."""

    def send(self) -> tuple[int, list[str]]:
        """Its status and its queries, with nothing rendered beforehand. What it changes is rolled back."""
        queries = list[str]()

        def note(execute: Callable[..., object], sql: str, *rest: object) -> object:
            queries.extend([] if "SAVEPOINT" in sql else [sql])
            return execute(sql, *rest)

        forget()
        with undone():
            self.first()
            with connection.execute_wrapper(note):
                answer = self.act()
        return answer.status if answer else 0, queries


def every_request(world: World) -> Iterator[Request]:
    for route in sorted(served()):
        (kind, path), ids = route.split(), world.ids_for(route)
        allowed = RULES.get(route, Who.MEMBER_ADMIN)
        who = next((who for who in (Who.MEMBER_ADMIN, Who.OWNER, Who.HOLDER) if who in allowed), None)
        if who is None or kind == "SOCKET":
            continue
        headers, first = world.callers[who].headers(False), partial(samples.FIRST.get(route, bool), world.site)
        method = kind if kind != PAGE else "POST" if ask(route, "GET", ids, headers).status == 405 else "GET"
        yield Request(f"{method} {path}", partial(ask, route, method, ids, headers), first)
        for query in LATER_PAGES.get(path, ()) if method == "GET" else ():
            yield Request(f"GET {path}?{query}", partial(send, "GET", f"{path}?{query}", "", "", headers))
