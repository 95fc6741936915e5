"""Signs of life from slow work, by which whoever waits for it tells a long job from one that hangs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from time import monotonic
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Pulse:
    def __init__(self) -> None:
        self.at = monotonic()

    @property
    def silent_s(self) -> float:
        return monotonic() - self.at

    @contextmanager
    def listening(self) -> Iterator[None]:
        """To this thread's beats."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Pulse | None] = ContextVar("pulse", default=None)


def beat() -> None:
    """Some work has been done. Reading video says so by itself."""
    if pulse := _current.get():
        pulse.at = monotonic()


def carried(work: Callable[P, T]) -> Callable[P, T]:
    """`work`, whose beats count for this thread on whichever threads it runs."""
    context = copy_context()
    return lambda *arguments, **named: context.copy().run(work, *arguments, **named)
