"""Run a job on each part of a file, one thread a core. Decoders and models release the interpreter's lock."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tool_runtime import pulse
from tool_runtime.cores import MOST_THREADS, usable_cores
from tool_runtime.index.scan import count_parts
from tool_runtime.media.source import Media

T = TypeVar("T")


def map_parts(media: Media, job: Callable[[Media, int], T]) -> Iterator[T]:
    pool = ThreadPoolExecutor(min(usable_cores(), MOST_THREADS))
    try:
        yield from pool.map(pulse.carried(lambda part: job(media, part)), range(count_parts(media)))
    finally:
        pool.shutdown(cancel_futures=True)
