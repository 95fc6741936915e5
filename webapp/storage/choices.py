"""The two files that every machine must agree on: the anomaly rules, and the choice of models."""

from collections.abc import Iterator
from contextlib import contextmanager

from tool_runtime.anomaly.rules import site_rules_path
from tool_runtime.models.lock import lock_file
from webapp.storage import copies, using
from webapp.storage.keys import key_of
from webapp.storage.store import is_shared, store


def fetch() -> None:
    copies.fetch(site_rules_path())
    _fetch_models()


@contextmanager
def for_a_job() -> Iterator[None]:
    """A job sees the rules that were saved before it began, and keeps its copies until it ends."""
    with using.holding():
        fetch()
        yield


@contextmanager
def choosing_models() -> Iterator[None]:
    _fetch_models()
    yield
    if is_shared() and lock_file().exists():
        copies.publish(lock_file())


def _fetch_models() -> None:
    """Until the site has made a choice, this machine's own stands."""
    if is_shared() and store().find(key_of(lock_file())):
        copies.fetch(lock_file())
