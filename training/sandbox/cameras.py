"""Files with varied names, and the ways in which people refer to them."""

import re
from dataclasses import dataclass
from functools import cache

from training.sandbox.phrasings import DATA, Writer, words

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


@dataclass(frozen=True)
class Camera:
    file: str
    places: tuple[str, ...] = ()
    """Words for the place that its name gives, its own first."""
    number: int | None = None


@cache
def _places() -> list[list[str]]:
    lines = (DATA / "places.txt").read_text(encoding="utf-8").splitlines()
    return [line.split("|") for line in lines if not line.startswith("#")]


def cameras(count: int, writer: Writer) -> list[Camera]:
    """No two can be taken for each other."""
    rng, roll = writer.rng, writer.rng.random()
    numbers = rng.sample(range(1, rng.choice([7, 13, 40])), count)
    if roll < 0.13:
        pattern = writer.expand("(cam|camera|ch|CAM|Camera|channel|cctv)(| |_|-)(%d|%d|%02d){stamp}.{video_type}")
        return [Camera(pattern % number, number=number) for number in numbers]
    if roll < (0.3 if count == 1 else 0.17):
        return [Camera(name) for name in _distinct("{plain_video}.{video_type}", count, writer)]

    places = _apart(count, writer)
    if count > 1 and writer.chance(0.18):
        sides = rng.sample(rng.choice(words()["sides"]).split(), 2)
        places[:2] = [[f"{side} {word}" for word in places[0]] for side in sides]
    joint, case = rng.choice("____-- "), rng.choice([str.lower] * 6 + [str.title, str.upper])
    numbered = writer.chance(0.14)
    prefix = writer.expand("(cam|CAM|ch)(%d|%02d)") + joint if numbered else writer.expand("{site}")
    suffix = writer.expand("{name_ending}.{video_type}")
    return [
        Camera(
            (prefix % number if numbered else prefix) + case(place[0]).replace(" ", joint) + suffix,
            tuple(place),
            number if numbered else None,
        )
        for place, number in zip(places, numbers, strict=True)
    ]


def _distinct(pattern: str, count: int, writer: Writer) -> list[str]:
    names: dict[str, str] = {}
    while len(names) < count:
        name = writer.expand(pattern)
        names[name.rpartition(".")[0].lower()] = name
    return list(names.values())


def _apart(count: int, writer: Writer, taken: str = "") -> list[list[str]]:
    """Places that share no word, each with the words for it in a random order."""
    chosen: list[list[str]] = []
    while len(chosen) < count:
        group = writer.rng.choice(_places()) if writer.chance(0.88) else [writer.expand("{made_up_place}")]
        if not set(re.split(r"\W", " ".join(group))) & set(taken.split()):
            own = group[0] if writer.chance(0.5) else writer.rng.choice(group)
            chosen.append([own, *(word for word in group if word != own)])
            taken += " " + " ".join(group)
    return chosen


def named(camera: Camera, writer: Writer) -> str:
    """To follow "in" or "check": "the loading bay", "camera three", "dock.mp4"."""
    if camera.number is not None and writer.chance(0.4 if camera.places else 0.85):
        spelt = camera.number < len(NUMBERS) and writer.chance(0.2)
        word = writer.expand(
            "(camera|camera|cam|channel)" if spelt else "(camera |camera |cam |cam|Camera |channel |camera #)"
        )
        return f"{word} {NUMBERS[camera.number]}" if spelt else f"{word}{camera.number}"
    if not camera.places or writer.chance(0.15):
        return camera.file
    place = camera.places[0] if writer.chance(0.68) else writer.rng.choice(camera.places)
    return writer.expand("{camera_form}").replace("%", place)


def absent(present: list[Camera], writer: Writer) -> str:
    """Words that can only mean a camera, and none of these."""
    [place] = _apart(1, writer, " ".join(word for camera in present for word in camera.places))
    numbers = [camera.number for camera in present if camera.number is not None]
    if numbers and writer.chance(0.8):
        return f"camera {writer.rng.choice([number for number in range(1, 20) if number not in numbers])}"
    if present[0].places and writer.chance(0.7):
        return writer.expand(f"the {place[0]} (camera|cam|feed)")
    return place[0].replace(" ", "_") + ".mp4"


def somewhere(writer: Writer) -> str:
    return "the " + _apart(1, writer)[0][0]
