"""Log lines: one JSON object each, with the ids of the work in hand, and no secrets."""

import json
import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from webapp.operations.roles import machine

LINK_SECRET = re.compile(r"(?<=/link/)[\w-]+")
LOGIN = re.compile(r"(?<=://)[^/\s]+(?=@)")
QUERY = re.compile(r"""(://[^\s?'"]+\?)[^\s'"]+""")

_context: ContextVar[dict[str, object]] = ContextVar("log context")


@contextmanager
def about(**ids: object) -> Iterator[Mapping[str, object]]:
    """Every line that this thread logs meanwhile carries these."""
    token = _context.set({**_context.get({}), **ids})
    try:
        yield _context.get()
    finally:
        _context.reset(token)


def note(**ids: object) -> None:
    """Add to the innermost `about`."""
    _context.get({}).update(ids)


def without_secrets(text: str) -> str:
    """Django names the path of a request that fails or is refused, and a one-time link's path is its secret.

    A library's error may quote an address, with a password before its host or a signature in its query.
    """
    return QUERY.sub(r"\1[secret]", LOGIN.sub("[secret]", LINK_SECRET.sub("[secret]", text)))


def line(at: float, role: str | None, message: str, **fields: object) -> str:
    time = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
    entry = {"time": time, "machine": machine(), "role": role, "message": without_secrets(message), **fields}
    return json.dumps({name: value for name, value in entry.items() if value is not None}, default=str)


class JsonLines(logging.Formatter):
    """A record's further fields come as `extra={"facts": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        error = without_secrets(self.formatException(record.exc_info)) if record.exc_info else None
        fields = {"level": record.levelname, "logger": record.name, **_context.get({}), **getattr(record, "facts", {})}
        return line(record.created, os.environ.get("VTO_ROLE"), record.getMessage(), **fields, error=error)
