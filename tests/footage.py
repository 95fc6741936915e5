"""Pictures and clips for tests and screenshots, made from a photograph that Ultralytics ships."""

import subprocess
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

WIDTH, HEIGHT, RATE = 640, 360, 10
FIRE_WIDTH, FIRE_HEIGHT = 400, 330
FIRE_LEFT = 200

Picture = NDArray[np.uint8]


def people_picture(path: Path) -> Path:
    """Four people in front of a bus, 810x1080."""
    _photograph().save(path)
    return path


def people_clip(path: Path, seconds: float) -> Path:
    """The same street, calm, with the camera swaying a little."""
    return _encode(path, (people_frame(index / RATE) for index in range(round(seconds * RATE))))


def fire_clip(path: Path, seconds: float, fire_from_s: float) -> Path:
    """As `people_clip`, but the bus burns from `fire_from_s` to the end."""
    times = (index / RATE for index in range(round(seconds * RATE)))
    return _encode(path, (fire_frame(at_s) if at_s >= fire_from_s else people_frame(at_s) for at_s in times))


def people_frame(at_s: float = 0.0) -> Picture:
    left = round(8 + 8 * np.sin(at_s * 0.8))
    return _street()[:, left : left + WIDTH].copy()


def fire_frame(at_s: float = 0.0) -> Picture:
    """Flames are rising noise, hottest at their base. They lie under dark smoke, and light up the street."""
    rows, columns = np.indices((FIRE_HEIGHT, FIRE_WIDTH), np.float32)
    up, across = 1 - rows / FIRE_HEIGHT, 2 * columns / FIRE_WIDTH - 1
    eddies = _noise(1, rows + at_s * 130, columns)
    tongues = _noise(2, rows * 0.5 + at_s * 110 + 14 * eddies, columns + 9 * eddies)
    edge = np.clip(6 * (1 - np.abs(across)), 0, 1) * np.clip(14 * up, 0, 1) * np.clip(8 * (1 - up), 0, 1)
    heat = np.clip(0.95 - 0.85 * up - 0.75 * across**2 + 0.2 * tongues, 0, 1) * edge
    smoke = np.clip(0.75 + 0.4 * up - 0.6 * across**2 + 0.15 * eddies, 0, 0.95) * edge
    colours = ((90, 225, 255, 255, 255), (15, 70, 140, 210, 250), (5, 8, 20, 70, 190))
    flame = np.stack([np.interp(heat, (0.05, 0.25, 0.5, 0.75, 1), channel) for channel in colours], axis=2)
    frame = people_frame(at_s) * np.array([0.85, 0.68, 0.55], np.float32)
    burning = frame[:FIRE_HEIGHT, FIRE_LEFT : FIRE_LEFT + FIRE_WIDTH]
    burning += smoke[..., None] * (32 + 7 * eddies[..., None] - burning)
    burning += np.clip(5 * heat, 0, 1)[..., None] * (flame - burning)
    return frame.clip(0, 255).astype(np.uint8)


def _photograph() -> Image.Image:
    package = find_spec("ultralytics")  # found, not imported: that would load torch
    assert package and package.origin
    return Image.open(Path(package.origin).with_name("assets") / "bus.jpg")


@cache
def _street() -> Picture:
    """The upright photograph, mirrored at its side to fill a wide frame."""
    scene = np.asarray(_photograph().crop((0, 240, 650, 930)).resize((339, HEIGHT)))
    return np.pad(scene, ((0, 0), (0, WIDTH + 16 - scene.shape[1]), (0, 0)), mode="symmetric")


@cache
def _texture(seed: int) -> NDArray[np.float32]:
    """Cloudy noise that tiles, with a deviation of 1."""
    frequencies = np.hypot(np.fft.fftfreq(512)[:, None], np.fft.rfftfreq(512))
    white = np.fft.rfft2(np.random.default_rng(seed).normal(size=(512, 512)))
    cloud = np.fft.irfft2(white / (frequencies**2 + 0.015**2))
    return np.asarray((cloud - cloud.mean()) / cloud.std(), np.float32)


def _noise(seed: int, rows: NDArray[np.floating], columns: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(_texture(seed)[rows.astype(int) % 512, columns.astype(int) % 512])


def _encode(path: Path, frames: Iterable[Picture]) -> Path:
    source = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {RATE} -i -"
    target = f"-c:v libx264 -preset veryfast -crf 20 -g {2 * RATE} -pix_fmt yuv420p"
    command = ["ffmpeg", "-v", "error", "-y", *source.split(), *target.split(), str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        encoder.stdin.writelines(frame.tobytes() for frame in frames)
    assert encoder.returncode == 0
    return path
