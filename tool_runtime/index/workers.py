"""Run a job on each part of a file, one thread a core. Decoders and models release the interpreter's lock."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tool_runtime.index.scan import count_parts
from tool_runtime.media.source import Media

T = TypeVar("T")
MOST_THREADS = 16


def map_parts(media: Media, job: Callable[[Media, int], T]) -> Iterator[T]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = ThreadPoolExecutor(min(cores, MOST_THREADS))
    try:
        yield from pool.map(lambda part: job(media, part), range(count_parts(media)))
    finally:
        pool.shutdown(cancel_futures=True)
