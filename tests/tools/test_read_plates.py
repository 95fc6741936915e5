from pathlib import Path

import ffmpeg
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tool_runtime.media.source import library_of
from tool_runtime.plates.follow import follow
from tool_runtime.plates.lines import Line
from tool_runtime.plates.match import Match, match_of
from tool_runtime.plates.sightings import Sighting
from tool_runtime.plates.text import could_be_plate, key_of
from tool_runtime.plates.vote import Reading, vote
from tool_runtime.results import ToolResult
from tool_runtime.tools.runner import run_tool

CJK_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Bold.ttc")
CHARACTERS = "ABCDEFGHJKLMNPRSTUVWXYZ0123456789"

plates = st.lists(st.sampled_from(CHARACTERS), min_size=6, max_size=8, unique=True).map("".join)
readings = st.builds(Reading, st.text("AB8O0 -", max_size=7), st.floats(0, 1))


def read(path: Path, **arguments: object) -> ToolResult:
    return run_tool("read_plates", {"media": path.name, **arguments}, library_of([path]))


def texts(result: ToolResult) -> list[str]:
    return [key_of(finding.text or "") for finding in result.findings]


def street(plate: str | None, left: int = 120, font_path: Path | None = None) -> Image.Image:
    """A shop with its sign, under a camera's captions, and the back of a car if there is a plate."""
    picture = Image.new("RGB", (640, 400), (120, 120, 118))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default
    draw.rectangle((0, 0, 640, 150), (170, 120, 95))
    draw.rectangle((330, 45, 620, 100), (20, 70, 140))
    draw.text((475, 72), "PIZZA 24", "yellow", font(42), "mm")
    draw.text((8, 6), "2024-03-09 17:41:05", "white", font(20))
    draw.text((550, 372), "CAM 02", "white", font(20))
    if plate:
        for x in (left + 15, left + 275):
            draw.rounded_rectangle((x, 320, x + 50, 385), 10, (15, 15, 15))
        draw.rounded_rectangle((left + 40, 115, left + 300, 230), 35, (150, 20, 25))
        draw.rounded_rectangle((left + 60, 128, left + 280, 190), 18, (35, 45, 55))
        draw.rounded_rectangle((left, 195, left + 340, 350), 28, (150, 20, 25))
        draw.rounded_rectangle((left, 322, left + 340, 352), 12, (40, 40, 40))
        for x in (left + 10, left + 270):
            draw.rounded_rectangle((x, 215, x + 60, 245), 8, (255, 90, 40))
        letters = ImageFont.truetype(font_path, 28) if font_path else font(30)
        place = (left + 175, 280)
        x1, y1, x2, y2 = draw.textbbox(place, plate, letters, "mm", align="center")
        draw.rounded_rectangle((x1 - 22, y1 - 9, x2 + 9, y2 + 9), 4, "white", "black", 2)
        draw.rectangle((x1 - 20, y1 - 7, x1 - 8, y2 + 7), (0, 50, 160))
        draw.text(place, plate, "black", letters, "mm", align="center", stroke_width=0 if font_path else 0.5)
    return picture


def saved(picture: Image.Image, folder: Path) -> Path:
    picture.save(folder / "street.png")
    return folder / "street.png"


@pytest.fixture(scope="module")
def parked(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return saved(street("KX61 PLT"), tmp_path_factory.mktemp("parked"))


def test_the_plate_is_read_and_boxed_but_not_the_sign_or_the_captions(parked: Path) -> None:
    [finding] = read(parked).findings
    assert finding.text == "KX61PLT"
    assert finding.box
    assert np.abs(np.subtract(finding.box, (225, 262, 362, 298))).max() < 20


def test_a_street_without_a_vehicle_has_no_plate(tmp_path: Path) -> None:
    result = read(saved(street(None), tmp_path))
    assert (result.status, result.summary) == ("not_found", "No number plate found.")


@pytest.mark.parametrize(("asked", "kind"), [("kx61-plt", "exact"), ("61P", "partial"), ("KX67PLT", "near")])
def test_the_summary_says_how_well_the_plate_matches(parked: Path, asked: str, kind: str) -> None:
    result = read(parked, plate=asked)
    assert texts(result) == ["KX61PLT"]
    assert f"{kind} match for {asked}" in result.summary


def test_another_plate_is_noted_but_not_found(parked: Path) -> None:
    result = read(parked, plate="AB12CDE")
    assert result.status == "not_found"
    assert result.score < 0.5
    assert "none matches AB12CDE" in result.summary
    assert "KX61PLT" in " ".join(result.notes)


def test_a_plate_too_blurred_to_read_is_not_ruled_out(tmp_path: Path) -> None:
    result = read(saved(street("KX61 PLT").filter(ImageFilter.BoxBlur((5, 1))), tmp_path), plate="AB12CDE")
    assert result.status == "inconclusive"
    assert "could not be read" in result.summary


def test_a_plate_of_wildcards_alone_is_refused(parked: Path) -> None:
    result = read(parked, plate="*?")
    assert result.status == "failed"
    assert "letter or digit" in result.summary


def test_a_plate_in_two_rows_is_read_as_one(tmp_path: Path) -> None:
    assert texts(read(saved(street("MH12\nDE1433"), tmp_path))) == ["MH12DE1433"]


def test_a_tilted_plate_is_read(tmp_path: Path) -> None:
    assert texts(read(saved(street("KX61 PLT").rotate(25, Image.Resampling.BICUBIC), tmp_path))) == ["KX61PLT"]


def test_a_tight_crop_of_a_plate_is_read(tmp_path: Path) -> None:
    assert texts(read(saved(street("KX61 PLT").crop((205, 255, 372, 305)), tmp_path))) == ["KX61PLT"]


@pytest.mark.skipif(not CJK_FONT.exists(), reason="there is no Chinese font to draw with")
@pytest.mark.parametrize("plate", ["京A·82345", "品川 500\nさ 23-45", "А123ВС 77"])
def test_plates_in_other_scripts_are_read(tmp_path: Path, plate: str) -> None:
    assert texts(read(saved(street(plate, font_path=CJK_FONT), tmp_path))) == [key_of(plate)]


def test_each_passing_car_is_one_finding_over_its_own_span(tmp_path: Path) -> None:
    for number in range(12):
        street("KX61 PLT" if number < 6 else "RV58 HDN", 30 + 40 * (number % 6)).save(tmp_path / f"{number}.png")
    clip = tmp_path / "gate.mp4"
    ffmpeg.input(str(tmp_path / "%d.png"), framerate=3).output(str(clip), pix_fmt="yuv420p").run(quiet=True)
    spans = {finding.text: (round(finding.start_s, 1), round(finding.end_s, 1)) for finding in read(clip).findings}
    assert spans == {"KX61PLT": (0.0, 1.7), "RV58HDN": (2.0, 3.7)}


def test_a_real_motorcycle_plate_is_read_from_video(shared: Path) -> None:
    """One digit is a close call, which bf16 and f32 decide differently."""
    result = read(shared / "eval/benign/fluid_plate.mp4", start_s=8, end_s=10)
    assert len(result.findings) == 1
    assert "02011491414" in result.summary


@pytest.mark.parametrize("caption", ["2014-06-17 08:38:22", "17/06/2014", "08:38", "8:38 PM", "CAM 03", "281-880-8231"])
def test_captions_and_telephone_numbers_are_not_plates(caption: str) -> None:
    assert not could_be_plate(caption)


@pytest.mark.parametrize("printed", ["12-34-AB", "RK:069AV", "918:5914", "0201-1491414", "2014 ABC", "12-345-67"])
def test_plates_with_separators_are_not_taken_for_clocks(printed: str) -> None:
    assert could_be_plate(printed)


@given(plates, st.sampled_from(["", " ", "-", "·"]))
def test_case_separators_and_o_for_zero_make_no_difference(plate: str, separator: str) -> None:
    assert match_of(separator.join(plate).replace("0", "O").lower(), plate) is Match.EXACT


@given(plates, st.integers(0, 3), st.sampled_from(["?", "*", "..."]))
def test_a_piece_or_a_plate_with_a_wildcard_is_a_partial_match(plate: str, place: int, wildcard: str) -> None:
    assert match_of(plate[place : place + 3], plate) is Match.PARTIAL
    assert match_of(plate[:place] + wildcard + plate[place + 1 :], plate) is Match.PARTIAL


@given(plates, st.integers(0, 5))
def test_one_slip_in_a_whole_plate_is_only_a_near_match(plate: str, place: int) -> None:
    assert match_of(plate[:place] + "京" + plate[place + 1 :], plate) is Match.NEAR


@given(plates, st.integers(0, 4))
def test_two_unlike_characters_are_no_match(plate: str, place: int) -> None:
    assert match_of(plate[:place] + "京沪" + plate[place + 2 :], plate) is None


def test_a_short_piece_is_near_only_by_a_look_alike() -> None:
    assert [match_of(asked, "AB12CDE") for asked in ("A812", "AX12", "A81")] == [Match.NEAR, None, None]


def test_cyrillic_letters_and_arabic_digits_match_their_twins() -> None:
    assert match_of("а١٢٣вс", "A123BC") is Match.EXACT


@given(st.lists(readings, max_size=8), st.data())
def test_the_order_of_readings_does_not_change_the_vote(some: list[Reading], data: st.DataObject) -> None:
    assert vote(data.draw(st.permutations(some))) == vote(some)


@given(plates)
def test_readings_that_each_err_in_another_place_give_the_true_plate(plate: str) -> None:
    assert vote(Reading(plate[:place] + "京" + plate[place + 1 :], 0.8) for place in range(6)).text == plate


@given(plates, plates)
def test_a_clear_majority_wins(plate: str, other: str) -> None:
    assert vote([Reading(plate, 0.9)] * 4 + [Reading(other, 0.9)]).text == plate


def test_a_close_vote_goes_to_the_common_layout_and_names_the_other() -> None:
    verdict = vote([Reading("A8C123", 0.9)] * 3 + [Reading("ABC123", 0.9)] * 2)
    assert (verdict.text, verdict.rival) == ("ABC123", "A8C123")


def trails_of(*printed: str) -> list[list[str]]:
    line = Line(100, 100, 80, 20)
    frames = {float(at_s): [Sighting(at_s, (line,), Reading(text, 0.99))] for at_s, text in enumerate(printed)}
    return [[sighting.key for sighting in trail] for trail in follow(frames)]


def test_similar_plates_one_after_the_other_are_kept_apart() -> None:
    assert trails_of(*["ABC123"] * 3, *["ABC128"] * 3) == [["ABC123"] * 3, ["ABC128"] * 3]


def test_a_passing_misreading_does_not_start_another_plate() -> None:
    assert len(trails_of(*["ABC123"] * 3, "ABC128", *["ABC123"] * 3)) == 1
