"""Every page, API route, periodic task and command, as a site grows: python -m benchmarks.big_site [CASES] [--backup]

The baseline is the same request on a site of two cases. The site then grows to 10,000 cases and a million steps, with
the asker a member of all, and last the case that is asked about grows to its limits. Requests go through all of Django
to a real Postgres, with no socket and nothing rendered beforehand. Each is rolled back. It needs 5 GB of disk.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.database import scratch_home, timed_ms
from tests.site import VTO

if TYPE_CHECKING:
    from tests.webapp.access.world import World
    from tests.webapp.every_request import Request

REPEATS = 3
TARGET_MS = 200


@dataclass(frozen=True)
class Timing:
    wait_ms: float
    cpu_ms: float
    queries: int
    status: int


def timing_of(request: "Request") -> Timing:
    sent = list[tuple[int, list[str]]]()
    wait_ms, cpu_ms = timed_ms(lambda: sent.append(request.send()), REPEATS)
    status, queries = sent[-1]
    return Timing(wait_ms, cpu_ms, len(queries), status)


def requests_and_tasks(world: "World") -> list["Request"]:
    from django.conf import settings
    from django.utils.module_loading import import_string

    from tests.webapp.every_request import Request, every_request

    tasks = [
        Request(f"task {name}, every {entry['schedule']:g} s", import_string(str(entry["task"])))
        for name, entry in settings.CELERY_BEAT_SCHEDULE.items()
    ]
    return [*every_request(world), *tasks]


def measure(requests: Iterable["Request"]) -> dict[str, Timing]:
    from tests.webapp.growing import settle

    settle()
    return {request.name: timing_of(request) for request in requests}


def is_about_one_case(request: "Request") -> bool:
    return any(f"{{{row}_id}}" in request.name for row in ("case", "file", "run", "subject", "sighting", "search"))


def report(title: str, timings: dict[str, Timing], baseline: dict[str, Timing]) -> None:
    slow = sum(timing.wait_ms > TARGET_MS for timing in timings.values())
    print(f"\n{title}: {slow} of {len(timings)} over {TARGET_MS} ms; load {os.getloadavg()[0]:.1f}")
    print(f"{'':68}{'status':>6}{'ms':>7}{'CPU ms':>8}{'/ baseline':>11}{'queries':>8}{'baseline':>9}")
    for name, each in sorted(timings.items(), key=lambda pair: -pair[1].cpu_ms):
        small = baseline[name]
        times = f"{each.wait_ms:7.0f}{each.cpu_ms:8.0f}{each.wait_ms / small.wait_ms:11.1f}"
        print(f"{name:68}{each.status or '':>6}{times}{each.queries:8}{small.queries:9}", flush=True)


def commands(backups: Path | None) -> None:
    """The others read nothing of the site, so they start as `--help` does."""
    lines = [["--help"], ["doctor"], *([["backup", str(backups)]] if backups else [])]
    print(f"\n{'':20}{'exit':>6}{'seconds':>9}")
    for line in lines:
        began = time.perf_counter()
        ended = subprocess.run([VTO, *line], capture_output=True, check=False)
        print(f"vto {line[0]:16}{ended.returncode:6}{time.perf_counter() - began:9.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=int, nargs="?", default=10_000)
    parser.add_argument("--backup", action="store_true", help="also time `vto backup`, which takes minutes")
    given = parser.parse_args()
    with scratch_home(), tempfile.TemporaryDirectory(prefix="vto-backups-") as backups:
        from django.conf import settings

        from tests.webapp import growing
        from tests.webapp.access.world import build
        from webapp.incidents.models import Step

        settings.ALLOWED_HOSTS.append("testserver")
        requests = requests_and_tasks(world := build())
        baseline = measure(requests)
        growing.to_many_cases(world.site, given.cases)
        report(f"{given.cases:,} cases and {Step.objects.count():,} steps", measure(requests), baseline)
        growing.to_its_limits(world.site)
        report("A case at its limits", measure(filter(is_about_one_case, requests)), baseline)
        commands(Path(backups) if given.backup else None)


if __name__ == "__main__":
    main()
