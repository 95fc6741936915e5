"""How often a judge prefers the reference to a spoilt one: python -m benchmarks.judge [JUDGE] [SPLIT] [TASKS]"""

import sys
import time
from typing import cast

from training.judge import load_judge
from training.judge.qualification import rank
from training.sandbox import Split, tasks


def main(spec: str = "local", split: str = "test", count: str = "100") -> None:
    started = time.perf_counter()
    found = rank(load_judge(spec), list(tasks(cast(Split, split), int(count))))
    print(found.model_dump_json(indent=2), f"{time.perf_counter() - started:.0f} s", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
