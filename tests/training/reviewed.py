"""Reviewed trajectories, made up."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from analysis.records import Step
from tool_runtime.results import Finding, FirstLook, Probe, ToolResult
from tool_runtime.tools.registry import tools
from training.datasets.freezing import Entry, freeze
from training.datasets.lines import Split
from training.trajectories import Source, Trajectory

LENGTH_S = 600.0


def source(content: object, name: str = "yard.mp4") -> Source:
    probe = Probe(kind="video", duration_s=LENGTH_S, width=1280, height=720, frames=3000)
    return Source(sha256=hashlib.sha256(str(content).encode()).hexdigest(), look=FirstLook(media=name, probe=probe))


def step(tool: str, found: tuple[float, float] | None = None, **given: Any) -> Step:
    span = (given.get("start_s", 0), given.get("end_s", LENGTH_S))
    result = ToolResult(tool=tool, status="not_found", summary="Nothing found.", examined={"yard.mp4": [span]})
    if found:
        hazard = tools()[tool].hazard
        times = {"start_s": found[0], "end_s": found[1], "at_s": found[0]}
        finding = Finding(label=hazard or "thing", hazard=hazard, score=0.9, media="yard.mp4", **times)
        result = result.model_copy(update={"status": "found", "summary": "Found.", "findings": [finding]})
    return Step(thought="It was asked.", tool=tool, input={"media": "yard.mp4", **given}, result=result)


def trajectory(id: object, **fields: Any) -> Trajectory:
    """Unless told otherwise, a calm clip of its own in a case of its own."""
    usual = {
        "case": f"case {id}",
        "question": f"Is there a fire at gate {id}?",
        "sources": [source(id)],
        "steps": [step("detect_fire_smoke")],
        "answer": "Clear of fire.",
        "verdict": "clear",
    }
    return Trajectory(id=str(id), **usual | fields)


def fight(id: object, **fields: Any) -> Trajectory:
    leads = [step(tool, start_s=35, end_s=60) for tool in tools()["detect_violence"].leads]
    steps = [step("detect_violence", (40, 50)), *leads]
    usual = {"question": "Was there a fight?", "steps": steps, "answer": "A fight at 0:40.", "verdict": "incident"}
    return trajectory(id, **usual | fields)


def frozen(folder: Path, items: Iterable[Trajectory], after: Path | None = None, wish: Split | None = None) -> Path:
    freeze((Entry(item.model_dump_json(), wish) for item in items), folder, after)
    return folder
