import html
import io
import re
from typing import Any

import pytest
from PIL import Image

from tests.webapp.people import Person, work
from tool_runtime.results import Finding, PictureRef, ToolResult
from webapp.incidents.drawing.counts import count_curves
from webapp.incidents.drawing.shapes import skeleton
from webapp.incidents.models import Case, File, Run

MARKUP = "<img src=x>"


@pytest.fixture
def gate(analyst: Person, case: Case, calm: bytes) -> File:
    file = analyst.upload(case, "gate.mp4", calm)
    work("ingest")
    return file


def finding(**fields: Any) -> Finding:
    usual = {"label": "person", "score": 0.9, "media": "gate.mp4", "start_s": 0, "end_s": 2, "at_s": 1}
    return Finding.model_validate(usual | fields)


def page_with(analyst: Person, case: Case, given: dict[str, str] | None = None, **result: Any) -> str:
    run = Run.objects.create(case=case, asked_by=analyst.user, state="cancelled", step_count=1)
    stored = ToolResult(tool="any", status="found", summary="Seen.", **result).model_dump(exclude_none=True)
    run.steps.create(number=1, thought="", tool="any", input=given or {}, result=stored)
    return analyst.get(run.get_absolute_url()).content.decode()


def test_skeleton_joins_only_the_joints_that_were_seen() -> None:
    keypoints = [(0.0, 0.0, 0.1)] * 17
    keypoints[5], keypoints[7] = (10, 20, 0.9), (15, 40.5, 0.8)
    assert skeleton(finding(keypoints=keypoints)) == {"bones": "M10 20L15 40.5", "joints": "M10 20h0M15 40.5h0"}


def test_count_curve_gives_back_the_counts_that_the_tool_made(analyst: Person, case: Case, gate: File) -> None:
    run = analyst.call(case, "count_crowd", media="gate.mp4")
    work("agent")
    result = run.steps.get().record.result
    (curve,) = count_curves(result)
    assert curve.peak.count == result.findings[0].count
    assert min(point.count for point in curve.points) >= 3
    assert f"peak of <strong>{curve.peak.count}</strong>" in analyst.get(run.get_absolute_url()).content.decode()


def test_count_curve_keeps_a_brief_peak_and_breaks_where_nothing_was_examined() -> None:
    shares = [(float(second), 1.0 if second == 501 else round(7 / 41, 3)) for second in range(3600)]
    result = ToolResult(tool="count_crowd", status="found", summary="", findings=[finding(count=41)])
    result.timeline, result.examined = {"gate.mp4": shares}, {"gate.mp4": [(0, 1000), (2000, 3600)]}
    (curve,) = count_curves(result)
    assert ({point.count for point in curve.points}, curve.peak.at_s, curve.line.count("M")) == ({7, 41}, 501, 2)


def test_candidates_stand_beside_the_query_and_only_findings_are_possible_matches(
    analyst: Person, case: Case, gate: File
) -> None:
    match, other = finding(box=(0, 0, 100, 300)), finding(box=(300, 50, 400, 350), score=0.2)
    page = page_with(analyst, case, {"query": "gate.mp4"}, findings=[match], candidates=[match, other])
    assert re.findall("Looked for|Possible match|Not matched", page) == ["Looked for", "Possible match", "Not matched"]
    crops = [analyst.get(html.unescape(address)).content for address in re.findall(r'"(/files/\S+/crop\S+)"', page)]
    assert [Image.open(io.BytesIO(crop)).size for crop in crops] == [(2 * 112, 2 * 312), (2 * 124, 2 * 322)]


def test_crop_outside_the_picture_or_without_a_box_is_refused(analyst: Person, gate: File) -> None:
    statuses = [analyst.get(f"/files/{gate.pk}/crop?at=0&box={box}").status_code for box in ("900,0,950,9", "1,2")]
    assert statuses == [404, 400]


def test_only_an_enhanced_picture_is_marked(analyst: Person, case: Case, gate: File) -> None:
    plain = PictureRef(media="gate.mp4", times_s=[1], caption="The gate")
    brightened = plain.model_copy(update={"enhancements": ["brighten"]})
    assert "Not the original" not in page_with(analyst, case, pictures=[plain])
    assert "Not the original" in page_with(analyst, case, pictures=[brightened])


def test_text_read_from_footage_reasons_and_notes_are_shown_as_text(analyst: Person, case: Case, gate: File) -> None:
    for result in (
        {"findings": [finding(text=MARKUP, box=(0, 0, 90, 30))]},
        {"findings": [finding(reason=MARKUP)]},
        {"notes": [MARKUP]},
    ):
        page = page_with(analyst, case, **result)
        assert ("&lt;img src=x&gt;" in page, MARKUP in page) == (True, False), result
