"""What the site serves, read from Django's resolver and the ASGI router."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import uuid4

from django.test import Client
from django.urls import URLPattern, URLResolver, get_resolver

from tests.webapp.access.rules import PAGE
from webapp.asgi import application

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


def served() -> set[str]:
    """As `rules.RULES` names them. Which methods an API route takes is found by trying each."""
    client = Client()
    routes = {f"SOCKET {_template(pattern)}" for pattern in patterns(_socket_routes())}
    for pattern in patterns(get_resolver().url_patterns):
        methods = METHODS
        if pattern.startswith("api/"):
            path = "/" + re.sub(r"<(\w+)[^>]*>", lambda found: str(uuid4() if "uuid" in found[1] else 1), pattern)
            methods = tuple(method for method in METHODS if client.generic(method, path).status_code != 405)
        routes |= {f"{method} {_template(pattern)}" for method in ([PAGE] if methods == METHODS else methods)}
    return routes


def patterns(entries: Iterable[URLPattern | URLResolver], prefix: str = "") -> Iterator[str]:
    for entry in entries:
        if isinstance(entry, URLResolver):
            yield from patterns(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def _socket_routes() -> list[URLPattern]:
    layer: Any = application.application_mapping["websocket"]
    while not hasattr(layer, "routes"):
        layer = layer.app if hasattr(layer, "app") else layer.inner
    return list(layer.routes)


def _template(pattern: str) -> str:
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", pattern)
