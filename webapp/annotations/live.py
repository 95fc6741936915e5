"""The parts of the editor that change, rendered from Postgres. The first load and each refresh use them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse

from analysis.records import Verdict
from analysis.report import report
from tool_runtime.tools.registry import tools
from webapp import health
from webapp.annotations.desk import Desk
from webapp.annotations.diff import diff
from webapp.annotations.models import Item
from webapp.annotations.readiness import faults, obstacles
from webapp.annotations.sheet import Line
from webapp.incidents.models import File
from webapp.incidents.timeline import Lane, Scale, lanes_of

VERDICTS: tuple[Verdict, ...] = ("incident", "clear", "inconclusive", "answered")
REGIONS = ("files", "truth", "head", "lines", "leads", "diff", "foot")


def files_of(item: Item) -> dict[str, File]:
    files = {file.name: file for file in item.files.all()}
    for file in files.values():
        file.address = f"/review/files/{file.pk}"
    return files


def view(item: Item, path: int = 0, shown: str = "") -> dict[str, Any]:
    """`shown` names the file whose timeline is wanted."""
    desk, files = Desk(item), files_of(item)
    path = min(path, len(desk.sheet.paths) - 1)
    lines, events = desk.sheet.paths[path], desk.events
    leads = [] if item.drafting is not None else desk.leads(lines)
    faulty, changes = list(faults(desk)), diff(desk.draft or [], lines)
    context = {
        "item": item,
        "desk": desk,
        "files": files,
        "path": path,
        "editable": item.state == Item.State.OPEN,
        "rows": list(_rows(desk, lines, {fault.step: fault.what for fault in faulty if fault.path == path})),
        "changes": changes,
        "removed": [change.before.tool for change in changes if change.before and not change.after],
        "leads": leads,
        "answer": "" if desk.is_busy else report(desk.episode(lines), "").answer,
        "events": events,
        "verdicts": VERDICTS,
        "hazards": [tool.hazard for tool in tools().values() if tool.hazard],
        "scores": desk.sheet.scores.model_dump().items(),
        "disputes": item.run.feedback.exclude(reason="") if item.run else [],
        "obstacle": next(obstacles(desk), ""),
        "worker_down": desk.is_busy and health.process_states()["agent"] != "up",
    }
    regions = {name: render_to_string(f"annotations/editor/{name}.html", context) for name in REGIONS}
    file = files.get(shown) or next(iter(files.values()), None)
    lanes = _lanes(desk, lines, file) if file else []
    regions["timeline"] = render_to_string("incidents/parts/timeline.html", {"file": file, "lanes": lanes})
    return {
        "version": item.version,
        "state": item.state,
        "path": path,
        "paths": len(desk.sheet.paths),
        "drafting": item.drafting is not None,
        "steps": [line.model_dump(include={"thought", "tool", "input", "wrong"}) for line in lines],
        "open_leads": sum(len(leads if other is lines else desk.leads(other)) for other in desk.sheet.paths),
        "obstacle": context["obstacle"],
        "first_fault": faulty[0]._asdict() if faulty else None,
        "events": [event.model_dump() for event in events],
        "scores": desk.sheet.scores.model_dump(),
        "regions": regions,
    }


def _rows(desk: Desk, lines: Sequence[Line], faulty: Mapping[int, str]) -> Iterator[Mapping[str, object]]:
    """Each line, with its step in the form that the case page's templates take."""
    kinds = {change.number: change.kind for change in diff(desk.draft, lines)} if desk.draft is not None else {}
    for number, (line, step) in enumerate(zip(lines, desk.steps(lines), strict=True), start=1):
        shown = step.model_dump(mode="json", exclude_none=True)
        for place, picture in enumerate(shown["result"]["pictures"]):
            picture["address"] = reverse("review-picture", args=[desk.item.pk, line.observation, place])
        running = desk.is_running(line)
        fault = "" if running else faulty.get(number, "")
        yield {"line": line, "step": shown, "running": running, "fault": fault, "kind": kinds.get(number, "same")}


def _lanes(desk: Desk, lines: Sequence[Line], file: File) -> list[Lane]:
    scale = Scale(desk.looks[file.name].probe.duration_s)
    marks = [scale.bar("hazard", (e.start_s, e.end_s), e.hazard) for e in desk.events if e.media == file.name]
    truth = Lane("True events", ground=[scale.bar("examined", (0, scale.duration_s), "no event")], marks=marks)
    return [truth, *lanes_of(file, desk.steps([line for line in lines if not desk.is_running(line)]))]
