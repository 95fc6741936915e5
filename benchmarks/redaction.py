"""How many labelled faces a redaction hides, and what it costs: python -m benchmarks.redaction EVAL_DIR

Pictures are its hardest case, since nothing moves in them and all rests on the detector.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tool_runtime.footage import Footage
from tool_runtime.media.clips import write_clip
from tool_runtime.media.source import Media
from tool_runtime.models.detector import detector
from tool_runtime.redaction.redactor import Redactor
from training.tool_eval.sets import read_rows

FACE_POINTS = 5
TIMED, TIMED_S = "benign/florvela_park.mp4", 10.0


def faces(folder: Path) -> None:
    hidden, shares = [], []
    for row in read_rows(folder):
        footage = Footage(Media.from_path(row.path), (0.0, 0.0), {})
        mask = Redactor(footage, [], whole_picture=False).hidden(next(footage.frames([0])))
        shares.append(mask.mean())
        for person in row.extra["people"]:
            points = np.reshape(person["keypoints"], (-1, 3))[:FACE_POINTS]
            if seen := [mask[y, x] for x, y, visible in points.tolist() if visible == 2]:
                hidden.append(all(seen))
                if not all(seen):
                    print(f"left sharp in {row.path.name}: {person['box']}")
    print(f"{sum(hidden)} of {len(hidden)} faces hidden in {len(shares)} pictures; {np.mean(shares):.0%} blurred")


def cost(video: Path) -> None:
    footage = Footage(Media.from_path(video), (0.0, TIMED_S), {})
    shutil.rmtree(footage.media.cache_entry("").parent, ignore_errors=True)
    detector().warm_up()
    seconds = []
    with tempfile.TemporaryDirectory() as scratch:
        for redacted in (False, True, True):
            started = time.perf_counter()
            paint = Redactor(footage, [], whole_picture=False).apply if redacted else lambda frame: frame.rgb
            write_clip(footage.media, footage.span, Path(scratch, "clip.mp4"), paint)
            seconds.append(time.perf_counter() - started)
    plain, first, again = seconds
    print(
        f"{TIMED_S:.0f} s of video: plain clip {plain:.1f} s; redacted {first:.1f} s ({first / plain:.0f}x), ", end=""
    )
    print(f"and again {again:.1f} s ({again / plain:.1f}x); load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    faces(Path(sys.argv[1], "pose"))
    cost(Path(sys.argv[1], TIMED))
