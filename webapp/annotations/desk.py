"""An item laid out for work: its sheet, its observations, and what follows from them. No model is needed."""

from collections.abc import Sequence
from functools import cached_property

from pydantic import TypeAdapter

from analysis.episode import Episode
from analysis.next_call import next_call
from analysis.records import Decision, Run, Step, Verdict
from analysis.request import Looks, Request
from analysis.verdict import findings_of, verdict_of
from tool_runtime.results import ToolResult
from tool_runtime.tools.registry import tools
from training.trajectories import Event, Source
from webapp.annotations.models import Item
from webapp.annotations.sheet import Line, Paraphrase, Sheet

REQUEST = TypeAdapter(Request)
MOST_LEADS = 9
"""One for each digit key."""


def awaited(tool: str) -> ToolResult:
    """Stands in for an observation that is still to come. It clears nothing, but a later call may build on it."""
    return ToolResult(tool=tool, status="found", summary="The tool is still running.")


def open_calls(episode: Episode) -> list[Decision]:
    """The calls that the playbook still owes, most pressing first. None builds on another, so any can be chosen."""
    calls: list[Decision] = []
    while len(calls) < MOST_LEADS and (call := next_call(episode)) and not episode.objection(call):
        calls.append(call)
        episode = episode.after(call, ToolResult(tool=call.tool, status="not_found", summary=""))
    return calls


class Desk:
    def __init__(self, item: Item) -> None:
        self.item = item
        self.question = item.read_as or item.question
        self.sheet = Sheet.model_validate(item.sheet)
        self.draft = None if item.draft is None else [Line.model_validate(line) for line in item.draft]
        self.sources = [Source.model_validate(source) for source in item.sources]
        self.looks: Looks = {source.look.media: source.look for source in self.sources}

    @property
    def lines(self) -> list[Line]:
        return [line for path in self.sheet.paths for line in path]

    @cached_property
    def results(self) -> dict[int, ToolResult]:
        named = [line.observation for line in (*self.lines, *(self.draft or ()))]
        stored = self.item.observations.filter(pk__in=named).values_list("pk", "result")
        return {key: ToolResult.model_validate(result) for key, result in stored if result}

    @cached_property
    def earlier(self) -> list[Run]:
        return [Run.model_validate(run) for run in self.item.earlier]

    def is_running(self, line: Line) -> bool:
        return line.observation not in self.results

    @property
    def is_busy(self) -> bool:
        return self.item.request is None or self.item.drafting is not None or any(map(self.is_running, self.lines))

    def steps(self, lines: Sequence[Line]) -> list[Step]:
        return [
            Step(thought=line.thought, tool=line.tool, input=line.input, result=result)
            for line in lines
            for result in [self.results.get(line.observation) or awaited(line.tool)]
        ]

    def episode(self, lines: Sequence[Line]) -> Episode:
        request = REQUEST.validate_python(self.item.request or {})
        return Episode(self.question, request, self.looks, tools(), tuple(self.earlier), tuple(self.steps(lines)))

    def leads(self, lines: Sequence[Line]) -> list[Decision]:
        """A result that was flagged as wrong still opens its leads, since the policy cannot know better."""
        return open_calls(self.episode(lines))

    def line_for(self, call: Decision, before: Sequence[Line], result: ToolResult | None = None) -> Line:
        """Without a result, a worker is to run it."""
        observation = self.item.observations.create(
            tool=call.tool,
            input=call.input,
            earlier=[line.observation for line in before],
            result=result and result.model_dump(mode="json", exclude_none=True),
        )
        if result:
            self.results[observation.pk] = result
        return Line(**call.model_dump(), observation=observation.pk)

    @property
    def events(self) -> list[Event]:
        if self.sheet.events is not None:
            return self.sheet.events
        if self.sheet.verdict not in (None, "incident"):
            return []
        trusted = self.episode([line for line in self.sheet.paths[0] if not line.wrong])
        return [Event.model_validate(found, from_attributes=True) for found in findings_of(trusted) if found.hazard]

    @property
    def tools_verdict(self) -> Verdict:
        return verdict_of(self.episode(self.sheet.paths[0]))

    @property
    def verdict(self) -> Verdict | None:
        """None where the annotator doubts the tools, and has not yet said what is true."""
        if self.sheet.verdict or self.events:
            return self.sheet.verdict or "incident"
        doubted = self.tools_verdict == "incident" or any(line.wrong for line in self.sheet.paths[0])
        return None if doubted else self.tools_verdict

    @property
    def paraphrases(self) -> list[Paraphrase]:
        """The suggested ones first, and each in a place that approving it does not change."""
        own = {paraphrase.text: paraphrase for paraphrase in self.sheet.paraphrases}
        return list(({text: Paraphrase(text=text, approved=False) for text in self.item.suggestions} | own).values())

    def store(self) -> None:
        self.item.sheet = self.sheet.model_dump(mode="json", exclude_defaults=True)

    def keep_as_draft(self) -> None:
        self.item.draft = [line.model_dump(mode="json", exclude_defaults=True) for line in self.sheet.paths[0]]
