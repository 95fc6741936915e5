"""What the built wheels hold."""

import subprocess
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

PACKAGES = ("analysis", "tool_runtime", "training", "webapp")
ASSETS = ("static", "templates")


def built(root: Path, folder: Path, kind: str) -> set[str]:
    (wheel,) = WheelBuilder(str(root)).build(directory=str(folder), versions=[kind])
    with zipfile.ZipFile(wheel) as archive:
        return set(archive.namelist())


def tracked(root: Path, folders: tuple[str, ...]) -> set[str]:
    if not (root / ".git").exists():
        pytest.skip("this is not a git checkout")
    names = subprocess.check_output(["git", "ls-files", "-z", *folders], cwd=root, text=True).split("\0")
    return {name for name in names if (root / name).is_file()}


def test_wheel_holds_the_templates_static_files_and_data_files(pytestconfig: pytest.Config, tmp_path: Path) -> None:
    root = pytestconfig.rootpath
    wanted = tracked(root, PACKAGES) | {f"webapp/{name}" for name in tracked(root, ASSETS)}
    assert {".html", ".css", ".js"} <= {Path(name).suffix for name in wanted}
    assert wanted - built(root, tmp_path, "standard") == set()


def test_editable_install_freezes_no_copies(pytestconfig: pytest.Config, tmp_path: Path) -> None:
    names = built(pytestconfig.rootpath, tmp_path, "editable")
    assert [Path(name).suffix for name in names if ".dist-info/" not in name] == [".pth"]
