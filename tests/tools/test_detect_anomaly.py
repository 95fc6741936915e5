import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from tests.footage import fire_clip, people_clip, people_frame
from tool_runtime.anomaly.aids import brightened, busiest_region, is_dark
from tool_runtime.anomaly.clips import Clip, Judgement
from tool_runtime.anomaly.memory import Case, usual_margins
from tool_runtime.anomaly.plan import rules_asked_for
from tool_runtime.anomaly.rules import Rule, load_rules, reset_rules, save_rules, shipped_rules, site_rules_path
from tool_runtime.index.look import first_look
from tool_runtime.media.source import Media, library_of
from tool_runtime.results import Finding, ToolResult
from tool_runtime.tools.runner import run_tool

UCF_CRIME = {
    *("abuse", "arrest", "arson", "assault", "burglary", "explosion", "fighting", "road accident"),
    *("robbery", "shooting", "shoplifting", "stealing", "vandalism"),
}
BUS = "people walking past a blue electric bus"


def detect(path: Path, *earlier: ToolResult, **arguments: object) -> ToolResult:
    return run_tool("detect_anomaly", {"media": path.name, **arguments}, library_of([path]), earlier)


def plan_of(result: ToolResult) -> str:
    return next(note for note in result.notes if note.startswith("Plan"))


@pytest.fixture(scope="module")
def calm(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return people_clip(tmp_path_factory.mktemp("calm") / "street.mp4", 2)


@pytest.fixture(autouse=True)
def _shipped_rules_afterwards() -> Iterator[None]:
    yield
    reset_rules()


def test_the_shipped_rules_cover_the_thirteen_kinds_of_ucf_crime() -> None:
    assert {rule.kind for rule in shipped_rules()} >= UCF_CRIME


def test_a_calm_street_is_clear_and_raises_no_hint(calm: Path) -> None:
    assert detect(calm).status == "not_found"
    assert "anomaly" not in [hint.hazard for hint in first_look(Media.from_path(calm)).hints]


def test_a_finding_has_a_reason(tmp_path: Path) -> None:
    (finding,) = detect(fire_clip(tmp_path / "bus.mp4", 2, fire_from_s=0)).findings
    assert (finding.label, finding.hazard) == ("fire", "anomaly")
    signs = [sign for rule in shipped_rules() if rule.kind == "fire" for sign in rule.signs]
    assert any(f"resembles {sign}" in (finding.reason or "") for sign in signs)


def test_the_place_from_an_earlier_step_shapes_the_plan(calm: Path) -> None:
    save_rules([rule for rule in shipped_rules() if rule.kind in ("shoplifting", "fighting", "road accident")])
    shop = Finding(label="shop", score=0.9, media=calm.name, start_s=0, end_s=2, at_s=0)
    scene = ToolResult(tool="recognize_scene", status="found", summary="", findings=[shop])
    assert "shoplifting" not in plan_of(detect(calm))
    for told in (detect(calm, scene, scene="step 1"), detect(calm, scene="supermarket")):
        assert "shoplifting" in plan_of(told)
        assert "road accident" in plan_of(told), "a wrong place must not hide what the picture shows"


def test_a_question_can_name_a_new_kind(calm: Path) -> None:
    assert [finding.label for finding in detect(calm, text=BUS).findings] == [BUS]
    assert detect(calm, text="anyone climbing the fence?").status == "not_found"


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("a collision", ["road accident"]),
        ("Anyone shoplifting?", ["shoplifting"]),
        ("anyone climbing the fence?", ["a person climbing the fence"]),
        ("an accident with a forklift", ["road accident", "an accident with a forklift"]),
        (" ? ", []),
    ],
)
def test_a_text_selects_known_rules_or_makes_one(text: str, kinds: list[str]) -> None:
    assert [rule.kind for rule in rules_asked_for(text, shipped_rules())] == kinds


def test_a_site_rule_takes_effect_on_footage_that_was_already_judged(calm: Path) -> None:
    assert not detect(calm).findings
    save_rules([*load_rules(), Rule(kind="bus in the yard", signs=(BUS,))])
    assert [finding.label for finding in detect(calm).findings] == ["bus in the yard"]


def test_footage_is_not_cleared_when_every_rule_is_off(calm: Path) -> None:
    save_rules([rule.model_copy(update={"enabled": False}) for rule in load_rules()])
    assert detect(calm).status == "inconclusive"


def test_a_broken_rules_file_fails_the_tool_but_not_the_first_look(calm: Path) -> None:
    site_rules_path().write_text('[{"kind": "loitering"}]')
    result = detect(calm)
    assert result.status == "failed"
    assert site_rules_path().name in result.summary
    assert first_look(Media.from_path(calm)).probe.frames


def test_the_zoom_goes_to_what_moves() -> None:
    before, after = people_frame(), people_frame()
    after[250:300, 500:560] = 255
    assert busiest_region(before, before) is None
    assert (region := busiest_region(after, before))
    assert 0.5 < region[0] < 500 / 640 < 560 / 640 < region[2]


def test_a_dark_picture_is_brightened() -> None:
    night = people_frame() // 6
    assert is_dark(night)
    assert not is_dark(brightened(night))


def test_a_recalled_case_does_not_clear_a_clip_that_looks_much_worse() -> None:
    clip = Clip(np.zeros(1), np.ones((1, 1), np.float32), np.ones(1, bool))

    def judged(score: float) -> Judgement:
        return Judgement(clip, "insufficient", score, "robbery", "", (0.0,))

    cleared = Case(judged(0.6), judged(0.4))
    assert cleared.applied_to(judged(0.6)).verdict == "normal"
    assert cleared.applied_to(judged(0.85)).verdict == "abnormal"


def test_only_a_long_video_explains_a_margin_by_its_everyday_view_and_never_a_large_one() -> None:
    margins = np.tile(np.array([0.3, 5.0, -4.0], np.float32), (100, 1))
    assert not usual_margins(margins, duration_s=60).any()
    everyday, lasting_incident, absent = margins[0] - usual_margins(margins, duration_s=3600)
    assert everyday < 0 < lasting_incident
    assert absent == -4


def test_a_crash_is_confirmed_by_reflection(shared: Path) -> None:
    result = detect(shared / "eval/accident/argus_choque39.mp4")
    assert [(finding.label, finding.box is not None) for finding in result.findings] == [("road accident", True)]
    assert any(note.startswith("Reflection") and "zoomed" in note for note in result.notes)


@dataclass
class VisionServer:
    """Speaks the chat protocol, and gives these replies in turn."""

    replies: list[str] = field(default_factory=list)
    requests: list[dict[str, Any]] = field(default_factory=list)

    def will_judge(self, verdict: str, score: float) -> None:
        self.replies.append(
            json.dumps({"reason": "A bag is snatched.", "kind": "x", "verdict": verdict, "score": score})
        )

    def pictures_sent(self) -> list[int]:
        contents = (request["messages"][0]["content"] for request in self.requests)
        return [sum(part["type"] == "image_url" for part in content) for content in contents]


@pytest.fixture
def server(monkeypatch: pytest.MonkeyPatch, request: pytest.FixtureRequest) -> Iterator[VisionServer]:
    state = VisionServer()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            state.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200 if state.replies else 503)
            self.end_headers()
            if state.replies:
                self.wfile.write(json.dumps({"choices": [{"message": {"content": state.replies.pop(0)}}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        monkeypatch.setenv("VTO_VISION_URL", f"http://127.0.0.1:{http.server_port}/v1")
        monkeypatch.setenv("VTO_VISION_MODEL", request.node.name)
        yield state
        http.shutdown()


def test_a_served_model_that_is_unsure_is_asked_again_with_closer_views(calm: Path, server: VisionServer) -> None:
    server.will_judge("insufficient", 0.4)
    server.will_judge("abnormal", 0.9)
    (finding,) = detect(calm).findings
    assert (finding.score, finding.reason) == (0.9, "A bag is snatched.")
    first, second = server.pictures_sent()
    assert second == first + 2


def test_a_served_model_that_stays_unsure_does_not_clear_the_footage(calm: Path, server: VisionServer) -> None:
    for _ in range(4):
        server.will_judge("insufficient", 0.1)
    assert detect(calm).status == "inconclusive"


def test_an_unreadable_reply_leaves_the_embedders_judgement_and_says_so(calm: Path, server: VisionServer) -> None:
    server.replies += ["I see a bus."] * 4
    result = detect(calm, text=BUS)
    assert result.status == "found"
    assert any("could not be read" in note for note in result.notes)


def test_a_failing_server_fails_the_tool(calm: Path, server: VisionServer) -> None:
    result = detect(calm)
    assert result.status == "failed"
    assert "503" in result.summary
