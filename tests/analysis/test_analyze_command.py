"""The agent on real footage and real models."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from analysis.agent import investigate
from analysis.limits import MAX_QUESTION_CHARS
from analysis.policies.playbook import Playbook
from analysis.records import Decision, Run, Step
from tests.footage import fire_clip, people_clip
from tool_runtime.errors import InputError
from tool_runtime.media.source import library_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("footage")
    people_clip(folder / "calm street.mp4", 3)
    fire_clip(folder / "bus.mp4", 6, fire_from_s=2)
    (folder / "notes.mp4").write_text("not a video")
    return folder


def analyze(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [str(Path(sys.executable).with_name("vto")), "analyze", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_a_fire_is_reported_as_json_with_the_steps_on_standard_error(folder: Path) -> None:
    done = analyze(folder, "bus.mp4", "--ask", "Is there a fire?", "--json")
    run = Run.model_validate_json(done.stdout)
    assert (run.verdict, run.findings[0].hazard, run.not_examined) == ("incident", "fire", [])
    assert run.findings[0].start_s == pytest.approx(2, abs=1)
    assert "Action: count_crowd" in done.stderr


def test_a_batch_keeps_its_order_through_bad_lines(folder: Path) -> None:
    good = json.dumps({"question": "Is there a fire?", "media": ["calm street.mp4"]})
    bad = ["{", good.replace("calm street", "notes"), good.replace("calm street", "absent"), '{"media": []}']
    (folder / "batch.jsonl").write_bytes("\r\n".join([good, "", *bad, good]).encode("utf-8-sig"))
    done = analyze(folder, "--batch", "batch.jsonl")
    runs = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, [run["verdict"] for run in runs]) == (0, ["clear", *["failed"] * 4, "clear"])
    assert [step["tool"] for step in runs[0]["steps"]] == ["detect_fire_smoke"]
    assert ("line 3" in runs[1]["answer"], "notes.mp4" in runs[2]["answer"]) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["notes.mp4", "--ask", "Fire?"], "notes.mp4"),
        (["bus.mp4", "--ask", " "], "empty"),
        (["bus.mp4"], "--ask"),
        (["--batch", "absent.jsonl"], "absent.jsonl"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(folder: Path, arguments: list[str], cause: str) -> None:
    done = analyze(folder, *arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout, cause in line) == (2, "", True)


def test_a_resumed_run_ends_as_the_whole_one_does(folder: Path) -> None:
    library = library_of([folder / "bus.mp4"])
    whole = list(investigate("Is there a fire?", library, Playbook()))
    assert [type(event) for event in whole[:2]] == [Decision, Step]
    done = [Step.model_validate_json(whole[1].model_dump_json(exclude_none=True))]
    assert list(investigate("Is there a fire?", library, Playbook(), done=done)) == whole[2:]


@pytest.mark.parametrize("question", ["", "a" * (MAX_QUESTION_CHARS + 1), "fire\udcff"], ids=["empty", "long", "bytes"])
def test_an_unusable_question_is_refused(question: str) -> None:
    with pytest.raises(InputError, match="the question"):
        next(investigate(question, {}, Playbook()))


def test_importing_the_agent_loads_no_model_runtime() -> None:
    code = "import sys, analysis.agent, analysis.policies.load; print({'torch', 'openvino'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
