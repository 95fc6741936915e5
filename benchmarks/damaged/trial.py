"""Seeded damaged files, each examined in a child process, so that a crash, a hang or a flood of memory is seen."""

import multiprocessing
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random

import psutil

from benchmarks.damaged.examine import Outcome, examine
from benchmarks.damaged.harms import HARMS
from benchmarks.damaged.originals import NAMES, original

MOST_CPU_S = 60
MOST_WAIT_S = 600
"""Processor time finds a loop however busy the machine is. The clock is for a deadlock."""
MOST_BYTES = 3 * 10**9
ASK_EVERY = 20


def damaged(folder: Path, seed: int, number: int, names: Sequence[str] = NAMES) -> tuple[Path, Path]:
    """A damaged file and its original. The seed and the number alone decide both."""
    rng = Random(f"{seed} {number}")
    source, harm = original(folder, names[number % len(names)]), rng.choice(list(HARMS))
    content = bytearray(source.read_bytes())
    while content == source.read_bytes():
        HARMS[harm](content, rng)
    path = folder / f"{seed}-{number}-{harm}-{source.name}"
    path.write_bytes(content)
    return path, source


def trial(
    folder: Path, seed: int, numbers: Sequence[int], names: Sequence[str] = NAMES
) -> Iterator[tuple[Path, Outcome]]:
    left = list(reversed(numbers))
    while left:
        ours, theirs = multiprocessing.Pipe()
        child = multiprocessing.get_context("spawn").Process(target=_serve, args=[theirs], daemon=True)
        child.start()
        theirs.close()
        try:
            while left:
                number = left.pop()
                path, source = damaged(folder, seed, number, names)
                ours.send((path, source, number % ASK_EVERY == 0))
                outcome = _awaited(ours, psutil.Process(child.pid))
                yield path, outcome
                if outcome.kind in ("crash", "hang", "memory"):
                    break
        finally:
            child.kill()
            child.join()


def _serve(parent: Connection) -> None:
    while True:
        parent.send(examine(*parent.recv()))


def _awaited(pipe: Connection, child: psutil.Process) -> Outcome:
    began, began_cpu_s = time.monotonic(), sum(child.cpu_times()[:4])
    while not pipe.poll(0.5):
        with suppress(psutil.NoSuchProcess):
            family = [child, *child.children(recursive=True)]
            cpu_s = sum(sum(member.cpu_times()[:4]) for member in family) - began_cpu_s
            flooded = sum(member.memory_info().rss for member in family) > MOST_BYTES
            if flooded or cpu_s > MOST_CPU_S or time.monotonic() - began > MOST_WAIT_S:
                for member in family[1:]:
                    member.kill()
                return Outcome("memory" if flooded else "hang")
    try:
        outcome: Outcome = pipe.recv()
    except EOFError:
        return Outcome("crash")
    return outcome
