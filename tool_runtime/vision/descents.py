"""How fast people drop, from their boxes a few times a second."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tool_runtime.vision.people import Person

DROP_S = 1.05
"""A fall is over in about a second. Lying down on purpose takes longer."""
LOST_S = 1.3
REACH = 0.7
"""Between sightings, someone's centre moves at most this share of their length."""
STATURE_S = 2.5
LEAST_DROP = 0.2
APART_S = 2.0


@dataclass(frozen=True, eq=False)
class Descent:
    start_s: float
    end_s: float
    drop: float
    """In lengths of the person's own body."""
    path: Sequence[Person]

    def seen_by(self, at_s: float) -> Person:
        """The last sighting up to then. Detectors often lose someone who lies flat, and such a person stays put."""
        return [person for person in self.path if person.at_s <= at_s][-1]


def descents_in(seen: Mapping[float, Sequence[Person]]) -> list[Descent]:
    return [descent for path in _paths(seen) for descent in _descents(path)]


def _paths(seen: Mapping[float, Sequence[Person]]) -> list[list[Person]]:
    """Link by nearest centre. A tracker's motion model assumes that a box keeps its shape, which a fall breaks."""
    paths: list[list[Person]] = []
    live: list[list[Person]] = []
    for at_s, people in sorted(seen.items()):
        live = [path for path in live if at_s - path[-1].at_s <= LOST_S]
        pairs = [(_distance(path[-1], person), path, person) for path in live for person in people]
        free = set(people)
        for distance, path, person in sorted(pairs, key=lambda pair: pair[0] + at_s - pair[1][-1].at_s):
            if distance <= REACH and person in free and path[-1].at_s < at_s:
                path.append(person)
                free.remove(person)
        new = [[person] for person in people if person in free]
        paths += new
        live += new
    return paths


def _distance(one: Person, other: Person) -> float:
    shift = (one.box - other.box).reshape(2, 2).mean(axis=0)
    return float(np.linalg.norm(shift)) / max(one.length_px, other.length_px)


def _descents(path: Sequence[Person]) -> Iterator[Descent]:
    """The steepest drops of the head or the centre: someone who rolls off a bed was never tall."""
    times_s = np.array([person.at_s for person in path])
    boxes = np.stack([person.box for person in path])
    lengths_px = np.array([person.length_px for person in path])
    drops = np.zeros(len(path))
    for place, at_s in enumerate(times_s):
        stature_px = lengths_px[np.abs(times_s - at_s) <= STATURE_S].max()
        for depths in (boxes[:, 1], boxes[:, 1::2].mean(axis=1)):
            before = min(
                np.interp(at_s - DROP_S, times_s, depths), depths[(times_s >= at_s - DROP_S) & (times_s <= at_s)].min()
            )
            drops[place] = max(drops[place], (depths[place] - before) / stature_px)
    while drops.max() >= LEAST_DROP:
        end_s = float(times_s[drops.argmax()])
        yield Descent(max(end_s - DROP_S, float(times_s[0])), end_s, float(drops.max()), path)
        drops[np.abs(times_s - end_s) <= APART_S] = 0
