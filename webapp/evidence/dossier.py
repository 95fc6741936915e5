"""All that is said of a case at one moment. It is the JSON export, and the CSV and the PDF are made from it."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone
from pydantic import BaseModel

from tool_runtime.results import Probe, Unexamined
from tool_runtime.spans import Span, subtract
from webapp.accounts.models import User
from webapp.casework.clocks import recording_of
from webapp.evidence.findings import CaseFinding, findings_of
from webapp.incidents.models import Case, File, Run, Step

LEAST_GAP_S = 0.05
"""Anything shorter is rounding."""


class Exhibit(BaseModel):
    id: UUID
    name: str
    state: str
    cause: str
    sha256: str
    size_bytes: int
    uploaded_by: str
    uploaded_at: datetime
    probe: Probe | None
    camera: str
    start_time: datetime | None
    zone: str
    clock_source: str
    clock_correction_s: float


class Question(BaseModel):
    id: UUID
    question: str
    by_hand: bool
    asked_by: str
    asked_at: datetime
    state: str
    verdict: str | None
    answer: str
    error: str
    policy: str
    files: list[str]
    tools: list[str]
    models: list[tuple[str, str]]
    """Each role, and the model that filled it."""
    not_examined: list[Unexamined]


class LiveAlert(BaseModel):
    what: str
    at: datetime


class Dossier(BaseModel):
    case_id: UUID
    title: str
    status: str
    owner: str
    legal_hold: bool
    opened_at: datetime
    exported_at: datetime
    exported_by: str
    remarks: str = ""
    alerts: list[LiveAlert] = []
    files: list[Exhibit]
    questions: list[Question]
    findings: list[CaseFinding]
    not_examined: list[Unexamined]
    """What no question covers. Each question lists what it left out itself."""


class Contents(NamedTuple):
    """The part of a dossier that decides an export's clips. It is quick to get, since it reads no steps."""

    files: list[Exhibit]
    findings: list[CaseFinding]


class _StepFacts(NamedTuple):
    tool: str
    models: dict[str, str] | None
    examined: dict[str, list[Span]]


def contents_of(case: Case) -> Contents:
    return Contents(list(map(_exhibit, _files_of(case))), findings_of(case))


def dossier_of(case: Case, user: User, remarks: str = "") -> Dossier:
    runs = list(case.runs.select_related("asked_by").defer("findings").order_by("created_at"))
    files = _files_of(case)
    steps, about = defaultdict[UUID, list[_StepFacts]](list), defaultdict[UUID, list[File]](list)
    examined, by_key = defaultdict[str, list[Span]](list), {file.pk: file for file in files}
    facts = Step.objects.filter(run__in=runs).values_list("run", "tool", "result__models", "result__examined")
    for run_id, tool, models, covered in facts:
        steps[run_id].append(_StepFacts(tool, models, covered))
    asked_about = Run.files.through.objects.filter(run__in=runs, file__in=by_key).order_by("file__created_at")
    for run_id, file_id in asked_about.values_list("run", "file"):
        about[run_id].append(by_key[file_id])
    for step in (step for run in runs if run.state == Run.State.DONE for step in steps[run.pk]):
        for name, spans in step.examined.items():
            examined[name] += [(start_s, end_s) for start_s, end_s in spans]
    questions = [_question(run, steps[run.pk][: run.step_count], about[run.pk]) for run in runs]
    return Dossier(
        case_id=case.pk,
        title=case.title,
        status=case.status,
        owner=case.owner.username,
        legal_hold=hasattr(case, "hold"),
        opened_at=case.created_at,
        exported_at=timezone.now(),
        exported_by=user.username,
        remarks=remarks.strip(),
        alerts=[LiveAlert(what=str(alert), at=alert.at) for alert in case.alerts.order_by("at")],
        files=list(map(_exhibit, files)),
        questions=questions,
        findings=findings_of(case),
        not_examined=[gap for file in files for gap in _gaps(file, examined[file.name])],
    )


def _files_of(case: Case) -> list[File]:
    return list(case.files.select_related("recording").prefetch_related("uploaded_by").defer("hints"))


def _exhibit(file: File) -> Exhibit:
    recording = recording_of(file)
    return Exhibit(
        **{name: getattr(file, name) for name in ("id", "name", "state", "cause", "sha256", "size_bytes", "probe")},
        uploaded_by=file.uploaded_by.username,
        uploaded_at=file.received_at,
        camera=recording.camera,
        start_time=recording.clock.at(0) if recording.clock else None,
        zone=recording.zone,
        clock_source=recording.get_source_display(),
        clock_correction_s=recording.correction_s,
    )


def _question(run: Run, steps: list[_StepFacts], files: list[File]) -> Question:
    return Question(
        **{name: getattr(run, name) for name in ("id", "question", "by_hand", "state", "answer", "error", "policy")},
        asked_by=run.asked_by.username,
        asked_at=run.created_at,
        verdict=run.verdict or None,
        files=[file.name for file in files],
        tools=list(dict.fromkeys(step.tool for step in steps)),
        models=sorted({pair for step in steps for pair in (step.models or {}).items()}),
        not_examined=_left_open(run, files),
    )


def _left_open(run: Run, files: list[File]) -> list[Unexamined]:
    """A question that has no verdict, or names no cause for an inconclusive one, has settled none of its footage."""
    if run.state == Run.State.DONE and (run.not_examined or run.verdict != "inconclusive"):
        return [Unexamined(**gap) for gap in run.not_examined]
    why = "the question was not settled" if run.state == Run.State.DONE else f"the question did not finish: {run.state}"
    return [Unexamined(**gap) for gap in run.left_out] + [
        Unexamined(media=name, start_s=0, end_s=probe["duration_s"] if probe else 0, what="what was asked", why=why)
        for name, probe in ((file.name, file.probe) for file in files)
    ]


def _gaps(file: File, covered: list[Span]) -> list[Unexamined]:
    whole = (0.0, file.probe["duration_s"] if file.probe else 0.0)
    if file.state != File.State.READY:
        return [Unexamined(media=file.name, start_s=0, end_s=whole[1], why=file.cause or f"it is {file.state}")]
    unseen = [Unexamined(**gap) for gap in file.unseen]
    left = subtract(whole, [*covered, *((gap.start_s, gap.end_s) for gap in unseen if gap.what == "everything")])
    why = "no finished question looked at it"
    return unseen + [
        Unexamined(media=file.name, start_s=start_s, end_s=end_s, why=why)
        for start_s, end_s in left
        if (start_s, end_s) == whole or end_s - start_s >= LEAST_GAP_S
    ]
