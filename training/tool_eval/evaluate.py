"""Which measure each set gets. A set is known by its folder's name."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from tool_runtime.errors import InputError
from training.tool_eval import hazards, subjects
from training.tool_eval.figures import Figure
from training.tool_eval.sets import Row, read_rows

MEASURES: dict[str, Callable[[Sequence[Row]], Iterator[Figure]]] = {
    "violence": partial(hazards.detection, "detect_violence"),
    "fall": partial(hazards.detection, "detect_fall"),
    "weapon": partial(hazards.detection, "detect_weapon"),
    "fire": partial(hazards.detection, "detect_fire_smoke"),
    "fire_smoke": partial(hazards.detection, "detect_fire_smoke"),
    "accident": partial(hazards.detection, "detect_anomaly"),
    "anomaly": hazards.verdicts,
    "benign": hazards.verdicts,
    "scene": subjects.scene,
    "plate": subjects.plate,
    "crowd": subjects.crowd,
    "person_reid": partial(subjects.rank_one, "match_person", "camera", (1,)),
    "vehicle_reid": partial(subjects.rank_one, "match_vehicle", "camera", (1,)),
    "gait": partial(subjects.rank_one, "match_gait", "sequence", (3, 4)),
    "pose": subjects.pose,
}


def evaluate_tools(folder: Path, only: Sequence[str] = ()) -> Iterator[tuple[str, list[Figure]]]:
    """Each set in `folder`, or `folder` itself if it is one."""
    places = {path.parent.name: path.parent for path in [*folder.glob("labels.csv"), *folder.glob("*/labels.csv")]}
    known = [name for name in MEASURES if name in places]
    if not known or not set(only) <= set(known):
        wanted = ", ".join(sorted(set(only) - set(known)) or MEASURES)
        raise InputError(f"{folder}: it has no folder with a labels.csv and a set's name ({wanted})")
    for name in only or known:
        yield name, list(MEASURES[name](read_rows(places[name])))
