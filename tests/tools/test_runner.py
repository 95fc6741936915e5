import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.footage import fire_clip, people_clip
from tests.media.numbered import ffmpeg
from tool_runtime.media.source import library_of
from tool_runtime.tools.base import Evidence
from tool_runtime.tools.registry import tools
from tool_runtime.tools.runner import run_tool

FIRE = "detect_fire_smoke"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runner")
    calm, fire = people_clip(folder / "calm.mp4", 4), fire_clip(folder / "fire.mp4", 4, 2)
    for path in (calm, fire):
        ffmpeg("-i", path, "-vf", "setpts=PTS+gte(T\\,1)*60/TB", "-fps_mode", "passthrough", path.with_suffix(".mkv"))
    ffmpeg("-i", fire, "-vf", "setpts=PTS+gte(T\\,3)*60/TB", "-fps_mode", "passthrough", folder / "late.mkv")
    (folder / "page.mp4").write_text("<html>Sign in</html>")
    return library_of(sorted(folder.iterdir()))


def vto(*words):
    return subprocess.run([Path(sys.executable).with_name("vto"), *map(str, words)], capture_output=True, text=True)


def test_nothing_found_around_a_gap_is_inconclusive(library):
    result = run_tool(FIRE, {"media": "calm.mkv"}, library)
    assert result.status == "inconclusive"
    assert result.examined == {"calm.mkv": [(0, 1), (61, 64)]}
    assert [(u.start_s, u.end_s, u.why) for u in result.not_examined] == [(1, 61, "nothing was recorded")]


def test_a_span_that_avoids_the_gap_can_be_ruled_out(library):
    result = run_tool(FIRE, {"media": "calm.mkv", "start_s": 61, "end_s": 999}, library)
    assert (result.status, result.examined) == ("not_found", {"calm.mkv": [(61, 64)]})


def test_nothing_is_cited_where_nothing_was_recorded(library):
    assert run_tool(FIRE, {"media": "late.mkv", "start_s": 50, "end_s": 60}, library).status == "inconclusive"
    assert run_tool(FIRE, {"media": "late.mkv", "start_s": 50}, library).findings[0].start_s == 63


def test_a_span_between_two_samples_is_judged_by_its_own_frame(library):
    result = run_tool(FIRE, {"media": "fire.mp4", "start_s": 3.1, "end_s": 3.3}, library)
    assert result.status == "found" and 3.1 <= result.findings[0].at_s <= 3.3


def test_a_hazard_is_reported_from_the_readable_part_of_one_file_among_several(library):
    result = run_tool(FIRE, {"media": ["calm.mp4", "fire.mkv"]}, library)
    assert (result.status, result.findings[0].media, result.findings[0].hazard) == ("found", "fire.mkv", "fire")
    assert result.findings[0].start_s == pytest.approx(62, abs=0.5)
    assert [stretch.media for stretch in result.not_examined] == ["fire.mkv"]


@pytest.mark.parametrize(
    "name, given, cause",
    [
        ("detect_ghosts", {"media": "calm.mp4"}, "no tool named"),
        (FIRE, {"media": "/etc/passwd"}, "no file named"),
        (FIRE, {"media": "page.mp4"}, "page.mp4: it is a web page"),
        (FIRE, {"media": "calm.mp4", "start_s": 50}, "lasts 4 s"),
        (FIRE, {"media": "calm.mp4", "start_s": 3, "end_s": 1}, "end_s is before start_s"),
        (FIRE, {"media": "calm.mp4", "colour": "red"}, "colour"),
        ("detect_anomaly", {"media": "calm.mp4", "scene": "step 4"}, "no step 4"),
    ],
)
def test_a_bad_call_fails_with_its_cause(library, name, given, cause):
    result = run_tool(name, given, library)
    assert result.status == "failed" and cause in result.summary


def test_a_tool_that_breaks_fails_instead_of_finding_nothing(library, monkeypatch):
    monkeypatch.setitem(tools(), "broken", dataclasses.replace(tools()[FIRE], name="broken", examine=lambda *_: 1 / 0))
    result = run_tool("broken", {"media": "calm.mp4"}, library)
    assert (result.status, result.examined) == ("failed", {})


def test_a_finding_in_one_file_does_not_hide_the_doubt_about_another(library, monkeypatch):
    def examine(footage, arguments):
        sure = footage.media.name == "fire.mp4"
        return tools()[FIRE].examine(footage, arguments) if sure else Evidence(0.4, doubt="it is too hazy")

    monkeypatch.setitem(tools(), "unsure", dataclasses.replace(tools()[FIRE], name="unsure", examine=examine))
    result = run_tool("unsure", {"media": ["calm.mp4", "fire.mp4"]}, library)
    assert [(u.media, u.why) for u in result.not_examined] == [("calm.mp4", "it is too hazy")]


def test_listing_the_tools_imports_no_model_library():
    code = "import sys; from tool_runtime.tools.registry import tools; tools(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "transformers", "openvino", "ultralytics"} & set(modules)


def test_the_command_names_media_by_file_name(library):
    result = json.loads(vto("tool", FIRE, f"media={library['fire.mp4'].path}", "start_s=1", "--json").stdout)
    assert (result["status"], result["examined"]) == ("found", {"fire.mp4": [[1, 4]]})


@pytest.mark.parametrize("words", [("probe", "{}"), ("tool", FIRE, "media={}")], ids=lambda words: words[0])
def test_bad_input_exits_with_2_and_one_line(library, words):
    done = vto(*(word.format(library["page.mp4"].path) for word in words))
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "page.mp4: it is a web page" in done.stderr


def test_a_batch_keeps_its_order_past_bad_lines(library, tmp_path):
    paths = [library["fire.mp4"].path, tmp_path / "gone.mp4", library["calm.mp4"].path]
    lines = [json.dumps({"tool": FIRE, "input": {"media": str(path)}}) for path in paths]
    (tmp_path / "calls.jsonl").write_text("\n".join(["not JSON", lines[0].replace("fire.mp4", "\\u0000"), *lines]))
    results = map(json.loads, vto("tool", "--batch", tmp_path / "calls.jsonl").stdout.splitlines())
    assert [result["status"] for result in results] == ["failed", "failed", "found", "failed", "not_found"]
