"""The agent with the real navigation tools."""

import base64
import json
from pathlib import Path

import pytest

from analysis.agent import investigate
from analysis.policies.load import load_policy
from analysis.records import Decision, Run
from analysis.turns import render_answer, render_call
from tests.analysis.test_served import Endpoint, endpoint
from tests.footage import people_clip
from tool_runtime.media.pictures import render
from tool_runtime.media.source import library_of

__all__ = ["endpoint"]


def test_a_question_about_a_moment_ends_on_a_cited_frame(tmp_path: Path) -> None:
    library = library_of([people_clip(tmp_path / "street.mp4", 1)])
    *_, run = investigate("When does the bus arrive?", library, load_policy("playbook"))
    assert isinstance(run, Run)
    assert [step.tool for step in run.steps] == ["find_segment", "find_frame"]
    assert run.steps[-1].result.pictures
    assert "already in view" in run.answer


@pytest.mark.parametrize("opted_in", [True, False])
def test_a_served_policy_gets_pictures_only_where_the_site_opts_in(
    tmp_path: Path, endpoint: Endpoint, monkeypatch: pytest.MonkeyPatch, opted_in: bool
) -> None:
    monkeypatch.setenv("VTO_POLICY_MODEL", "seer")
    monkeypatch.setenv("VTO_POLICY_PICTURES", "1" if opted_in else "")
    library = library_of([people_clip(tmp_path / "street.mp4", 1)])
    zoom = Decision(thought="Closer.", tool="zoom", input={"media": "street.mp4", "box": [0, 0, 200, 200]})
    endpoint.will_say(render_call(zoom), render_answer("Done."))
    *_, run = investigate("Zoom in", library, load_policy(endpoint.url))
    assert isinstance(run, Run)
    picture = base64.b64encode(render(library["street.mp4"], run.steps[0].result.pictures[0])).decode()
    assert (picture in json.dumps(endpoint.requests[1]["messages"][-1])) == opted_in
