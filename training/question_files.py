"""A file of questions with their valid paths, as tasks. The footage is taken to be calm."""

import mimetypes
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from analysis.episode import Episode
from analysis.limits import check_question
from analysis.records import Verdict
from analysis.request import HAZARD_TOOLS, Check, Request
from tool_runtime.errors import InputError
from tool_runtime.results import FirstLook
from tool_runtime.tools.registry import tools
from tool_runtime.validation import first_fault
from training.policy_eval import Call
from training.sandbox.cases import blank_look
from training.sandbox.world import World
from training.tasks import Task, Wanted


class Question(BaseModel):
    kind: str = "other"
    question: str
    media: Annotated[list[str], Field(min_length=1)]
    paths: Annotated[list[list[Call]], Field(min_length=1)]
    duration_s: float = Field(default=600.0, gt=0, le=10**7)
    """How long its videos are taken to be."""
    verdict: Verdict | None = None
    """Without one it is `clear` where the first path checks a hazard, and else `answered`."""


def tasks_in(path: Path) -> list[Task]:
    return [_task(f"{path.name}:{number}", question) for number, question in _read(path).items()]


def _read(path: Path) -> dict[int, Question]:
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened: {error.strerror}") from error
    questions = {}
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                questions[number] = Question.model_validate_json(line)
                check_question(questions[number].question)
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {first_fault(error)}") from error
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    if not questions:
        raise InputError(f"{path}: it holds no questions")
    return questions


def calm_look(name: str, duration_s: float) -> FirstLook:
    """A picture or a video, by its name."""
    return blank_look(name, 0 if (mimetypes.guess_type(name)[0] or "").startswith("image/") else duration_s)


def _task(name: str, question: Question) -> Task:
    looks = {file: calm_look(file, question.duration_s) for file in question.media}
    checks = tuple(check for call in question.paths[0] for check in _checks(call) if check.media in looks)
    verdict = question.verdict or (
        "clear" if {check.tool for check in checks} & {*HAZARD_TOOLS.values()} else "answered"
    )
    paths = tuple(tuple(Wanted(call.tool, call.input) for call in path) for path in question.paths)
    return Task(
        name, question.kind, Episode(question.question, Request(checks), looks, tools()), World(looks), paths, verdict
    )


def _checks(call: Call) -> list[Check]:
    start_s, end_s, media = call.input.get("start_s", 0), call.input.get("end_s"), call.input.get("media")
    span = (start_s, end_s) if isinstance(start_s, int | float) and isinstance(end_s, int | float) else None
    sought: dict[str, str] = {key: str(call.input[key]) for key in ("text", "plate", "query") if key in call.input}
    return [Check(call.tool, str(file), span, sought) for file in (media if isinstance(media, list) else [media])]
