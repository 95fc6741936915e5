import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.damaged.examine import GOOD
from benchmarks.damaged.trial import trial


def main() -> None:
    parser = argparse.ArgumentParser(description="Put seeded damaged files through ingest. Exits 1 on any fault.")
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the files that are neither read truly nor refused")
    arguments = parser.parse_args()
    kinds: Counter[str] = Counter()
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VTO_HOME"] = folder
        for path, outcome in trial(Path(folder), arguments.seed, range(arguments.files)):
            kinds[outcome.kind] += 1
            faults += outcome.is_fault
            if outcome.kind not in GOOD:
                print(f"{outcome.kind}: {path.name} {outcome.detail}", flush=True)
                if arguments.keep:
                    arguments.keep.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, arguments.keep)
    print(*(f"{count} {kind}" for kind, count in kinds.most_common()), f"{faults} faults", sep=", ")
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
