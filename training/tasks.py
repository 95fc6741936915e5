"""A question together with the world that answers its calls, and with what a right episode does there."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from analysis.agent import Observe
from analysis.episode import Episode
from analysis.records import Step, Verdict
from tool_runtime.spans import Span


@dataclass(frozen=True)
class Wanted:
    """One call of a valid path."""

    tool: str
    input: Mapping[str, JsonValue]
    """The arguments that must be given as they are here."""
    covers: Span | None = None
    """For a hint or a lead, which may be followed in any order and over any span that holds this one."""


@dataclass(frozen=True)
class Task:
    id: str
    kind: str
    """`none`, `single`, `chain` or `cascade`."""
    episode: Episode
    """Before the first step. Its request is the true one, so a policy that reads requests must not be given it."""
    observe: Observe
    paths: tuple[tuple[Wanted, ...], ...]
    verdict: Verdict
    """What really is in the footage."""
    demonstration: tuple[Step, ...] = ()
    """One valid path, played out, for SFT."""
    answer: str = ""
    """The demonstration's last turn."""


@dataclass(frozen=True)
class CallGrade:
    tool: bool
    """The path still wanted a call of this tool."""
    input: bool
    """And with these arguments. Each wanted call is credited once."""
    error: bool
    """It was malformed, repeated or invalid. A tool that fails on a sound call is not the policy's error."""


@dataclass(frozen=True)
class Grade:
    """An episode against the valid path that suits it best."""

    calls: tuple[CallGrade, ...]
    wanted: int
    """How many calls that path has."""
    decision: bool
    tool: bool
    input: bool
    complete: bool
    """Every required check was made."""
    finished: bool
    """The policy gave a final answer, and was not cut off."""
    stopped_early: bool
    """It finished while a hint or lead that it had seen was open."""
    verdict: bool

    @property
    def whole(self) -> bool:
        return self.decision and self.tool and self.input

    @property
    def right(self) -> bool:
        return self.complete and self.finished and self.verdict
