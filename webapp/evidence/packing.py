"""Gather what a bundle holds, and sign it."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.template.loader import render_to_string

from tool_runtime.errors import InputError
from tool_runtime.footage import RELEASE
from webapp.custody import audit
from webapp.evidence.bundle import keys
from webapp.evidence.bundle.manifest import CUSTODY, Manifest
from webapp.evidence.bundle.write import Member, write_bundle
from webapp.evidence.dossier import Dossier, Question
from webapp.evidence.models import Export
from webapp.evidence.plan import Plan, original_name
from webapp.evidence.spreadsheet import findings_csv
from webapp.incidents import jobs
from webapp.incidents.models import File, Step
from webapp.storage import originals


def pack(
    export: Export, files: Mapping[UUID, File], folder: Path, target: Path, on_progress: Callable[[float], None]
) -> None:
    """`folder` holds the report, the clips and the key frames."""
    dossier, plan, key = Dossier.model_validate(export.dossier), Plan.model_validate(export.plan), keys.site_key()
    (folder / "findings.json").write_bytes(dossier.model_dump_json(indent=2).encode())
    (folder / "findings.csv").write_bytes(findings_csv(dossier.findings))
    (folder / "README.txt").write_bytes(render_to_string("evidence/bundle.txt", {"export": export}).encode())
    (folder / "trajectories").mkdir()
    for number, question in enumerate(dossier.questions, 1):
        (folder / "trajectories" / f"{number:03}-{question.id}.json").write_bytes(_trajectory(question))
    if export.redacted:
        (folder / "redaction.json").write_bytes(plan.model_dump_json(indent=2).encode())
    with (folder / CUSTODY).open("w", encoding="utf-8") as lines:
        for entry in audit.entries(export.case).iterator():
            print(entry.link.model_dump_json(), file=lines)
    manifest = Manifest(
        **dossier.model_dump(include={"case_id", "title", "exported_at", "exported_by"}),
        export_id=export.pk,
        site=settings.SITE_URL,
        release=RELEASE,
        key_sha256=keys.fingerprint(key.public_key()),
        redacted=export.redacted,
        custody_hash=entry.hash,
    )
    jobs.release_connection()
    members = [*_made(folder, plan), *(() if export.redacted else _originals(dossier, files))]
    total_bytes, done_bytes = sum(member.path.stat().st_size for member in members), 0
    if total_bytes > (free_bytes := shutil.disk_usage(folder).free):
        raise InputError(f"it needs {total_bytes / 10**9:,.1f} GB, and the server has {free_bytes / 10**9:,.1f} GB")

    def count(size_bytes: int) -> None:
        nonlocal done_bytes
        done_bytes += size_bytes
        on_progress(done_bytes / total_bytes)

    write_bundle(target, members, manifest, key, count)


def _trajectory(question: Question) -> bytes:
    steps = [step.record.model_dump(mode="json", exclude_none=True) for step in Step.objects.filter(run=question.id)]
    return json.dumps({**question.model_dump(mode="json"), "steps": steps}, ensure_ascii=False, indent=2).encode()


def _made(folder: Path, plan: Plan) -> Iterator[Member]:
    clips = {clip.name: clip for clip in plan.clips}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name = path.relative_to(folder).as_posix()
        yield Member(name, path, clips[name].file, clips[name].span) if name in clips else Member(name, path)


def _originals(dossier: Dossier, files: Mapping[UUID, File]) -> Iterator[Member]:
    """Each that arrived whole, even if it could not be read: another program may manage."""
    for number, exhibit in enumerate(dossier.files, 1):
        if exhibit.sha256 and exhibit.id in files:
            path = originals.fetch(files[exhibit.id])
            if not path.exists():
                raise InputError(f"{exhibit.name} is missing from the server's disk")
            yield Member(original_name(number, exhibit.name), path, exhibit.name, sha256=exhibit.sha256)
