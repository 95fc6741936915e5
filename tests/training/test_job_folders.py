"""Recipes, job files and a job's folder. Nothing here trains."""

import json
import shutil
import subprocess
import sys

import pytest

from tool_runtime.errors import InputError, ModelError
from training.faults import fault_left, leaving_fault
from training.job import Job
from training.progress import Progress, read_progress
from training.recipe import load_recipe, shipped_recipes
from training.run import run


def test_every_shipped_recipe_loads():
    assert [load_recipe(name).grpo.group for name in shipped_recipes()] == [8] * 4


def test_a_recipe_saved_by_notepad_reads_the_same(tmp_path):
    shutil.copy("training/recipes/cpu.toml", path := tmp_path / "mine.toml")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_recipe(str(path)) == load_recipe("cpu")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sft": {"stepz": 1}}, "sft.stepz"),
        ({"sft": {"batch": 7}}, "does not divide"),
        ({"sft": {"steps": 0}, "grpo": {"steps": 0}}, "neither"),
        ({"launch": {"machines": 2}}, "launch.machines"),
        ({"grpo": {"solved": [0.7, 0.3]}}, "grpo.solved"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        load_recipe("cpu", settings)


def test_a_path_with_a_nul_is_refused(tmp_path):
    (path := tmp_path / "job.json").write_text(json.dumps({"name": "a", "output": "a\0"}))
    with pytest.raises(InputError, match="NUL"):
        run(path)


def test_without_a_job_file_it_says_how_it_is_used():
    ended = subprocess.run([sys.executable, "-m", "training.run"], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (2, "give one job file: python -m training.run JOB.json\n")


@pytest.mark.parametrize("name", ["checkpoints", "policy"])
def test_a_folder_with_somebody_elses_weights_is_refused(tmp_path, name):
    Job.start(tmp_path, {})
    (tmp_path / name).mkdir()
    with pytest.raises(InputError, match="a folder of its own"):
        run(tmp_path / "job.json")


def test_new_options_are_held_to_the_same_terms_as_an_edited_job_file(tmp_path, monkeypatch):
    monkeypatch.setattr("training.run._train", lambda job, *_: job.progress_file.touch())
    Job.start(tmp_path, {"judge": "http://127.0.0.1:1/v1"})
    run(path := tmp_path / "job.json")
    Job.start(tmp_path, {"judge": "http://127.0.0.1:2/v1"})
    with pytest.raises(InputError, match="other settings"):
        Job.start(tmp_path, {"judge": "http://127.0.0.1:3/v1", "seed": 1})
    assert Job.read(path).judge == "http://127.0.0.1:2/v1"


def test_a_job_cannot_lose_its_judge_half_way(tmp_path, monkeypatch):
    monkeypatch.setattr("training.run._train", lambda job, *_: job.progress_file.touch())
    Job.start(tmp_path, {"judge": "local"})
    run(path := tmp_path / "job.json")
    path.write_text(Job.read(path).model_dump_json(exclude={"judge"}))
    with pytest.raises(InputError, match="other settings"):
        run(path)


def test_a_progress_line_that_a_crash_cut_short_loses_no_other(tmp_path):
    path = tmp_path / "progress.jsonl"
    first, second = (Progress(stage="sft", step=step, steps=2, values={}, seconds_left=0) for step in (1, 2))
    first.append_to(path)
    path.write_text(path.read_text() + second.model_dump_json()[:20])
    second.append_to(path)
    assert read_progress(path) == [first, second]


@pytest.mark.parametrize("kind", [InputError, ModelError])
def test_a_processs_error_reaches_the_launcher(tmp_path, kind):
    with pytest.raises(SystemExit), leaving_fault(tmp_path / "fault"):
        raise kind("the cause")
    assert repr(fault_left(tmp_path / "fault")) == repr(kind("the cause"))
