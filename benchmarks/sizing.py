"""The memory of each role, and the disk that an hour of footage takes, on a real site.

python -m benchmarks.sizing VIDEO

It uploads the video and asks the open question. Disk is scaled from the video's length to an hour. It needs Linux.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import av
import psutil
import psycopg

from tests.e2e import pages
from tests.site import Site
from tests.streams import eventually
from webapp.launcher.ledger import Ledger
from webapp.launcher.site_home import published

MB = 10**6


def memory(site: Site) -> dict[str, tuple[int, int, float]]:
    """Each process's resident and peak megabytes, and its processor seconds so far."""
    pids = {record.name: record.pid for stage in Ledger(site.home).read() for record in stage}
    found = {}
    for name, pid in {"vto serve": site.process.pid, **pids}.items():
        sizes = dict(re.findall(r"(Vm\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
        seconds = sum(psutil.Process(pid).cpu_times()[:4])
        found[name] = int(sizes["VmRSS"]) * 1024 // MB, int(sizes["VmHWM"]) * 1024 // MB, seconds
    return found


def disk(home: Path) -> Counter[str]:
    """Bytes by top folder, and in the cache by the ending of the name."""
    sizes, seen = Counter[str](), set[int]()
    for top in ("originals", "cache"):
        for path in filter(Path.is_file, (home / top).rglob("*")):
            if (stat := path.stat()).st_ino not in seen:  # a playback copy may be a link to its original
                seen.add(stat.st_ino)
                sizes[f"cache {path.suffix}" if top == "cache" else top] += stat.st_size
    return sizes


def ask_database(site: Site, query: str) -> int:
    with psycopg.connect(published(site.home)["DATABASE_URL"]) as connection:
        return connection.execute(query).fetchall()[0][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    video = parser.parse_args().video
    with av.open(video) as container:
        hours = container.duration / av.time_base / 3600
    with Site() as site, pages.chromium() as browser:
        idle = memory(site)
        page = pages.new_page(browser, site.url)
        pages.make_account(page, site.setup_link, "admin")
        pages.open_case(page, "Sizing")
        pages.add_files(page, video)
        pages.ask(page, "Is anything wrong here?")
        page.wait_for_selector(".report")
        eventually(lambda: ask_database(site, "SELECT count(*) = 0 FROM incidents_job"))
        print(f"{'process':<12}{'idle MB':>10}{'peak MB':>10}{'CPU s':>10}")
        for name, (_, peak, seconds) in memory(site).items():
            print(f"{name:<12}{idle[name][0]:>10}{peak:>10}{seconds - idle[name][2]:>10.0f}")
        for name, size in disk(site.home).most_common():
            print(f"{name:<22}{size / MB / hours:>10.1f} MB an hour")
        steps = ask_database(site, "SELECT count(*) FROM incidents_step")
        size = ask_database(site, "SELECT sum(pg_column_size(result)) FROM incidents_step")
        print(f"The run's {steps} steps take {size / 1000:.0f} kB of the database. Load {psutil.getloadavg()[1]:.0f}.")


if __name__ == "__main__":
    main()
