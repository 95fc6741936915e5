"""Edits of steps and paths. None of them takes an observation: a new call goes to a worker."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from analysis.limits import MAX_STEPS
from analysis.records import Decision
from analysis.turns import MAX_THOUGHT_CHARS
from analysis.wording import listing, place
from tool_runtime.errors import InputError
from webapp.annotations import links
from webapp.annotations.desk import Desk
from webapp.annotations.edits.base import Edit, PathEdit, StepEdit
from webapp.annotations.sheet import Line, Text
from webapp.incidents.by_hand.request import checked

MOST_PATHS = 5
Thought = Annotated[Text, Field(max_length=MAX_THOUGHT_CHARS)]


class Call(Edit):
    tool: Text
    input: dict[str, Any]
    thought: Thought = Field("", description="Left empty, it only says what is checked")

    def decision(self, desk: Desk, others: Sequence[Line]) -> Decision:
        arguments = checked(self.tool, self.input)
        if unknown := [name for name in arguments.media_names + arguments.query_names if name not in desk.looks]:
            raise InputError(f"this item has no file named {unknown[0]!r}")
        given = arguments.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        given = {name: int(v) if isinstance(v, float) and v.is_integer() else v for name, v in given.items()}
        if any((line.tool, line.input) == (self.tool, given) for line in others):
            raise InputError("another step already makes this call")
        span = None if arguments.end_s is None else (arguments.start_s or 0.0, arguments.end_s)
        plain = f"I check {place(listing(arguments.media_names, 3), span)} for {desk.episode([]).subject(self.tool)}."
        return Decision(thought=self.thought or plain, tool=self.tool, input=given)


def _own_line(desk: Desk, call: Decision, before: Sequence[Line]) -> Line:
    line = desk.line_for(call, before)
    if ahead := [number for number in links.taken_from(line).values() if not 1 <= number <= len(before)]:
        raise InputError(f"step {ahead[0]} does not come before this one, so its result cannot be used")
    line.accepted = True
    return line


def _insert(desk: Desk, lines: list[Line], after: int, call: Decision) -> None:
    if len(lines) >= MAX_STEPS:
        raise InputError(f"a path holds {MAX_STEPS} steps at most")
    before = list(lines)
    lines.insert(after, _own_line(desk, call, lines[:after]))
    links.renumber(before, lines)


def _run_again(desk: Desk, lines: Sequence[Line], number: int) -> None:
    line = lines[number - 1]
    links.mark_stale(links.dependents(lines, desk.episode(lines), number))
    fresh = desk.line_for(Decision.model_validate(line, from_attributes=True), lines[: number - 1])
    line.observation, line.stale = fresh.observation, False


class Accept(StepEdit):
    """A stale step runs again, since what it took from an earlier one may have changed."""

    op: Literal["accept"]

    def apply(self, desk: Desk) -> None:
        if self.line(desk).stale:
            _run_again(desk, self.lines(desk), self.step)
        self.line(desk).accepted = True


class Rerun(StepEdit):
    op: Literal["rerun"]

    def apply(self, desk: Desk) -> None:
        line, lines = self.line(desk), self.lines_to_rearrange(desk)
        _run_again(desk, lines, self.step)
        line.wrong = False


class Reword(StepEdit):
    op: Literal["reword"]
    thought: Thought

    def apply(self, desk: Desk) -> None:
        self.line(desk).thought = self.thought


class Flag(StepEdit):
    op: Literal["flag"]
    wrong: bool = True

    def apply(self, desk: Desk) -> None:
        if desk.is_running(self.line(desk)):
            raise InputError(f"step {self.step} has no result yet")
        observation = self.line(desk).observation
        for line in desk.lines:
            line.wrong = self.wrong if line.observation == observation else line.wrong


class Change(StepEdit, Call):
    op: Literal["change"]

    def apply(self, desk: Desk) -> None:
        line, lines = self.line(desk), self.lines_to_rearrange(desk)
        call = self.decision(desk, [other for other in lines if other is not line])
        if (call.tool, call.input) == (line.tool, line.input):
            line.thought = call.thought
            return
        links.mark_stale(links.dependents(lines, desk.episode(lines), self.step))
        lines[self.step - 1] = _own_line(desk, call, lines[: self.step - 1])


class Insert(PathEdit, Call):
    op: Literal["insert"]
    after: int | None = Field(None, ge=0, description="A step's number, or 0 for the start. Without it, the end")

    def apply(self, desk: Desk) -> None:
        lines = self.lines_to_rearrange(desk)
        after = len(lines) if self.after is None else min(self.after, len(lines))
        _insert(desk, lines, after, self.decision(desk, lines))


class Follow(PathEdit):
    op: Literal["follow"]
    lead: int = Field(1, ge=1, description="Its place among the path's `leads`, from 1")

    def apply(self, desk: Desk) -> None:
        lines = self.lines_to_rearrange(desk)
        if self.lead > len(leads := desk.leads(lines)):
            raise InputError(f"there is no lead {self.lead}")
        _insert(desk, lines, len(lines), leads[self.lead - 1])


class FollowAll(PathEdit):
    op: Literal["follow_all"]

    def apply(self, desk: Desk) -> None:
        lines = self.lines_to_rearrange(desk)
        while len(lines) < MAX_STEPS and (leads := desk.leads(lines)):
            _insert(desk, lines, len(lines), leads[0])


class Delete(StepEdit):
    op: Literal["delete"]

    def apply(self, desk: Desk) -> None:
        self.line(desk)
        before = list(lines := self.lines_to_rearrange(desk))
        links.mark_stale(links.dependents(lines, desk.episode(lines), self.step))
        del lines[self.step - 1]
        links.renumber(before, lines)


class Move(StepEdit):
    op: Literal["move"]
    to: int = Field(ge=1, description="Its new number")

    def apply(self, desk: Desk) -> None:
        line = self.line(desk)
        before = list(lines := self.lines_to_rearrange(desk))
        episode = desk.episode(before)
        del lines[self.step - 1]
        lines.insert(self.to - 1, line)
        places = {id(each): place for place, each in enumerate(lines)}
        for number, source in enumerate(before, start=1):
            built_on_it = links.dependents(before, episode, number)
            links.mark_stale(later for later in built_on_it if places[id(later)] < places[id(source)])
        links.renumber(before, lines)


class Continue(PathEdit):
    """The steps after `after` make way for the policy's."""

    op: Literal["continue"]
    after: int = Field(ge=0)

    def apply(self, desk: Desk) -> None:
        lines = self.lines_to_rearrange(desk)
        del lines[self.after :]
        if stale := [number for number, line in enumerate(lines, start=1) if line.stale]:
            raise InputError(f"step {stale[0]} is stale: accept it, or continue from the step before it")
        desk.item.drafting = self.path


class Stop(Edit):
    """Stop the policy, and keep what it has drafted."""

    op: Literal["stop"]

    def apply(self, desk: Desk) -> None:
        desk.item.drafting = None


class Branch(PathEdit):
    """Another valid path, which starts as a copy of this one."""

    op: Literal["branch"]

    def apply(self, desk: Desk) -> None:
        if len(desk.sheet.paths) >= MOST_PATHS:
            raise InputError(f"an item holds {MOST_PATHS} paths at most")
        desk.sheet.paths.append([line.model_copy(deep=True) for line in self.lines_to_rearrange(desk)])


class DropPath(PathEdit):
    op: Literal["drop_path"]

    def apply(self, desk: Desk) -> None:
        self.lines_to_rearrange(desk)
        if not self.path:
            raise InputError("the main path cannot be dropped")
        del desk.sheet.paths[self.path]
