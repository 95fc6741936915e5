"""A case's files, drawn to suit what will be asked of them."""

from dataclasses import dataclass

from analysis.request import Looks
from tool_runtime.results import FirstLook, Probe
from training.sandbox.cameras import Camera, cameras
from training.sandbox.phrasings import Writer

REFERENCES = ("person", "vehicle", "gait")


@dataclass(frozen=True)
class Case:
    cameras: list[Camera]
    references: dict[str, str]
    """The file that shows the person, the vehicle or the walk to look for."""
    looks: Looks
    walk: Camera | None = None
    """The camera that shows the walk, where that is no clip of its own."""


def blank_look(name: str, duration_s: float) -> FirstLook:
    """A length of 0 makes it a picture."""
    kind = "video" if duration_s else "picture"
    frames = round(25 * duration_s) or 1
    probe = Probe.model_validate(
        {"kind": kind, "duration_s": duration_s, "width": 1280, "height": 720, "frames": frames}
    )
    return FirstLook(media=name, probe=probe)


def case_for(intents: list[str], writer: Writer, least: int = 1) -> Case:
    rng = writer.rng
    borrows = "gait" in intents and writer.chance(0.25)
    seen = cameras(max(least, rng.choices([1, 2, 3, 4, 5], [42, 33, 16, 6, 3])[0]) + borrows, writer)
    shared_s = _length_s(writer)
    lengths = {camera.file: shared_s if writer.chance(0.6) else _length_s(writer) for camera in seen}
    walk = seen.pop() if borrows else None
    if len(seen) == 1 and not {"gait", "moment", "browse", "person", "vehicle"} & {*intents} and writer.chance(0.14):
        stem = seen[0].file.rpartition(".")[0] if seen[0].places else writer.expand("{plain_picture}")
        seen = [Camera(writer.expand(stem + ".{picture_type}"), seen[0].places)]
        lengths = {seen[0].file: 0}

    kinds = [kind for kind in REFERENCES if kind in intents]
    if kinds in (["person"], ["vehicle"]) and writer.chance(0.15):
        kinds = ["person", "vehicle"]
    references = {"gait": walk.file} if walk else {}
    for kind in [kind for kind in kinds if kind not in references]:
        stem = "{plain_picture}" if kinds in (["person"], ["vehicle"]) and writer.chance(0.3) else f"{{{kind}_file}}"
        references[kind] = writer.expand(stem + (".{video_type}" if kind == "gait" else ".{picture_type}"))
        lengths[references[kind]] = rng.choice([rng.randint(4, 40), shared_s]) if kind == "gait" else 0
    names = rng.sample(list(lengths), len(lengths))
    return Case(seen, references, {name: blank_look(name, lengths[name]) for name in names}, walk)


def _length_s(writer: Writer) -> float:
    rng = writer.rng
    if writer.chance(0.4):
        return rng.choice([30, 45, 60, 60, 90, 120, 180, 300, 600, 600, 600, 900, 1800, 3600])
    return round(rng.uniform(12, rng.choice([60, 120, 400, 1000, 4000])), rng.choice([0, 1, 2]))
