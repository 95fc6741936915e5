from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.footage import FIRE_HEIGHT, FIRE_LEFT, FIRE_WIDTH, Picture, fire_frame, people_frame
from tool_runtime.live.orders import Area, Areas, Wants
from tool_runtime.live.picture import PictureCheck
from tool_runtime.live.sampler import SIDE_PX
from tool_runtime.live.sentry import Sentry
from tool_runtime.live.view import FLOOR_S
from tool_runtime.media.frames import frames_at
from tool_runtime.media.source import Media
from tool_runtime.models.embedder import embedder
from training.tool_eval.sets import read_rows
from webapp.watching.reading import read

FIRE = Wants(("fire",))
LEFT, RIGHT = Area(name="left", box_xyxy_norm=(0, 0, 0.5, 1)), Area(name="right", box_xyxy_norm=(0.5, 0, 1, 1))


def raised(sentry: Sentry, *pictures: Picture) -> list[list[tuple[str, str]]]:
    return [[(each.kind, each.zone) for each in sentry.see(at_s, rgb)] for at_s, rgb in enumerate(pictures)]


def noisy(seed: int) -> Picture:
    return (people_frame() + np.random.default_rng(seed).normal(0, 1, (360, 640, 1))).clip(0, 255).astype(np.uint8)


def test_fire_is_one_kind_of_sighting_from_its_first_frame_on() -> None:
    sentry = Sentry(Wants(("fire", "violence", "fall", "weapon", "anomaly")), Areas())
    assert raised(sentry, people_frame(), people_frame(1), fire_frame(2), fire_frame(3)) == [
        [],
        [],
        *[[("fire", "")]] * 2,
    ]


def test_small_fire_is_found_by_a_close_view() -> None:
    calm = cv2.resize(people_frame(), (896, 504))
    burning = calm.copy()
    burning[380:480, 700:820] = cv2.resize(fire_frame()[:FIRE_HEIGHT, FIRE_LEFT : FIRE_LEFT + FIRE_WIDTH], (120, 100))
    assert raised(Sentry(FIRE, Areas()), calm, calm, burning) == [[], [], [("fire", "")]]


@pytest.mark.parametrize(
    ("areas", "expected"),
    [
        (Areas(zones=(LEFT, RIGHT)), [("fire", "right")]),
        (Areas(masks=(RIGHT,)), []),
        (Areas(masks=(LEFT,)), [("fire", "")]),
    ],
)
def test_only_what_is_in_a_zone_and_under_no_mask_counts(areas: Areas, expected: list[tuple[str, str]]) -> None:
    assert raised(Sentry(FIRE, areas), np.hstack([people_frame(), fire_frame()])) == [expected]


def test_quiet_picture_is_embedded_seldom_but_never_not_at_all(monkeypatch: pytest.MonkeyPatch) -> None:
    (sentry := Sentry(FIRE, Areas())).see(0, noisy(0))
    embed, calls = embedder().embed_pictures, []
    monkeypatch.setattr(embedder(), "embed_pictures", lambda pictures: calls.append(1) or embed(pictures))
    for at_s in range(1, int(2 * FLOOR_S) + 1):
        sentry.see(at_s, noisy(at_s))
    assert len(calls) == 2


def test_weapon_in_a_hand_is_seen_though_a_glance_misses_it(shared: Path) -> None:
    rows = [row for row in read_rows(shared / "eval/weapon") if row.label == "1"][::16]
    pictures = [next(frames_at(Media.from_path(row.path), [0], SIDE_PX)).rgb for row in rows]
    sightings = [Sentry(Wants(("weapon",)), Areas()).see(0, rgb, is_alone=True) for rgb in pictures]
    assert any(each.reason.startswith("it looks most like") for found in sightings for each in found)


def test_standing_question_may_name_a_thing() -> None:
    wants, reading = read("Is there a dog or a bus?")
    assert raised(Sentry(wants, Areas()), people_frame()) == [[("thing: bus", "")]]
    assert "fire or smoke" in reading.leaves_out


@pytest.mark.parametrize("question", ["Is anything wrong here?", "Read the number plates.", "Thanks!"])
def test_open_or_unwatchable_question_watches_for_every_hazard(question: str) -> None:
    wants, reading = read(question)
    assert (len(wants.hazards), reading.leaves_out) == (5, [])


@pytest.mark.parametrize(
    ("picture", "faults"),
    [(noisy, []), (lambda _: people_frame(), ["frozen"]), (lambda seed: noisy(seed) // 20, ["blind"])],
)
def test_still_scene_is_told_from_a_frozen_or_black_one(picture: Callable[[int], Picture], faults: list[str]) -> None:
    check = PictureCheck()
    assert [list(check.faults(at_s, picture(at_s))) for at_s in (0, 5, 25)] == [[], [], faults]
