import subprocess
from pathlib import Path

from tests.webapp.people import Person, work
from webapp.incidents.models import Case, File
from webapp.incidents.timeline import COLUMNS, Scale, lanes_of


def test_brief_peak_in_long_footage_survives_thinning() -> None:
    scores = [(float(second), 1.0 if second == 18_001 else 0.0) for second in range(36_000)]
    assert f"L{COLUMNS // 2} 0L" in Scale(36_000).curve(scores, [(0, 36_000)])


def test_curve_is_not_drawn_across_what_was_not_examined() -> None:
    assert Scale(100).curve([(0, 0.5), (100, 0.5)], [(0, 10), (90, 100)]).count("M") == 2


def test_dark_footage_shows_as_unseen_and_never_as_examined(analyst: Person, case: Case, tmp_path: Path) -> None:
    source = "-f lavfi -i color=black:size=160x120:rate=5:duration=6"
    subprocess.run(["ffmpeg", "-v", "error", *source.split(), tmp_path / "dark.mp4"], check=True)
    analyst.upload(case, "dark.mp4", (tmp_path / "dark.mp4").read_bytes())
    run = analyst.ask(case)
    work()
    run.refresh_from_db()
    lanes = lanes_of(File.objects.get(), run.step_records())
    assert run.verdict == "inconclusive"
    assert [(bar.kind, bar.width) for bar in lanes[0].marks if bar.kind != "hint"] == [("unseen", "100.000%")]
    assert all(bar.kind != "examined" for lane in lanes for bar in lane.ground)


def test_finding_shows_only_on_its_own_files_timeline(analyst: Person, case: Case, calm: bytes, fire: bytes) -> None:
    analyst.upload(case, "calm.mp4", calm)
    analyst.upload(case, "fire.mp4", fire)
    run = analyst.ask(case)
    work()
    run.refresh_from_db()
    statuses = [{lane.name: lane.status for lane in lanes_of(file, run.step_records())} for file in case.files.all()]
    assert [status["detect_fire_smoke"] for status in statuses] == ["not_found", "hazard"]
