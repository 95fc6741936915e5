"""Which pictures and clips an export holds, and what a redacted one leaves sharp."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from uuid import UUID

from django.utils.text import slugify
from pydantic import BaseModel

from tool_runtime.redaction.plan import Mark
from tool_runtime.results import Probe
from tool_runtime.spans import Span, merge
from webapp.casework.models import Sighting
from webapp.casework.subjects import sightings_of
from webapp.evidence.dossier import Contents, Dossier
from webapp.evidence.findings import CaseFinding
from webapp.evidence.models import DrawnBox, Redaction
from webapp.incidents.models import Case

MOST_KEY_FRAMES = 100
LEAD_S = 2.0
LONGEST_CLIP_S = 120.0


class Clip(BaseModel):
    file_id: UUID
    file: str
    span: Span
    name: str
    """Its path in a bundle."""
    key_frames: dict[UUID, float]
    """The moment of each finding that it shows."""
    marks: list[Mark] = []


class Plan(BaseModel):
    clips: list[Clip]
    subjects: list[str] = []
    shown_by_hand: bool = False
    sharp_background: bool = False

    @property
    def length_s(self) -> float:
        return sum(clip.span[1] - clip.span[0] for clip in self.clips)


def redaction_of(case: Case) -> Redaction:
    return Redaction.objects.filter(case=case).first() or Redaction(case=case)


def plain_plan(dossier: Dossier) -> Plan:
    return Plan(clips=list(_clips(dossier, whole_videos=False)))


def redacted_plan(case: Case, dossier: Dossier | Contents) -> Plan:
    """Only a confirmed sighting makes a subject sharp."""
    chosen = redaction_of(case)
    sightings = [
        each
        for each in sightings_of(case, case.subjects.filter(pk__in=chosen.subjects))
        if each.state == Sighting.State.CONFIRMED and each.box
    ]
    marks = [(s.file_id, Mark(kind="keep", box=s.box, start_s=s.at_s, end_s=s.at_s)) for s in sightings]
    drawn = [(box.file_id, Mark(**box.mark)) for box in DrawnBox.objects.filter(file__case=case)]
    clips = list(_clips(dossier, chosen.whole_videos))
    for clip in clips:
        clip.marks = [
            mark
            for file_id, mark in (*marks, *drawn)
            if file_id == clip.file_id and mark.start_s <= clip.span[1] and clip.span[0] <= mark.end_s
        ]
    subjects = list(dict.fromkeys(sighting.subject.name for sighting in sightings))
    by_hand = any(mark.kind != "blur" for _, mark in drawn)
    return Plan(clips=clips, subjects=subjects, shown_by_hand=by_hand, sharp_background=chosen.sharp_background)


def stem_of(number: int, name: str) -> str:
    """In ASCII, which every unzip and file system keeps as it is. The manifest has the true names."""
    return f"{number:03}-{slugify(PurePath(name).stem.replace('.', '-'))[:60]}".rstrip("-")


def original_name(number: int, name: str) -> str:
    suffix = PurePath(name).suffix
    return f"originals/{stem_of(number, name)}{suffix if re.fullmatch(r'.[A-Za-z0-9]{1,8}', suffix) else ''}"


def _clips(dossier: Dossier | Contents, whole_videos: bool) -> Iterator[Clip]:
    standing = [finding for finding in dossier.findings if finding.standing != "dismissed"]
    featured = sorted(standing, key=lambda f: (f.standing != "confirmed", not f.hazard))[:MOST_KEY_FRAMES]
    for number, file in enumerate(dossier.files, 1):
        if file.state != "ready" or file.probe is None:
            continue
        shown = {
            finding.id: min(finding.at_s, file.probe.duration_s) for finding in featured if finding.file_id == file.id
        }
        spans = merge(_around(finding, file.probe) for finding in featured if finding.id in shown)
        for span in [(0.0, file.probe.duration_s)] if whole_videos else spans:
            ending = f"_from-{span[0]:.3f}s.mp4" if file.probe.kind == "video" else ".jpg"
            yield Clip(
                file_id=file.id,
                file=file.name,
                span=span,
                name=f"clips/{stem_of(number, file.name)}{ending}",
                key_frames={key: at_s for key, at_s in shown.items() if span[0] <= at_s <= span[1]},
            )


def _around(finding: CaseFinding, probe: Probe) -> Span:
    """The whole of what matters, up to a limit. What is merely observed gets only its key frame's surroundings."""
    at_s = min(finding.at_s, probe.duration_s)
    start_s, end_s = at_s, at_s
    if finding.hazard or finding.standing == "confirmed":
        start_s = min(at_s, max(finding.start_s, min(at_s - LONGEST_CLIP_S / 2, finding.end_s - LONGEST_CLIP_S)))
        end_s = max(at_s, min(finding.end_s, start_s + LONGEST_CLIP_S))
    return round(max(0.0, start_s - LEAD_S), 3), min(probe.duration_s, round(end_s + LEAD_S, 3))
