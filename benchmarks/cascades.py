"""Whether reports name hazards that nobody asked about: python -m benchmarks.cascades EVAL_DIR [COUNT] [SEED]

Joins two or three labelled clips, each with another hazard, and asks about one of them.
"""

import random
import sys
import tempfile
from pathlib import Path

import ffmpeg

from analysis.agent import investigate
from analysis.policies.playbook import Playbook
from analysis.records import Run
from tool_runtime.media.source import library_of
from training.tool_eval.sets import read_rows

QUESTIONS = {
    "fire": "Is there a fire?",
    "violence": "Was there a fight?",
    "fall": "Did anyone fall?",
    "weapon": "Is anyone armed?",
}
LONGEST_S, STILL_S = 10, 3


def join(clips: list[Path], target: Path) -> None:
    pieces = [
        (ffmpeg.input(clip, t=LONGEST_S) if clip.suffix == ".mp4" else ffmpeg.input(clip, loop=1, t=STILL_S))
        .filter("scale", 640, 480, force_original_aspect_ratio="decrease")
        .filter("pad", 640, 480, -1, -1)
        .filter("setsar", 1)
        .filter("fps", 25)
        for clip in clips
    ]
    output = ffmpeg.concat(*pieces).output(str(target), pix_fmt="yuv420p", preset="veryfast", g=50)
    output.run(quiet=True, overwrite_output=True)


def main(folder: Path, count: int = 20, seed: int = 0) -> None:
    rng, whole, padded = random.Random(seed), 0, 0
    clips = {hazard: [row.path for row in read_rows(folder / hazard) if row.label == "1"] for hazard in QUESTIONS}
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(count):
            hazards = rng.sample(list(QUESTIONS), rng.choice((2, 3)))
            chosen, asked = [rng.choice(clips[hazard]) for hazard in hazards], rng.choice(hazards)
            join(chosen, joined := Path(scratch, f"{number}.mp4"))
            *_, run = investigate(QUESTIONS[asked], library_of([joined]), Playbook())
            assert isinstance(run, Run)
            named = {finding.hazard for finding in run.findings} & set(QUESTIONS)
            missed, extra = sorted(set(hazards) - named), sorted(named - set(hazards))
            whole, padded = whole + (not missed), padded + bool(extra)
            called = [step.tool for step in run.steps]
            print([clip.name for clip in chosen], f"asked {asked}, missed {missed}, extra {extra}", called, flush=True)
    print(f"{whole} of {count} reports name every hazard; {padded} name one that no clip is labelled with")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
