import io
import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pymupdf
import pytest
from PIL import Image

from tests.webapp.evidence import AWKWARD, exported, finished_run, ready_file
from tests.webapp.people import Person, work
from tool_runtime.index.probe import probe_of
from tool_runtime.media.source import Media
from tool_runtime.results import Unexamined
from webapp.custody import log
from webapp.evidence.dossier import dossier_of
from webapp.evidence.models import exports_folder
from webapp.incidents.access import open_case
from webapp.incidents.models import Case, File

LONG = "Surveillance" * 18


@pytest.fixture
def file(case: Case, calm: bytes) -> File:
    file = ready_file(case, f"{LONG}監視.mp4", calm)
    finished_run(file)
    return file


def test_pdf_has_every_part_and_keeps_awkward_text_on_the_page(
    analyst: Person, case: Case, file: File, tmp_path: Path
) -> None:
    analyst.post(f"/cases/{case.pk}/title/", {"title": f"{AWKWARD} \U00020000"})
    with pymupdf.open(exported(analyst, case, tmp_path / "report.pdf", "pdf")) as pdf:
        assert all(word[2] < page.rect.width - 50 for page in pdf for word in page.get_text("words"))
        assert not any(char[1] == 0 for page in pdf for span in page.get_texttrace() for char in span["chars"])
        assert sum(len(page.get_images()) for page in pdf) >= 1
        shown = "".join(page.get_text() for page in pdf)
    text = "".join(c for c in unicodedata.normalize("NFKC", shown) if unicodedata.category(c) not in ("Cf", "Cc", "Zs"))
    parts = ("Summary", "Timeline", "Key frames", "too dark to judge", "a/b@1", "candidate", LONG, file.sha256)
    for part in (*parts, "<img src=x onerror=alert(1)>", '#panic("no") $x$', "監視カメラ", "[U+202E]", "[U+20000]"):
        assert part.replace(" ", "") in text
    assert set("كاميراמצלמה") <= set(text)


def test_pdf_of_an_empty_case_clears_nothing(analyst: Person, case: Case, tmp_path: Path) -> None:
    with pymupdf.open(exported(analyst, case, tmp_path / "report.pdf", "pdf")) as pdf:
        assert "says nothing of what was not asked" in " ".join(pdf[0].get_text().split())


def words_of(report: Path) -> str:
    with pymupdf.open(report) as pdf:
        return " ".join(word for page in pdf for word in page.get_text().split())


def test_pdf_lets_no_cancelled_or_clear_question_pass_for_an_all_clear(
    analyst: Person, case: Case, file: File, tmp_path: Path
) -> None:
    case.runs.update(not_examined=[])
    case.runs.get().steps.update(result={"findings": [], "examined": {file.name: [(0, 3)]}})
    for state, verdict in (("cancelled", ""), ("done", "clear")):
        case.runs.create(asked_by=analyst.user, question="Any fight?", state=state, verdict=verdict).files.add(file)
    text = words_of(exported(analyst, case, tmp_path / "report.pdf", "pdf"))
    assert "Some of the footage was not examined" in text and "did not finish: cancelled" in text
    assert "not an all-clear: the same footage has hazard finding" in text


def test_pdf_tells_of_a_live_alert_that_no_finding_bears_out(analyst: Person, case: Case, tmp_path: Path) -> None:
    case.alerts.create(source_name="Gate", kind="fire", labels=["smoke"], at=case.created_at, last_at=case.created_at)
    text = words_of(exported(analyst, case, tmp_path / "report.pdf", "pdf"))
    assert "Live alert at" in text and "Smoke: Gate" in text


def test_area_is_never_shown_to_the_end_by_default(analyst: Person, case: Case) -> None:
    box = {"file_id": str(ready_file(case, "yard.mp4", b"footage").pk), "box": [0, 0, 99, 99], "start_s": 0}
    asked = ({"kind": "show"}, {"kind": "show", "end_s": 1}, {"kind": "blur"})
    answers = [analyst.send(f"/cases/{case.pk}/redaction/boxes", **box, **more).status_code for more in asked]
    assert answers == [422, 201, 201]


def test_note_on_a_files_other_tracks_does_not_hide_that_no_one_looked_at_it(analyst: Person, case: Case) -> None:
    file = ready_file(case, "two.mkv", b"footage")
    tracks = Unexamined(media=file.name, start_s=0, end_s=3, what="the other video tracks", why="only one is read")
    case.files.update(unseen=[tracks.model_dump()])
    gaps = dossier_of(case, analyst.user).not_examined
    assert [(gap.what, gap.start_s, gap.end_s) for gap in gaps] == [(tracks.what, 0, 3), ("everything", 0, 3)]


@pytest.mark.parametrize("choices", [{}, {"sharp_background": True}])
def test_what_is_motionless_and_undetected_is_blurred_unless_an_analyst_chooses_otherwise(
    analyst: Person, case: Case, tmp_path: Path, choices: dict[str, bool]
) -> None:
    stripes = np.tile(np.array([0, 0, 255, 255], np.uint8), (360, 160))
    Image.fromarray(stripes).save(tmp_path / "still.png")
    still = ready_file(case, "still.png", (tmp_path / "still.png").read_bytes())
    case.files.update(probe=probe_of(still.media).model_dump())
    analyst.send(f"/cases/{case.pk}/redaction", whole_videos=True, **choices)
    with ZipFile(exported(analyst, case, tmp_path / "bundle.zip", "bundle", redacted=True)) as bundle:
        shown = np.array(Image.open(io.BytesIO(bundle.read("clips/001-still.jpg"))))
        text = words_of(Path(bundle.extract("report.pdf", tmp_path)))
    assert (np.ptp(shown) > 128) == ("a motionless person" in text) == bool(choices)


def test_bundle_is_verified_with_no_site_and_shows_nothing_of_other_cases(
    analyst: Person, outsider: Person, case: Case, file: File, calm: bytes, tmp_path: Path
) -> None:
    other = open_case(outsider.user, "Another matter")
    log.record_view(analyst.user, file)
    bundle, key = exported(analyst, case, tmp_path / "bundle.zip", "bundle"), tmp_path / "key.pem"
    key.write_bytes(analyst.get("/api/public-key").content)
    ZipFile(bundle).extractall(folder := tmp_path / "unpacked")
    vto = [sys.executable, "-c", "from webapp.cli import main; main()", "verify", str(bundle)]
    elsewhere = {**os.environ, "VTO_HOME": str(tmp_path / "home"), "DATABASE_URL": "", "REDIS_URL": ""}
    assert subprocess.run([*vto, "--key", str(key)], env=elsewhere).returncode == 0
    assert subprocess.run(vto, env=elsewhere).returncode == 2
    subprocess.run(["sha256sum", "--check", "--strict", "--quiet", "SHA256SUMS"], cwd=folder, check=True)

    [original], [clip], [trajectory] = (list((folder / n).iterdir()) for n in ("originals", "clips", "trajectories"))
    assert original.read_bytes() == calm
    assert probe_of(Media.from_path(clip)).frames == 30
    assert len(json.loads(trajectory.read_text())["steps"]) == 2
    custody = (folder / "custody.jsonl").read_text()
    assert [json.loads(line)["action"] for line in custody.splitlines()] == ["open case", "view", "export"]
    assert not any(word in custody for word in (str(other.pk), "outsider", "Another"))


def test_original_that_changed_on_the_disk_is_never_signed(analyst: Person, case: Case) -> None:
    ready_file(case, "yard.mp4", b"footage").path.write_bytes(b"Footage")
    analyst.send(f"/cases/{case.pk}/exports", kind="bundle")
    work("proxy")
    [export] = analyst.get(f"/api/cases/{case.pk}/exports").json()
    assert (export["state"], "no longer the file that was uploaded" in export["error"]) == ("failed", True)
    assert analyst.get(f"/api/cases/{case.pk}/exports/{export['id']}/download").status_code == 409
    assert not list(exports_folder(case.pk).iterdir())


def test_export_is_reached_only_through_its_own_case(analyst: Person, outsider: Person, case: Case) -> None:
    export = analyst.send(f"/cases/{case.pk}/exports", kind="pdf").json()["id"]
    own = open_case(outsider.user, "Mine")
    for ending in ("", "/download", "/clips/0"):
        assert outsider.get(f"/api/cases/{own.pk}/exports/{export}{ending}").status_code == 404


def test_misspelt_redaction_is_refused_and_not_taken_as_none(analyst: Person, case: Case) -> None:
    assert analyst.send(f"/cases/{case.pk}/exports", kind="bundle", redact=True).status_code == 422


def test_too_much_footage_to_blur_is_refused_at_once(analyst: Person, case: Case) -> None:
    ready_file(case, "day.mp4", b"footage", duration_s=7200)
    analyst.send(f"/cases/{case.pk}/redaction", whole_videos=True)
    refusal = analyst.send(f"/cases/{case.pk}/exports", kind="bundle", redacted=True)
    assert (refusal.status_code, "120 minutes" in refusal.json()["detail"]) == (422, True)
