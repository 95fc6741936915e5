"""What the live judge raises on labelled sets, watching for every hazard: python -m benchmarks.live_alerts DIR..."""

import argparse
import tempfile
import threading
from collections import Counter
from pathlib import Path

from analysis.request import HAZARD_TOOLS
from tool_runtime.live.orders import Areas, Wants
from tool_runtime.live.recording import judge_recording
from tool_runtime.live.reports import Judged
from tool_runtime.live.sentry import Sentry
from tool_runtime.live.watch import Post
from tool_runtime.media.source import sha256_of
from training.tool_eval.sets import read_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with a labels.csv")
    with tempfile.TemporaryDirectory() as scratch:
        post = Post(lambda: Sentry(Wants(tuple(HAZARD_TOOLS)), Areas()), None, Path(scratch), print)
        for folder in parser.parse_args().sets:
            counts: dict[str, Counter[str]] = {}
            for row in read_rows(folder):
                judged = judge_recording(Judged(row.path, "", sha256_of(row.path)), 0, post, threading.Event())
                kinds = {seen.sighting.kind.partition(":")[0] for seen in judged.seen}
                counts.setdefault(row.label, Counter()).update(["files", *kinds, *["any alert"] * bool(kinds)])
            for label, count in sorted(counts.items()):
                print(f"{folder.name}, label {label}:", ", ".join(f"{what} {n}" for what, n in count.most_common()))


if __name__ == "__main__":
    main()
