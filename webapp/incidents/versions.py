"""Render a row once for as long as it stays the same, however many pages show it."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from cachetools import TTLCache
from django.db.models import Model, QuerySet, TextField
from django.db.models.expressions import RawSQL

MOST_CHARS = 16 * 2**20
KEPT_S = 600
OVERHEAD_CHARS = 300

_rendered = TTLCache[Hashable, str](MOST_CHARS, KEPT_S, getsizeof=lambda html: len(html) + OVERHEAD_CHARS)
_lock = threading.Lock()


def version_of(model: type[Model]) -> RawSQL:
    """The transaction that last wrote a row. Postgres keeps it, so no writer can forget to."""
    return RawSQL(f"{model._meta.db_table}.xmin::text", (), TextField())


def versions_of(rows: QuerySet[Any]) -> int:
    """It changes when any of them is added, changed or removed."""
    return hash(frozenset(rows.values_list("pk", version_of(rows.model))))


def once(key: Hashable, render: Callable[[], str]) -> str:
    """`key` names all that the HTML depends on, and must be read no later than that is."""
    with _lock:
        html = _rendered.get(key)
    if html is not None:
        return html
    fresh = render()
    if len(fresh) < MOST_CHARS // 4:
        with _lock:
            _rendered[key] = fresh
    return fresh


def forget() -> None:
    with _lock:
        _rendered.clear()
