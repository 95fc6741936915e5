"""One item as a line of JSON. A version is stored as it is exported."""

from typing import Literal, get_args

from pydantic import BaseModel

from analysis.episode import Episode
from analysis.prompts import messages
from analysis.records import Verdict
from analysis.request import Request
from analysis.turns import render_answer
from tool_runtime.tools.registry import tools
from training.trajectories import Trajectory

FORMAT = 1
ITEM = "item:"
"""Goes before an item's id among the gate's questions, so that it cannot pass for a sandbox task's."""
Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


class Line(BaseModel):
    """Every line has the same columns with the same types, since Arrow takes a file's schema from its first lines."""

    format: int = FORMAT
    id: str
    split: Split
    kind: str
    verdict: Verdict
    wording_in_training: bool
    messages: list[dict[str, str]]
    trajectory: str
    """JSON in a string: tools' arguments and results have no one schema."""


def line_of(trajectory: Trajectory, split: Split, wording_in_training: bool) -> Line:
    return Line(
        id=trajectory.id,
        split=split,
        kind=kind_of(trajectory),
        verdict=trajectory.verdict,
        wording_in_training=wording_in_training,
        messages=_chat(trajectory),
        trajectory=trajectory.model_dump_json(exclude_none=True),
    )


def episode_of(trajectory: Trajectory) -> Episode:
    """Played to its last step, with no request."""
    looks = {source.look.media: source.look for source in trajectory.sources}
    return Episode(trajectory.question, Request(), looks, tools(), tuple(trajectory.earlier), tuple(trajectory.steps))


def kind_of(trajectory: Trajectory) -> str:
    leads: set[str] = set()
    for step in trajectory.steps:
        if step.tool in leads:
            return "cascade"
        if step.result.findings and step.tool in tools():
            leads.update(tools()[step.tool].leads)
    return ("none", "single", "chain")[min(len(trajectory.steps), 2)]


def answer_to_teach(trajectory: Trajectory) -> str:
    """Empty where the tools saw wrongly: the answer then either repeats their mistake, or has no ground in them."""
    found = any(finding.hazard for step in trajectory.steps for finding in step.result.findings)
    return "" if trajectory.wrong_results or found != (trajectory.verdict == "incident") else trajectory.answer


def _chat(trajectory: Trajectory) -> list[dict[str, str]]:
    chat = [{"role": turn["role"], "content": turn["content"]} for turn in messages(episode_of(trajectory))]
    if answer := answer_to_teach(trajectory):
        return [*chat, {"role": "assistant", "content": render_answer(answer)}]
    return chat[:-1] if trajectory.steps else chat
