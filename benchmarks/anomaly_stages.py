"""The anomaly tool with each stage switched off in turn: python -m benchmarks.anomaly_stages EVAL_FOLDER"""

import sys
from pathlib import Path

from tool_runtime.anomaly.investigate import Stages, investigate
from tool_runtime.footage import Footage
from tool_runtime.media.source import Media
from tool_runtime.tools.base import Evidence
from training.tool_eval.figures import Figure, auc, figure, share_right
from training.tool_eval.sets import Row, read_rows

VARIANTS = {
    "all stages": Stages(),
    "no planning": Stages(planning=False),
    "no reflection": Stages(reflection=False),
    "no memory": Stages(memory=False),
    "none of the three": Stages(planning=False, reflection=False, memory=False),
}


def measure(folder: Path, stages: Stages) -> list[Figure]:
    def judged(rows: list[Row]) -> list[Evidence]:
        return [investigate(Footage.whole(Media.from_path(row.path)), None, None, stages) for row in rows]

    crashes, mixed = read_rows(folder / "accident"), read_rows(folder / "anomaly") + read_rows(folder / "benign")
    events, calm = ([row for row in mixed if row.label == label] for label in "10")
    return [
        figure("accident AUC", crashes, auc, [row.label == "1" for row in crashes], [e.score for e in judged(crashes)]),
        share_right("caught", events, [bool(evidence.findings) for evidence in judged(events)]),
        share_right("cleared", calm, [not (evidence.findings or evidence.doubt) for evidence in judged(calm)]),
    ]


def main(folder: Path) -> None:
    for name, stages in VARIANTS.items():
        figures = (f"{f.measure} {f.value:.2f} ({f.low:.2f} to {f.high:.2f})" for f in measure(folder, stages))
        print(f"{name:<18}", *figures, sep="  ", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
