"""How often a policy takes one of a question's valid paths. The footage is taken to be calm; no vision model runs."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, JsonValue, ValidationError

from analysis.agent import play
from analysis.episode import Episode, Tools
from analysis.limits import check_question
from analysis.policies.base import Policy
from analysis.questions.understand import understand
from analysis.records import Step
from analysis.wording import quoted
from tool_runtime.errors import InputError
from tool_runtime.tools.registry import tools as installed_tools
from training.policy_eval_calm import calm_look, calm_result

NAVIGATION = frozenset({"browse", "find_segment", "find_frame", "zoom", "enhance", "detect_objects", "describe"})
METRICS = ("decision", "tool", "input", "whole")


class Call(BaseModel):
    tool: str
    input: dict[str, JsonValue] = {}


class Question(BaseModel):
    kind: str = "other"
    question: str
    media: Annotated[list[str], Field(min_length=1)]
    paths: Annotated[list[list[Call]], Field(min_length=1)]
    duration_s: float = Field(default=600.0, gt=0)
    """How long its videos are taken to be."""


class Outcome(BaseModel):
    kind: str
    question: str
    calls: list[Call]
    decision: bool
    tool: bool
    input: bool
    whole: bool
    lacks: list[str] = []
    """Tools that every path needs and that are not installed."""


class Scores(BaseModel):
    """Shares of the questions, from 0 to 1."""

    questions: int
    decision: float
    tool: float
    input: float
    whole: float
    whole_interval: tuple[float, float]
    """Wilson's 95% interval."""


class PolicyReport(BaseModel):
    policy: str
    by_kind: dict[str, Scores]
    misses: list[Outcome]

    def text(self) -> str:
        lines = [f"Policy: {self.policy}", f"{'kind':<8}{'n':>5}" + "".join(f"{name.title():>10}" for name in METRICS)]
        for kind, scores in self.by_kind.items():
            shares = "".join(f"{getattr(scores, name):>10.1%}" for name in METRICS)
            low, high = scores.whole_interval
            lines.append(f"{kind:<8}{scores.questions:>5}{shares}  ({low:.1%} to {high:.1%})")
        for miss in self.misses:
            made = "; ".join(f"{call.tool} {quoted(call.input)}" for call in miss.calls) or "no call"
            cause = f"not installed: {', '.join(miss.lacks)}" if miss.lacks else made
            lines.append(f"Missed {quoted(miss.question)}: {cause}")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text()


def evaluate_policy(questions: Path, policy: Policy, tools: Tools | None = None) -> PolicyReport:
    offered = installed_tools() if tools is None else tools
    outcomes = [_outcome(question, policy, offered) for question in read_questions(questions)]
    kinds = dict.fromkeys(outcome.kind for outcome in outcomes)
    by_kind = {kind: _scores([outcome for outcome in outcomes if outcome.kind == kind]) for kind in kinds}
    misses = [outcome for outcome in outcomes if not outcome.whole]
    return PolicyReport(policy=policy.name, by_kind=by_kind | {"all": _scores(outcomes)}, misses=misses)


def read_questions(path: Path) -> list[Question]:
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened: {error.strerror}") from error
    questions = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                questions.append(Question.model_validate_json(line))
                check_question(questions[-1].question)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                ": ".join([f"{path}, line {number}", *map(str, fault["loc"][:1]), fault["msg"]])
            ) from error
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    if not questions:
        raise InputError(f"{path}: it holds no questions")
    return questions


def _outcome(question: Question, policy: Policy, tools: Tools) -> Outcome:
    looks = {name: calm_look(name, question.duration_s) for name in question.media}
    episode = Episode(question.question, understand(question.question, looks), looks, tools)
    events = play(episode, policy, lambda decision, _: calm_result(decision, looks, tools))
    calls = [Call(tool=event.tool, input=event.input) for event in events if isinstance(event, Step)]
    decision, tool, given = max((judge(calls, path) for path in question.paths), key=sum)
    lacks = min(([call.tool for call in path if call.tool not in tools] for path in question.paths), key=len)
    return Outcome(
        kind=question.kind,
        question=question.question,
        calls=calls,
        decision=decision,
        tool=tool,
        input=given,
        whole=decision and tool and given,
        lacks=lacks,
    )


def judge(calls: Sequence[Call], path: Sequence[Call]) -> tuple[bool, bool, bool]:
    """Decision, Tool and Input against one path.

    Navigation is free unless the path lists it. So are further checks of the same media after an open question.
    """
    listed = {call.tool for call in path}
    made = [call for call in calls if call.tool in listed or call.tool not in NAVIGATION]
    opened = {name for call in path if call.tool == "detect_anomaly" for name in _media(call)}
    kept: list[Call] = []
    for call in made:
        is_next = len(kept) < len(path) and call.tool == path[len(kept)].tool
        if is_next or not (_media(call) and _media(call) <= opened):
            kept.append(call)
    decision = bool(made) == bool(path)
    tool = [call.tool for call in kept] == [call.tool for call in path]
    return decision, tool, len(kept) == len(path) and all(map(_has_inputs, kept, path))


def _has_inputs(call: Call, wanted: Call) -> bool:
    given = {"start_s": 0} | call.input
    return all(
        _media(call) == _media(wanted) if key == "media" else given.get(key) == value
        for key, value in wanted.input.items()
    )


def _media(call: Call) -> set[str]:
    media = call.input.get("media", [])
    return set(map(str, media)) if isinstance(media, list) else {str(media)}


def _scores(outcomes: list[Outcome]) -> Scores:
    count = len(outcomes)
    shares = {name: sum(getattr(outcome, name) for outcome in outcomes) / count for name in METRICS}
    whole, z = shares["whole"], 1.96
    centre, reach = whole + z**2 / (2 * count), z * math.sqrt(whole * (1 - whole) / count + z**2 / (4 * count**2))
    scale = 1 + z**2 / count
    return Scores(questions=count, whole_interval=((centre - reach) / scale, (centre + reach) / scale), **shares)
