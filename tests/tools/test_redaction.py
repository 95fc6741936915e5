"""Cut-outs of real people walk across a plain yard, so that where each one is in every frame is known."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image

from tests import footage
from tool_runtime.footage import Footage
from tool_runtime.media.encode import write_mp4
from tool_runtime.media.source import Media
from tool_runtime.redaction.plan import Mark
from tool_runtime.redaction.redactor import Redactor
from tool_runtime.results import Box

CUT_OUTS = {"pale": (18, 82, 122, 346), "dark": (106, 85, 174, 324), "sliver": (50, 84, 76, 100)}
TOP_PX, FRAMES = 60, 20
Places = Callable[[float], dict[str, int]]
"""For a moment, each one's left edge. The last is nearest the camera."""


@cache
def cut_out(who: str) -> Image.Image:
    return Image.fromarray(footage.people_frame()).crop(CUT_OUTS[who])


def box_of(who: str, left: int) -> Box:
    return left, TOP_PX, left + cut_out(who).width, TOP_PX + cut_out(who).height


def film(path: Path, places: Places) -> Footage:
    def frame(at_s: float) -> NDArray[np.uint8]:
        yard = Image.new("RGB", (footage.WIDTH, footage.HEIGHT), (150, 150, 145))
        for who, left in places(at_s).items():
            yard.paste(cut_out(who), (left, TOP_PX))
        return np.array(yard)

    write_mp4(path, ((n / 10, frame(n / 10)) for n in range(FRAMES)), (footage.WIDTH, footage.HEIGHT), 0.1)
    return Footage(Media.from_path(path), (0.0, FRAMES / 10), {})


def hidden_heads(clip: Footage, places: Places, who: str, redactor: Redactor) -> Iterator[float]:
    """In every frame that shows them, the hidden share of the middle of their head."""
    for frame in clip.frames(np.arange(FRAMES) / 10):
        if who in places(frame.at_s):
            x1, y1, x2, _ = box_of(who, places(frame.at_s)[who])
            yield float(redactor.hidden(frame)[y1 + 8 : y1 + 16, (x1 + x2) // 2 - 8 : (x1 + x2) // 2 + 8].mean())


def keep(who: str, left: int) -> Mark:
    return Mark(kind="keep", box=box_of(who, left), start_s=0, end_s=0)


def crossing(at_s: float) -> dict[str, int]:
    return {"pale": round(120 + 40 * at_s), "dark": round(420 - 200 * at_s), "sliver": round(600 - 40 * at_s)}


@pytest.fixture(scope="module")
def crossed(tmp_path_factory: pytest.TempPathFactory) -> Footage:
    return film(tmp_path_factory.mktemp("redaction") / "crossing.mp4", crossing)


def test_passer_by_is_hidden_in_every_frame_even_in_front_of_the_subject(crossed: Footage) -> None:
    redactor = Redactor(crossed, [keep("pale", 120)], whole_picture=False)
    assert set(hidden_heads(crossed, crossing, "dark", redactor)) == {1}
    assert list(hidden_heads(crossed, crossing, "pale", redactor))[:4] == [0] * 4


def test_what_moves_is_hidden_though_no_detector_knows_it_and_the_yard_is_not(crossed: Footage) -> None:
    redactor = Redactor(crossed, [], whole_picture=False)
    assert set(hidden_heads(crossed, crossing, "sliver", redactor)) == {1}
    assert not redactor.hidden(next(crossed.frames([0])))[200:, 580:].any()
    assert Redactor(crossed, [], whole_picture=True).hidden(next(crossed.frames([0]))).all()


def test_someone_who_takes_the_subjects_place_is_not_taken_for_them(tmp_path: Path) -> None:
    def swapped(at_s: float) -> dict[str, int]:
        return {"pale": 200} if at_s < 0.85 else {"dark": 218}

    clip = film(tmp_path / "swapped.mp4", swapped)
    redactor = Redactor(clip, [keep("pale", 200)], whole_picture=False)
    assert set(hidden_heads(clip, swapped, "dark", redactor)) == {1}
    assert next(hidden_heads(clip, swapped, "pale", redactor)) == 0


def test_drawn_blur_outranks_all_and_holds_only_for_its_time(crossed: Footage) -> None:
    everywhere = (0, 0, footage.WIDTH, footage.HEIGHT)
    marks = [
        Mark(kind="show", box=everywhere, start_s=0, end_s=2),
        Mark(kind="blur", box=everywhere, start_s=0.5, end_s=1),
    ]
    shares = hidden_heads(crossed, crossing, "pale", Redactor(crossed, [*marks, keep("pale", 120)], False))
    assert list(shares) == [0] * 5 + [1] * 6 + [0] * 9


def test_box_round_no_one_is_reported_and_shows_nothing(crossed: Footage) -> None:
    empty = Mark(kind="keep", box=(520, 200, 630, 350), start_s=0, end_s=0)
    redactor = Redactor(crossed, [empty], whole_picture=True)
    assert redactor.unmatched == [empty] and redactor.hidden(next(crossed.frames([0]))).all()


def test_crowd_is_blurred_whole(tmp_path: Path) -> None:
    square, person = Image.new("RGB", (960, 540), (150, 150, 145)), cut_out("dark").resize((40, 140))
    for place in range(24):
        square.paste(person, (20 + 80 * (place % 8), 20 + 170 * (place // 8)))
    square.save(tmp_path / "crowd.png")
    picture = Footage(Media.from_path(tmp_path / "crowd.png"), (0.0, 0.0), {})
    assert Redactor(picture, [], whole_picture=False).hidden(next(picture.frames([0]))).all()
