"""How often `find_frame` finds what is in a clip, and declines what is not: python -m benchmarks.navigation EVAL_DIR

The queries are model-labelled, from four frames of each clip. No threshold was chosen on these clips.
"""

import sys
from collections import Counter
from pathlib import Path

from tool_runtime.media.source import library_of
from tool_runtime.tools.runner import run_tool

PRESENT_AND_ABSENT = {
    "anomaly/treehacks_robbery2.mp4": (
        ("person in a striped top", "man in a camouflage jacket", "shop counter"),
        ("person in a yellow raincoat", "dog", "bicycle"),
    ),
    "anomaly/holmes_robbery.mp4": (
        ("person in a hood", "sofa", "shoe rack"),
        ("white van", "woman in a red dress", "ladder"),
    ),
    "anomaly/treehacks_vandalism2.mp4": (("parked car", "person"), ("bus", "fire")),
    "anomaly/bku_RoadAccidents336.mp4": (("van", "dark car"), ("horse", "tractor")),
    "benign/sud_waving.mp4": (
        ("man in red shorts", "person with raised arms"),
        ("man in green shorts", "person sitting on a chair", "person with an umbrella"),
    ),
    "accident/argus_no-choque14.mp4": (("blue car", "silver car", "red car"), ("yellow truck", "motorcycle")),
    "accident/argus_no-choque41.mp4": (("white car", "black car", "pedestrian"), ("white van", "green car", "bus")),
    "accident/argus_no-choque7.mp4": (("truck", "white car"), ("blue car", "police car", "person on a bicycle")),
}


def main(folder: Path) -> None:
    counts = Counter[str]()
    for file, groups in PRESENT_AND_ABSENT.items():
        library = library_of([folder / file])
        for truth, queries in zip(("present", "absent"), groups, strict=True):
            for text in queries:
                result = run_tool("find_frame", {"media": list(library), "text": text}, library)
                counts[f"{truth}, {result.status}"] += 1
                print(f"{truth:<8}{result.status:<13}{result.score:.2f}  {file}: {text}", flush=True)
    for outcome, count in sorted(counts.items()):
        print(f"{outcome}: {count}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
