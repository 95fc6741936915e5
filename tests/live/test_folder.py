import os
import shutil
import threading
from pathlib import Path

import pytest
from PIL import Image

from tests.footage import fire_frame, people_clip, people_frame
from tests.streams import eventually
from tool_runtime.live import folder as folders
from tool_runtime.live.folder import STILL_S, UNREADABLE_STILL_S, Folder
from tool_runtime.live.orders import Areas, Hours, Wants
from tool_runtime.live.reports import Judged, Seen
from tool_runtime.live.sentry import Sentry
from tool_runtime.live.watch import Post


class Watched:
    """A folder's watch, on a clock that the test moves."""

    def __init__(self, scratch: Path, hours: Hours | None = None) -> None:
        self.root = scratch / "in"
        self.root.mkdir(exist_ok=True)
        self._told: list[Seen | Judged] = []
        post = Post(lambda: Sentry(Wants(("fire",)), Areas()), hours, scratch / "ring", self._told.append)
        self.watch = Folder(self.root, post, set(), set())
        self._now = 0.0

    def after(self, seconds: float) -> list[Judged]:
        self._told.clear()
        self.watch.take_next(self._now)
        self._now += seconds
        while self.watch.take_next(self._now):
            pass
        return [judged for judged in self._told if isinstance(judged, Judged)]


@pytest.fixture
def folder(tmp_path: Path) -> Watched:
    return Watched(tmp_path)


def test_file_is_taken_once_and_only_when_it_is_still_and_closed(folder: Watched) -> None:
    path = folder.root / "gate.jpg"
    with path.open("wb") as file:
        Image.fromarray(fire_frame()).save(file, "JPEG")
        file.flush()
        assert folder.after(STILL_S - 1) == []
        assert folder.after(STILL_S) == []
    (judged,) = folder.after(1)
    assert [seen.sighting.kind for seen in judged.seen] == ["fire"]
    assert folder.after(STILL_S) == []
    path.rename(folder.root / "renamed.jpg")
    assert [(again.seen, again.note) for again in folder.after(STILL_S)] == [([], "the same footage was taken before")]


def test_paused_copy_is_waited_for_and_a_broken_file_is_reported(folder: Watched, tmp_path: Path) -> None:
    whole = people_clip(tmp_path / "whole.mp4", 1).read_bytes()
    for name, size in (("paused.mp4", 2000), ("broken.mp4", 3000)):
        (folder.root / name).write_bytes(whole[:size])
    assert folder.after(STILL_S) == []
    (folder.root / "paused.mp4").write_bytes(whole)
    faults = {judged.path.name: judged.fault[:20] for judged in folder.after(UNREADABLE_STILL_S)}
    assert faults == {"paused.mp4": "", "broken.mp4": "the MP4 has no index"}


def test_file_that_is_cut_short_or_black_is_not_passed_as_calm(folder: Watched, tmp_path: Path) -> None:
    whole = people_clip(tmp_path / "whole.mkv", 4).read_bytes()
    (folder.root / "short.mkv").write_bytes(whole[: len(whole) * 3 // 4])
    Image.new("RGB", (64, 64)).save(folder.root / "black.png")
    faults = {judged.path.stem: judged.fault for judged in folder.after(STILL_S)}
    assert "cut short" in faults["short"]
    assert "black" in faults["black"]


def test_links_and_unfinished_downloads_are_left_alone(folder: Watched, tmp_path: Path) -> None:
    Image.fromarray(people_frame()).save(outside := tmp_path / "outside.jpg")
    (folder.root / "link.jpg").symlink_to(outside)
    (folder.root / "up").symlink_to(tmp_path)
    (folder.root / "day").mkdir()
    for name in ("a.jpg.part", ".a.jpg", "day/a.jpg"):
        shutil.copy(outside, folder.root / name)
    assert [judged.path for judged in folder.after(STILL_S)] == [folder.root / "day/a.jpg"]


def test_file_written_outside_the_hours_is_listed_as_such(tmp_path: Path) -> None:
    folder = Watched(tmp_path, Hours(days=[0], start="01:00", end="02:00", zone="UTC"))
    Image.fromarray(fire_frame()).save(path := folder.root / "a.jpg")
    os.utime(path, (0, 0))  # a Thursday
    assert [(judged.seen, judged.note) for judged in folder.after(STILL_S)] == [([], "outside the hours")]


def test_folder_that_has_gone_is_dead(folder: Watched) -> None:
    folder.root.rmdir()
    folder.after(1)
    assert folder.watch.status().faults == {"dead": "the folder cannot be read (No such file or directory)"}


def test_folder_that_stops_answering_is_dead(folder: Watched, monkeypatch: pytest.MonkeyPatch) -> None:
    def hanging(root: Path) -> list[object]:
        answered.wait()
        return []

    answered = threading.Event()
    monkeypatch.setattr(folders, "UNANSWERED_S", 0)
    monkeypatch.setattr(folders, "files_under", hanging)
    (scan := threading.Thread(target=folder.after, args=[1], daemon=True)).start()
    assert eventually(lambda: folder.watch.status().faults) == {"dead": "the folder does not answer"}
    answered.set()
    scan.join()
    assert not folder.watch.status().faults
