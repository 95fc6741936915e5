import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.footage import people_picture
from tool_runtime.index import change


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    picture = cv2.imread(people_picture(tmp_path_factory.mktemp("scene") / "scene.jpg"))
    return cv2.resize(picture[..., ::-1], (448, 252))


def changed(before, after):
    return change.changed(change.cells_of(before), change.cells_of(np.clip(after, 0, 255).astype(np.uint8)))


def with_clock(scene, text):
    stamped = cv2.rectangle(scene.copy(), (8, 6), (110, 24), (0, 0, 0), -1)
    return cv2.putText(stamped, text, (10, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255))


@given(st.integers(0, 1000), st.floats(0, 10), st.integers(-8, 8))
def test_noise_and_drifting_light_are_no_change(scene, seed, noise, drift):
    assert not changed(scene, scene + np.random.default_rng(seed).normal(drift, noise, scene.shape)).any()


def test_a_ticking_clock_is_no_change(scene):
    assert not changed(with_clock(scene, "21:59:59"), with_clock(scene, "22:00:01")).any()


@given(st.integers(0, 430), st.integers(0, 236))
def test_a_small_flame_is_change_even_beside_the_clock(x, y):
    before = np.full((252, 448, 3), 90, np.uint8)
    after = cv2.rectangle(before.copy(), (x, y), (x + 10, y + 10), (255, 170, 30), -1)
    x1, y1, x2, y2 = change.box_xyxy_norm(changed(before, after) & change.glowing(change.cells_of(after)))
    assert x1 < (x + 5) / 448 < x2 and y1 < (y + 5) / 252 < y2


def test_lights_going_out_is_change(scene):
    assert changed(scene, scene * 0.3).mean() > 0.5


def test_a_dim_scene_can_still_be_judged(scene):
    assert change.why_unreadable(change.cells_of(scene // 4)) is None
    assert "dark" in change.why_unreadable(change.cells_of(scene // 16))
