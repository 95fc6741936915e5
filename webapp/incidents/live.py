"""The parts of a case's page that change, rendered from Postgres. The first load and the socket both use them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypedDict
from uuid import UUID

from django.template.loader import render_to_string

from webapp import health
from webapp.evidence.findings import findings_of_run
from webapp.incidents.models import File, Run
from webapp.incidents.timeline import lanes_of

MOST_RUNS_LISTED = 100


class RenderedStep(TypedDict):
    number: int
    html: str


class Update(TypedDict):
    run: str | None
    file: str | None
    regions: dict[str, str]
    steps: list[RenderedStep]


@dataclass
class Watch:
    """One page's view of a case. It remembers what the page has, and gives only what is new."""

    case_id: UUID
    run_id: UUID | None = None
    file_id: UUID | None = None
    after: int = 0
    """The number of the last step that the page has."""
    _seen: dict[str, object] = field(default_factory=dict)

    def update(self) -> Update:
        case_runs = Run.objects.filter(case=self.case_id)
        run = case_runs.select_related("asked_by", "follows").filter(pk=self.run_id).first() if self.run_id else None
        files = list(File.objects.filter(case=self.case_id).select_related("recording"))
        shown = next((file for file in files if file.pk == self.file_id), None)
        by_name = {file.name: file for file in files}
        listed = list(
            case_runs.only("case", "question", "call", "state", "verdict", "created_at", "follows")[:MOST_RUNS_LISTED]
        )
        rendered = {
            "notice": _render("notice", down=_needed_and_down(files, run)),
            "files": _render("files", files=files),
            "runs": _render("runs", runs=listed, current=run),
            "question": _render("question", run=run, has_files=bool(files)),
            "outcome": _render("outcome", **_outcome(run, by_name)) if run else "",
        }
        regions = {name: html for name, html in rendered.items() if self._is_new(name, html)}
        indexed = shown and (shown.pk, shown.state, shown.parts_done, shown.is_viewable)
        if self._is_new("timeline", (indexed, run and (run.pk, run.state, run.step_count))):
            lanes = lanes_of(shown, run.step_records() if run else []) if shown and shown.is_viewable else []
            regions["timeline"] = _render("timeline", file=shown, lanes=lanes)
        return {
            "run": str(self.run_id) if self.run_id else None,
            "file": str(self.file_id) if self.file_id else None,
            "regions": regions,
            "steps": self._new_steps(run, by_name) if run else [],
        }

    def _is_new(self, name: str, version: object) -> bool:
        is_new = self._seen.get(name) != version
        self._seen[name] = version
        return is_new

    def _new_steps(self, run: Run, files: Mapping[str, File]) -> list[RenderedStep]:
        steps = run.steps.filter(number__gt=self.after, number__lte=run.step_count)
        self.after = max(self.after, run.step_count)
        return [{"number": s.number, "html": _render("step", step=s, number=s.number, files=files)} for s in steps]


def _render(part: str, **context: object) -> str:
    return render_to_string(f"incidents/parts/{part}.html", context)


def _outcome(run: Run, files: Mapping[str, File]) -> dict[str, object]:
    covered = set(run.files.values_list("name", flat=True))
    mentioned = covered | {gap["media"] for gap in run.left_out}
    reviewed = zip(run.reported_findings(), findings_of_run(run), strict=True)
    findings = [{**reported, "reviewed": finding} for reported, finding in reviewed]
    return {
        "run": run,
        "files": files,
        "findings": sorted(findings, key=lambda finding: not finding.get("hazard")),
        "awaited": [file for name, file in files.items() if name in covered and file.state in File.PENDING_STATES],
        "not_asked_about": [name for name in files if name not in mentioned],
    }


def _needed_and_down(files: list[File], run: Run | None) -> list[str]:
    needed = {
        "ingest": any(file.state == File.State.INDEXING for file in files),
        "agent": run is not None and run.is_open,
    }
    states = health.process_states() if any(needed.values()) else {}
    return [worker for worker, is_needed in needed.items() if is_needed and states[worker] != "up"]
