"""Share pure work among processes, in order and in flat memory."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from typing import TypeVar, cast

Given = TypeVar("Given")
Made = TypeVar("Made")


def mapped(work: Callable[[Given], Made], given: Iterable[Given], processes: int) -> Iterator[Made]:
    """Unlike `Executor.map`, it reads only a little ahead."""
    if processes < 2:
        yield from map(work, given)
        return
    spawning = multiprocessing.get_context("spawn")  # the caller has threads, which a fork would cut off
    with ProcessPoolExecutor(processes, spawning, _end_with_parent) as pool:
        pending = deque[Future[Made]]()
        for each in given:
            pending.append(pool.submit(work, each))
            if len(pending) > 2 * processes:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _end_with_parent() -> None:
    def wait() -> None:
        cast(BaseProcess, multiprocessing.parent_process()).join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
