"""The processor's cores, for work that releases the interpreter's lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
MOST_THREADS = 16


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_pool = ThreadPoolExecutor(min(usable_cores(), MOST_THREADS), "cores")


def side_by_side(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """For short work, such as resizing, which on one core takes longer than a GPU's whole network. It cannot nest."""
    return list(_pool.map(work, items) if len(items) > 1 else map(work, items))
