"""A model that is published inside a Python wheel, which cannot itself be installed here."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from tool_runtime.cache import replacing
from tool_runtime.errors import ModelError

PLATFORM = ("--platform", "manylinux_2_28_x86_64", "--python-version", "3.11", "--only-binary", ":all:")
"""The same wheel is taken on every machine, so that one hash holds."""


@dataclass(frozen=True)
class WheelFile:
    requirement: str
    sha256: str
    """Of the wheel."""
    member: str
    """A file, or a folder with a closing slash."""


WHEEL_FILES = {
    "pypi/mediapipe/pose_landmark_full.tflite": WheelFile(
        "mediapipe==0.10.21",
        "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
        "mediapipe/modules/pose_landmark/pose_landmark_full.tflite",
    ),
    "pypi/rapidocr": WheelFile(
        "rapidocr==3.10.0", "2fc34e26cd0f48514804a94f8832283039c7334076bff60768b1fed9ad068050", "rapidocr/models/"
    ),
}


def extract(wanted: WheelFile, target: Path) -> None:
    """Download the wheel with pip, which knows the site's package index, and keep the one member."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", *PLATFORM, "-d", folder, wanted.requirement]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2].rstrip(".")
            raise ModelError(f"{wanted.requirement} cannot be downloaded ({cause}).")
        wheel = next(Path(folder).glob("*.whl"))
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != wanted.sha256:
            raise ModelError(f"{wheel.name} is not the published file: its hash differs.")
        with zipfile.ZipFile(wheel) as archive:
            for file in archive.infolist():
                if file.filename.startswith(wanted.member) and not file.is_dir():
                    with replacing(target / file.filename.removeprefix(wanted.member)) as scratch:
                        scratch.write_bytes(archive.read(file))
