import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.footage import fire_clip, people_clip
from tool_runtime.errors import InputError
from training.tool_eval.evaluate import evaluate_tools
from training.tool_eval.figures import auc, balanced, held_out_calls


def test_auc_counts_pairs_and_halves_ties():
    assert auc(np.array([1, 1, 0, 0.0]), np.array([0.9, 0.4, 0.4, 0.1])) == 3.5 / 4


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1))))
def test_reversing_the_scores_mirrors_auc(pairs):
    truths, scores = np.array([(True, 0.3), (False, 0.6), *pairs]).T
    assert auc(truths, scores) + auc(truths, -scores) == pytest.approx(1)


def test_balanced_accuracy_weighs_a_rare_class_fully():
    assert balanced(np.array([1, 0, 0, 0.0]), np.array([0, 1, 1, 1.0])) == 0.5


def test_a_group_has_no_say_in_its_own_threshold():
    truths, scores = np.array([0, 1, 0, 1, 0, 1.0]), np.array([0.1, 0.5, 0.1, 0.5, 0.4, 0.9])
    assert held_out_calls(truths, scores, list("aabbcc")).tolist() == [False, True, False, True, True, True]


def test_a_set_is_scored_and_its_wrong_files_are_named(tmp_path):
    folder = tmp_path / "fire"
    folder.mkdir()
    fire_clip(folder / "a.mp4", 2, 0), people_clip(folder / "b.mp4", 2), people_clip(folder / "c.mp4", 1)
    (folder / "labels.csv").write_text("\ufefffile,label\r\na.mp4,1\r\nb.mp4,0\r\n\r\nc.mp4,1\r\n", encoding="utf-8")
    ((name, figures),) = evaluate_tools(tmp_path)
    assert (name, figures[-1].value, figures[-1].wrong) == ("fire", 0.75, ["c.mp4"])


def test_a_missing_file_is_named_with_its_line(tmp_path):
    (tmp_path / "fall").mkdir()
    (tmp_path / "fall/labels.csv").write_text("file,label\ngone.mp4,1\n")
    with pytest.raises(InputError, match=r"line 2: there is no file named 'gone\.mp4'"):
        list(evaluate_tools(tmp_path))
