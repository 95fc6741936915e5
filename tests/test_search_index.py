"""The search index on disk, and its ranking, against plain arithmetic."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tool_runtime.matching.vectors import unit
from tool_runtime.plates.match import match_of, pattern_of
from tool_runtime.plates.text import key_of
from tool_runtime.search.rank import Query, best_hits, letters_of
from tool_runtime.search.shards import ROW, Shard, join, shards_at, write


def rows_of(count: int, first: int = 0) -> Any:
    rows = np.zeros(count, ROW)
    rows["subject"] = np.arange(first, first + count)
    rows["at_s"] = rows["start_s"] = rows["end_s"] = 2.0 * rows["subject"]
    return rows


def test_stored_frames_give_the_likenesses_of_the_whole_numbers(tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    frames, words = unit(random.normal(size=768) + 0.3 * random.normal(size=(500, 768))), unit(random.normal(size=768))
    write(tmp_path / "shard", rows_of(500), frames, centre=True)
    assert np.abs(Shard.at(str(tmp_path / "shard")).likenesses(words) - frames @ words).max() < 0.001


def test_lasting_event_is_one_hit_and_a_later_one_another(tmp_path: Path) -> None:
    frames = np.tile(np.float32([0, 1]), (100, 1))
    frames[10:40], frames[70] = (1, 0), (0.8, 0.6)
    write(tmp_path / "shard", rows_of(100), frames, centre=True)
    query = Query(index="", vector=[1, 0], match=0.9, near=0.5, softness=0.1)
    hits = best_hits(shards_at(str(tmp_path / "shard")), query, 3)
    assert [(hit.start_s, hit.end_s, hit.strength) for hit in hits[:2]] == [(20, 78, "strong"), (140, 140, "possible")]
    assert hits[2].strength == "weak"


def test_person_is_found_among_thousands_before_and_after_the_slices_are_joined(tmp_path: Path) -> None:
    random, path = np.random.default_rng(0), tmp_path / "shard"
    people = unit(random.normal(size=(2000, 3000)))
    write(Path(f"{path}.0"), rows_of(0), np.zeros((0, 1), np.float32), 60, sketch=True, passed_over=2)
    write(Path(f"{path}.1"), rows_of(1000), people[:1000], 120, sketch=True)
    write(Path(f"{path}.2"), rows_of(1000, 1000), people[1000:], 180, sketch=True, passed_over=1)
    sought = unit(people[1234] + 1.5 * unit(random.normal(size=3000)))
    query = Query(index="", vector=sought.tolist(), match=float(sought @ people[1234]), softness=0.1)
    (before,) = best_hits(shards_at(str(path)), query, 1)
    join(path, shards_at(str(path)))
    (whole,) = shards_at(str(path))
    (after,) = best_hits([whole], query, 1)
    assert (before.at_s, after.at_s, whole.passed_over, list(tmp_path.iterdir())) == (2468, 2468, 3, [path])
    assert after.score == before.score == pytest.approx(0.5, abs=0.01)


@given(st.text("AB8O0DQ17", min_size=3, max_size=8), st.data())
def test_counting_letters_loses_no_plate_that_matches(
    tmp_path_factory: pytest.TempPathFactory, plate: str, data: st.DataObject
) -> None:
    asked = plate
    for _ in range(data.draw(st.integers(0, 2))):
        place = data.draw(st.integers(0, len(asked) - 1))
        asked = asked[:place] + data.draw(st.sampled_from(["", *"?*3LUT4", "XY"])) + asked[place + 1 :]
    path, rows = tmp_path_factory.mktemp("plates") / "shard", rows_of(1)
    rows["label"] = plate
    write(path, rows, letters_of(key_of(plate))[None])
    query = Query(index="", vector=letters_of(pattern_of(asked)).tolist(), plate=asked)
    assert bool(best_hits(shards_at(str(path)), query, 1)) == bool(match_of(asked, plate))
