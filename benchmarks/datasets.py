"""Time and memory of a freeze, from Postgres to the sealed folder: python -m benchmarks.datasets [ITEMS]

The baseline reads the same rows, parses them with `json` and writes them out, with no splits, prompts or hashes.
"""

import json
import os
import resource
import sys
import time
from pathlib import Path

from benchmarks.database import scratch_home
from tests.training.reviewed import fight, source, trajectory

ITEMS_A_CASE = 5


def fill(start: int, stop: int) -> None:
    """One item in four is a cascade. Every result has a timeline, and one file in ten is in two cases."""
    from django.db import connection

    kinds = [fight("@id"), trajectory("@id"), trajectory("@id"), trajectory("@id")]
    for item in kinds:
        item.case, item.paraphrases = "@case", ["Is anything burning at gate @id?"]
        for step in item.steps:
            step.result.timeline = {"yard.mp4": [(float(second), 0.123) for second in range(30)]}
    bodies = [item.model_dump_json(exclude_none=True).replace(source("@id").sha256, "@file") for item in kinds]
    columns = 'id, "case", body, imported, side, approved_at'
    with connection.cursor() as cursor, cursor.copy(f"COPY datasets_item ({columns}) FROM STDIN") as copy:
        for number in range(start, stop):
            case = number // ITEMS_A_CASE
            body = bodies[number % 4].replace("@id", str(number)).replace("@case", str(case))
            body = body.replace("@file", f"{case - (case % 10 == 1):064x}")
            copy.write_row((str(number), str(case), body, False, "", "2026-01-01"))


def measure(home: Path, count: int) -> None:
    from webapp.datasets import versions
    from webapp.datasets.models import Item
    from webapp.incidents import jobs
    from webapp.incidents.work.perform import perform

    fill(Item.objects.count(), count)
    began = time.perf_counter()
    with (home / "baseline.jsonl").open("w") as out:
        for body in Item.objects.order_by("id").values_list("body", flat=True).iterator(chunk_size=200):
            out.write(json.dumps(json.loads(body)) + "\n")
    baseline_s = time.perf_counter() - began

    version = versions.freeze(None)
    began, began_cpu = time.perf_counter(), time.process_time()
    while job := jobs.claim("ingest"):
        perform(job)
    took_s, cpu_s = time.perf_counter() - began, time.process_time() - began_cpu
    version.refresh_from_db()
    assert version.card, version.error
    size_mb = sum(path.stat().st_size for path in version.folder.iterdir()) / 1e6
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{count:>7,} items, {size_mb:.0f} MB: {took_s:.1f} s ({cpu_s:.1f} s of CPU), {took_s / baseline_s:.1f} times "
        f"the baseline; peak memory {peak_mb:.0f} MB; load {os.getloadavg()[0]:.1f}; {version.card['splits']}",
        flush=True,
    )


def main(count: int) -> None:
    with scratch_home() as home:
        for size in (count // 4, count):
            measure(home, size)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
