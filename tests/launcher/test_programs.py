"""Choosing among the copies of a program."""

import shutil
from pathlib import Path

import pytest

from webapp.launcher.errors import LaunchError
from webapp.launcher.install import install_missing, needed_programs
from webapp.launcher.postgres import postgres_for
from webapp.launcher.programs import FFMPEG, INSTALLED_MARK, POSTGRES, put_ffmpeg_on_path
from webapp.launcher.supervisor import Supervisor


@pytest.fixture
def bare(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A machine with only what a test puts in `bin` and `programs`."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("VTO_PROGRAMS", str(tmp_path / "programs"))
    monkeypatch.setenv("VTO_SYSTEM_PROGRAMS", "0")
    return tmp_path


def put_ffmpeg(folder: Path, version: str) -> Path:
    folder.mkdir(parents=True)
    for name in FFMPEG.executables:
        (folder / name).write_text(f"#!/bin/sh\necho '{name} version {version} Copyright (c) 2000-2026'\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.mark.parametrize(
    ("version", "fits"),
    [("4.4.2-0ubuntu0.22.04.1", False), ("n5.0.3", False), ("5.1.9-0+deb12u1", True), ("10.0", True), ("N-118", True)],
)
def test_only_a_recent_ffmpeg_is_taken(bare: Path, version: str, fits: bool) -> None:
    folder = put_ffmpeg(bare / "bin", version)
    assert FFMPEG.find() == (folder if fits else None)


def test_our_own_ffmpeg_goes_ahead_of_an_old_one_once_its_install_has_finished(bare: Path) -> None:
    put_ffmpeg(bare / "bin", "4.4.2")
    ours = put_ffmpeg(bare / "programs" / "ffmpeg" / "bin", "9.0")
    assert FFMPEG.find() is None
    (ours.parent / INSTALLED_MARK).touch()
    put_ffmpeg_on_path()
    assert shutil.which("ffmpeg") == str(ours / "ffmpeg")


def test_existing_database_is_opened_only_by_its_own_major_version(tmp_path: Path) -> None:
    (tmp_path / "postgres" / "data").mkdir(parents=True)
    (tmp_path / "postgres" / "data" / "PG_VERSION").write_text("99\n")
    assert POSTGRES.find()
    with pytest.raises(LaunchError, match="Postgres 99 is not installed"):
        postgres_for(tmp_path).require()


def test_services_that_the_environment_names_need_no_program(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    assert needed_programs(tmp_path) == [FFMPEG]
    monkeypatch.delenv("DATABASE_URL")
    assert needed_programs(tmp_path) == [POSTGRES, FFMPEG]


def test_without_a_package_manager_the_user_is_told_what_to_install(bare: Path) -> None:
    with (
        Supervisor(bare) as supervisor,
        pytest.raises(LaunchError, match="Put `ffmpeg` on PATH, or install micromamba"),
    ):
        install_missing([FFMPEG], supervisor, print)
