"""`vto analyze` on a long video, against the stock pipeline and a plain decode: python -m benchmarks.footage VIDEO"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

VTO = str(Path(sys.executable).with_name("vto"))
FIRE, FIRE_AGAIN, OPEN = "Is there a fire?", "Can you see any smoke after 0:05?", "Is anything wrong here?"


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_gb: float
    output: str


def timed(*command: str | Path) -> Timing:
    start_s = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(time.perf_counter() - start_s, peak_bytes / 1e9, output)


def ask(video: Path, question: str, *, afresh: bool) -> tuple[Timing, dict[str, Any]]:
    if afresh:
        for folder in ("media", "hashes"):
            shutil.rmtree(Path(os.environ["VTO_HOME"], "cache", folder), ignore_errors=True)
    timing = timed(VTO, "analyze", video, "--ask", question, "--json")
    return timing, json.loads(timing.output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--baseline-s", type=float, default=180, help="time the baselines on this much, and scale up")
    parser.add_argument("--open", action="store_true", help=f"also ask {OPEN!r} afresh")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as home:
        os.environ["VTO_HOME"] = home
        opening = Path(home, "opening.mkv")
        timed("ffmpeg", "-i", options.video, "-t", "3", "-c", "copy", opening)
        ask(opening, OPEN, afresh=True)  # models and prompts are cached; nothing about the video is
        first, run = ask(options.video, FIRE, afresh=True)
        second, _ = ask(options.video, FIRE_AGAIN, afresh=False)
        duration_s = max(end_s for spans in run["steps"][0]["result"]["examined"].values() for _, end_s in spans)
        part_s = min(options.baseline_s, duration_s)
        decode = timed("ffmpeg", "-t", str(part_s), "-i", options.video, "-f", "null", "-")
        stock = timed(sys.executable, "-m", "benchmarks.stock", options.video, str(part_s))
        decode_s, stock_s = decode.seconds * duration_s / part_s, float(stock.output) * duration_s / part_s

        print(f"{options.video.name}: {duration_s / 60:.0f} minutes; baselines scaled from {part_s:.0f} s")
        print(f"first question: {first.seconds:.1f} s, peak memory {first.peak_gb:.2f} GB")
        print(f"  {stock_s / first.seconds:.1f} times the stock pipeline ({stock_s:.0f} s)")
        print(f"  {first.seconds / decode_s:.2f} of a plain decode ({decode_s:.0f} s)")
        print(f"  {run['verdict']}:", [(f["label"], f["start_s"]) for f in run["findings"] if f.get("hazard")])
        print(f"second question: {second.seconds:.1f} s, {second.seconds / first.seconds:.2f} of the first")
        if options.open:
            wide, run = ask(options.video, OPEN, afresh=True)
            print(f"open question: {wide.seconds:.1f} s, {wide.seconds / first.seconds:.2f} of the first")
            print(f"  {run['verdict']}:", [(f["label"], f["start_s"]) for f in run["findings"] if f.get("hazard")])


if __name__ == "__main__":
    main()
