"""Each of the twelve tools against the footage's length: python -m benchmarks.tools VIDEO PERSON VEHICLE WALK

PERSON and VEHICLE are pictures, and WALK is a video or a folder of silhouettes. Models are warm, and every tool starts
with nothing cached about the video, so its time includes the index.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tool_runtime.index import load
from tool_runtime.media.source import library_of
from tool_runtime.media.track import track_of
from tool_runtime.models.warm import warm_up
from tool_runtime.tools.runner import call_tool

PLAIN = ["read_plates", "estimate_pose", "count_crowd", "recognize_scene"]
HAZARDS = ["detect_fall", "detect_violence", "detect_weapon", "detect_fire_smoke", "detect_anomaly"]


def main(*paths: Path) -> None:
    library = library_of(paths, folders=True)
    video, *queries = library
    matching = zip(("match_person", "match_vehicle", "match_gait"), queries, strict=True)
    calls = {name: {"query": query} for name, query in matching} | {name: {} for name in PLAIN + HAZARDS}
    duration_s = track_of(library[video]).duration_s
    warm_up()
    print("| tool | seconds | share of the footage's length | repeat, seconds | status |")
    for name, given in calls.items():
        shutil.rmtree(library[video].cache_entry("").parent, ignore_errors=True)
        load._video_index.cache_clear()
        seconds = []
        for _ in range(2):
            start_s = time.perf_counter()
            result = call_tool(name, {"media": video, **given}, library)
            seconds.append(time.perf_counter() - start_s)
        share = seconds[0] / duration_s
        print(f"| `{name}` | {seconds[0]:.0f} | {share:.2f} | {seconds[1]:.3f} | {result.status} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["VTO_HOME"] = home
        main(*map(Path, sys.argv[1:]))
