"""The two files that every machine must agree on: the anomaly rules, and the choice of models."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tool_runtime.anomaly.rules import site_rules_path
from tool_runtime.models.lock import lock_file
from webapp.storage import copies, using
from webapp.storage.keys import key_of
from webapp.storage.store import is_shared, store


def fetch() -> None:
    if is_shared():
        copies.fetch(site_rules_path())
        with suppress(BlockingIOError), _models_held(fcntl.LOCK_SH | fcntl.LOCK_NB):
            _fetch_models()


@contextmanager
def for_a_job() -> Iterator[None]:
    """A job sees the rules that were saved before it began, and keeps its copies until it ends."""
    with using.holding():
        fetch()
        yield


@contextmanager
def choosing_models() -> Iterator[None]:
    """Downloads take minutes, in which a fetch would put the old choice back."""
    if not is_shared():
        yield
        return
    with _models_held(fcntl.LOCK_EX):
        _fetch_models()
        yield
        if lock_file().exists():
            copies.publish(lock_file())


@contextmanager
def _models_held(how: int) -> Iterator[None]:
    with (using.notes("locks") / "choosing").open("a") as lock:
        fcntl.flock(lock, how)
        yield


def _fetch_models() -> None:
    """Until the site has made a choice, this machine's own stands."""
    if store().find(key_of(lock_file())):
        copies.fetch(lock_file())
