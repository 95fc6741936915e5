"""A case with footage and a finished run, laid down without any model."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from tests import footage
from tests.webapp.people import Person, work
from tool_runtime.results import Finding, Probe, ToolResult, Unexamined
from webapp.incidents.models import Case, File, Run

AWKWARD = '=HYPERLINK("x") <img src=x onerror=alert(1)> #panic("no") $x$ 監視カメラ كاميرا מצלמה \u202e'


def ready_file(case: Case, name: str, content: bytes, duration_s: float = 3) -> File:
    probe = Probe(kind="video", duration_s=duration_s, width=footage.WIDTH, height=footage.HEIGHT, frames=30)
    sizes = {"size_bytes": len(content), "received_bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    file = case.files.create(uploaded_by=case.owner, name=name, state="ready", probe=probe.model_dump(), **sizes)
    file.path.parent.mkdir(parents=True, exist_ok=True)
    file.path.write_bytes(content)
    return file


def finished_run(file: File) -> Run:
    """It found a fire and a likeness, and left a stretch out."""
    place = {"media": file.name, "start_s": 1, "end_s": 2, "at_s": 1.5, "box": (200, 20, 400, 300)}
    found = {
        "detect_fire_smoke": Finding(label="fire", score=0.9, hazard="fire", **place),
        "match_person": Finding(label="possible match (person)", score=0.7, **place),
    }
    run = Run.objects.create(
        case=file.case,
        asked_by=file.case.owner,
        question="Is there a fire?",
        state="done",
        policy="playbook",
        verdict="incident",
        answer=f"Fire found in {file.name} 0:01 to 0:02.",
        step_count=len(found),
        findings=[finding.model_dump(exclude_none=True) for finding in found.values()],
        not_examined=[Unexamined(media=file.name, start_s=2.5, end_s=3, why="too dark to judge").model_dump()],
    )
    run.files.add(file)
    for number, (tool, finding) in enumerate(found.items(), 1):
        result = ToolResult(tool=tool, status="found", summary="", findings=[finding], models={"embedder": "a/b@1"})
        result.examined = {file.name: [(0, 2.5)]}
        run.steps.create(number=number, thought="", tool=tool, input={}, result=result.model_dump(exclude_none=True))
    return run


def change(person: Person, method: str, path: str, **body: object) -> Any:
    return getattr(person, method)(f"/api{path}", body, content_type="application/json")


def exported(person: Person, case: Case, target: Path, kind: str, **more: object) -> Path:
    made = person.send(f"/cases/{case.pk}/exports", kind=kind, **more)
    assert made.status_code == 201, made.content
    work("ingest", "proxy")
    address = f"/api/cases/{case.pk}/exports/{made.json()['id']}"
    assert person.get(address).json()["error"] == ""
    target.write_bytes(asyncio.run(_joined(person.get(f"{address}/download").streaming_content)))
    return target


async def _joined(blocks: AsyncIterator[bytes]) -> bytes:
    return b"".join([block async for block in blocks])
