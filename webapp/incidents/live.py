"""The parts of a case's page that change, rendered from Postgres. The first load and the socket both use them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from uuid import UUID

from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from webapp import health
from webapp.casework.models import Recording
from webapp.evidence.findings import findings_of_run
from webapp.evidence.models import Review
from webapp.incidents.jobs import hold_ups
from webapp.incidents.models import File, Run, Step
from webapp.incidents.timeline import footage_lane, tool_lanes
from webapp.incidents.versions import once, version_of, versions_of

MOST_RUNS_LISTED = 100


@dataclass(frozen=True)
class View:
    """One run and one file of a case, as HTML. All the pages that show the same share one."""

    run_id: UUID | None
    file_id: UUID | None
    regions: dict[str, str]
    steps: list[str]
    _updates: dict[object, str] = field(default_factory=dict)

    def update(self, regions: tuple[str, ...], after: int) -> str:
        """The message for a page that lacks these regions, and has that many steps."""
        key = regions, min(after, len(self.steps))
        if key not in self._updates:
            update = {
                "run": self.run_id,
                "file": self.file_id,
                "regions": {name: self.regions[name] for name in regions},
                "steps": [{"number": n, "html": html} for n, html in enumerate(self.steps[after:], after + 1)],
            }
            self._updates[key] = json.dumps(update, default=str)
        return self._updates[key]


class Scene:
    """A case as it is at this moment. Only rows that no earlier scene has rendered are read in full."""

    def __init__(self, case_id: UUID) -> None:
        self._runs = Run.objects.filter(case=case_id)
        self._reviews = Review.objects.filter(case=case_id, own__isnull=True)
        files = File.objects.filter(case=case_id).select_related("recording").defer("hints")
        versioned = list(files.annotate(version=version_of(File), clock_version=version_of(Recording)))
        self._files: dict[str, File] = {file.name: file for file in versioned}
        self._versions = {file.pk: (file.pk, file.version, file.clock_version) for file in versioned}
        listed = self._runs.only("case", "question", "call", "state", "verdict", "created_at", "follows")
        self._listed = list(listed[:MOST_RUNS_LISTED])
        self._hold_ups = hold_ups(case_id)
        self._process_states = cache(health.process_states)
        self._of_run = cache(self._read_run)

    def view(self, run_id: UUID | None, file_id: UUID | None) -> View:
        run, tools, steps, regions = self._of_run(run_id)
        shown = next((file for file in self._files.values() if file.pk == file_id and file.is_viewable), None)
        timeline = _joined(self._lanes(shown, run, tools)) if shown else ""
        return View(run_id, file_id, {**regions, "timeline": timeline}, steps)

    def _read_run(self, run_id: UUID | None) -> tuple[Run | None, list[str], list[str], dict[str, str]]:
        """The run, the tool and the HTML of each of its steps, and the regions that go with it."""
        reports = [f"{of}{name}" for of in ("", "follows__") for name in ("findings", "not_examined")]
        runs = self._runs.select_related("asked_by", "follows").defer(*reports).annotate(version=version_of(Run))
        run = runs.filter(pk=run_id).first() if run_id else None
        tools = list(run.steps.filter(number__lte=run.step_count).values_list("tool", flat=True)) if run else []
        regions = {
            "notice": _render("notice", down=self._needed_and_down(run), hold_ups=self._hold_ups),
            "files": _joined(map(self._file_row, self._files.values())) or _render("files"),
            "runs": _joined(_run_row(each, each == run) for each in self._listed) or _render("runs"),
            "question": _render("question", run=run, has_files=bool(self._files)),
            "outcome": self._outcome(run, run.version) if run else "",
        }
        return run, tools, self._steps(run) if run else [], regions

    def _file_row(self, file: File) -> str:
        return once(("file", self._versions[file.pk]), partial(_render, "files", files=[file]))

    def _steps(self, run: Run) -> list[str]:
        """A step never changes, and neither do the files that it names."""
        loaded: dict[int, Step] = {}

        def render(number: int) -> str:
            if number not in loaded:
                loaded.update((step.number, step) for step in run.steps.filter(number__gte=number))
            return _render("step", step=loaded[number], number=number, files=self._files)

        return [once(("step", run.pk, n), partial(render, n)) for n in range(1, run.step_count + 1)]

    def _lanes(self, file: File, run: Run | None, tools: list[str]) -> Iterator[str]:
        def render(of: Run, tool: str) -> str:
            steps = (step.record for step in of.steps.filter(tool=tool, number__lte=len(tools)))
            return _render("timeline", file=file, lanes=tool_lanes(file, steps))

        version = self._versions[file.pk]
        yield once(("lane", version), lambda: _render("timeline", file=file, lanes=[footage_lane(file)]))
        if run:
            for tool in dict.fromkeys(tools):
                yield once(("lane", version, run.pk, tool, tools.count(tool)), partial(render, run, tool))

    def _outcome(self, run: Run, version: str) -> str:
        if run.state in (Run.State.QUEUED, Run.State.RUNNING):
            return _render("outcome", run=run)
        key = ("outcome", run.pk, version, hash(tuple(self._versions.values())), versions_of(self._reviews))
        return once(key, partial(self._report, run))

    def _report(self, run: Run) -> str:
        files, covered = self._files, set(run.files.values_list("name", flat=True))
        mentioned = covered | {gap["media"] for gap in run.left_out}
        reviewed = zip(run.reported_findings(), findings_of_run(run), strict=True)
        findings = [{**reported, "reviewed": finding} for reported, finding in reviewed]
        return _render(
            "outcome",
            run=run,
            files=files,
            findings=sorted(findings, key=lambda finding: not finding.get("hazard")),
            awaited=[file for name, file in files.items() if name in covered and file.state in File.PENDING_STATES],
            not_asked_about=[name for name in files if name not in mentioned],
        )

    def _needed_and_down(self, run: Run | None) -> list[str]:
        needed = {
            "ingest": any(file.state == File.State.INDEXING for file in self._files.values()),
            "agent": run is not None and run.is_open,
        }
        return [worker for worker, is_needed in needed.items() if is_needed and self._process_states()[worker] != "up"]


def _run_row(run: Run, is_current: bool) -> str:
    key = ("run", run.pk, run.outcome, run.follows_id, is_current)
    return once(key, partial(_render, "runs", runs=[run], current=run if is_current else None))


def _render(part: str, **context: object) -> str:
    return render_to_string(f"incidents/parts/{part}.html", context)


def _joined(parts: Iterable[str]) -> str:
    return mark_safe("".join(parts))
