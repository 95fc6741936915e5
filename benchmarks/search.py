"""Search over 100 and 1,000 indexed hours, through a real site's API: python -m benchmarks.search

The indexes are synthetic, in files of an hour: a frame every two seconds, as if nothing ever stood still, and 300
people and 200 plates an hour. They take 2.2 GB of disk. The baseline, timed on 100 hours, loads the same frames as
ingest stores them and multiplies them by a ready vector.
"""

import os
import statistics
import string
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from itertools import count, product
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from tests import footage
from tests.site import Site
from tool_runtime.cache import load_arrays, save_arrays
from tool_runtime.matching.vectors import unit
from tool_runtime.search.rank import letters_of
from tool_runtime.search.shards import ROW, Shard, index_name, index_paths, write
from webapp.launcher.site_home import published

HOURS, FRAMES, PEOPLE, VIEWS, PLATES = 1000, 1800, 300, 3, 200
FRAME_WIDTH, PERSON_WIDTH = 768, 7882
REPEATS = 5
SET_UP = """
from webapp.accounts.models import ApiToken, User
from webapp.incidents.access import open_case
from webapp.incidents.models import File
user = User.objects.create_user("analyst", role="analyst")
probe = {"kind": "video", "duration_s": 3600.0, "width": 1920, "height": 1080, "frames": 90000, "gaps": []}
for first in range(0, 1000, 100):
    case = open_case(user, str(first))
    File.objects.bulk_create(
        File(case=case, uploaded_by=user, name=f"{n}.mp4", size_bytes=1, sha256=f"{n:064}", state="ready", probe=probe)
        for n in range(first, first + 100)
    )
print(ApiToken.issue(user, "benchmark"), case.pk, open_case(user, "Query").pk)
"""
random = np.random.default_rng(0)


def rows_of(number: int, together: int = 1) -> Any:
    rows = np.zeros(number, ROW)
    rows["at_s"] = rows["start_s"] = rows["end_s"] = np.linspace(0, 3600, number, endpoint=False)
    rows["subject"] = np.arange(number) // together
    return rows


def make_indexes(scratch: Path) -> None:
    """Each hour is a copy of one, in a file of its own. People's whole vectors, which no scan reads, are holes."""
    frames = unit(random.normal(size=(FRAMES, FRAME_WIDTH)))
    write(scratch / "words", rows_of(FRAMES), frames, centre=True)
    people = unit(random.normal(size=(PEOPLE * VIEWS, PERSON_WIDTH)))
    write(scratch / "person", rows_of(len(people), VIEWS), people, sketch=True)
    hashes = [f"{hour:064}" for hour in range(HOURS)]
    for kind in ("words", "person"):
        shard, content = Shard.at(str(scratch / kind)), (scratch / kind).read_bytes()
        for path in map(Path, index_paths(index_name(kind), hashes)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content[: len(content) - shard.count * shard.full_width])
            os.truncate(path, len(content))
    for path in map(Path, index_paths(index_name("plate"), hashes)):
        rows = rows_of(PLATES)
        texts = ["".join(each) for each in random.choice(list(string.ascii_uppercase + string.digits), (PLATES, 7))]
        rows["label"] = texts
        write(path, rows, np.array([letters_of(text) for text in texts]))
    save_arrays(scratch / "plain.npz", {"embeddings": frames})


def timed(action: Callable[[], object], processes: Sequence[psutil.Process] = ()) -> tuple[float, float]:
    """The median time, and the mean CPU time of these processes, which depends far less on load. In ms."""
    action()
    times, cpu_s = [], -sum(sum(each.cpu_times()[:2]) for each in processes)
    for _ in range(REPEATS):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    cpu_s += sum(sum(each.cpu_times()[:2]) for each in processes)
    return 1000 * statistics.median(times), 1000 * cpu_s / REPEATS


def measure(site: Site, client: httpx.Client, case: str, query_case: str) -> None:
    clip = footage.people_clip(site.home / "query.mp4", 3)
    file = client.put(f"/cases/{query_case}/files/query.mp4", content=clip.read_bytes()).json()["id"]
    site.wait_until(lambda: client.get(f"/files/{file}").json()["state"] == "ready")
    like = {"file": file, "at_s": 0, "box": [15, 80, 125, 345]}
    first = client.post("/searches", json={"like": like, "case": query_case}).json()
    while (first["coverage"] or {}).get("unsearched") != []:  # it indexes the clip, which must not be timed
        if first["error"]:
            raise RuntimeError(first["error"])
        time.sleep(1)
        first = client.get(f"/searches/{first['id']}").json()
    fresh, frames = count(), (frame for frame in count() if frame % 5)  # no cache holds these words or frames
    bodies: dict[str, Callable[[], dict[str, object]]] = {
        "words": lambda: {"words": f"red van at gate {next(fresh)}"},
        "plate": lambda: {"plate": f"AB{10 + next(fresh)}"},
        "box": lambda: {"like": like | {"at_s": next(frames) / 10}},
    }
    children = psutil.Process(site.process.pid).children()
    web, worker = (next(each for each in children if word in each.cmdline()) for word in ("uvicorn", "--queues=search"))
    vector = np.ones(FRAME_WIDTH, np.float32)
    plain_ms, _ = timed(lambda: [load_arrays(site.home / "plain.npz")["embeddings"] @ vector for _ in range(100)])
    print(f"baseline, 100 h: {plain_ms:.0f} ms\n\nby     hours  new, ms (CPU)  again, ms (CPU)  baseline/again  load")
    for (kind, body), (hours, scope) in product(bodies.items(), ((100, case), (HOURS, None))):
        made: list[Any] = []

        def search(body: Any = body, scope: str | None = scope, made: list[Any] = made) -> None:
            made.append(client.post("/searches?wait_s=30", json=body() | {"case": scope}).raise_for_status().json())

        new = timed(search, (web, worker))
        again = timed(lambda made=made: client.get(f"/searches/{made[-1]['id']}").raise_for_status(), (web,))
        for each in made:
            if each["state"] != "done" or each["coverage"]["searched_s"] < hours * 3600:
                raise RuntimeError(f"Not every hour was searched: {each['state']}, {each['error'] or each['coverage']}")
        ratio = f"{plain_ms * hours / 100 / again[0]:.1f}x" if kind == "words" else ""
        times = "".join(f"{wall_ms:>9.0f} ({cpu_ms:4.0f})" for wall_ms, cpu_ms in (new, again))
        print(f"{kind:<7}{hours:>5}{times}{ratio:>16}{os.getloadavg()[0]:>6.1f}", flush=True)
    print(f"\nthe web process holds {web.memory_info().rss / 1e6:.0f} MB")


def main() -> None:
    with Site() as site:
        os.environ["VTO_HOME"] = str(site.home)
        env = site.env | published(site.home) | {"DJANGO_SETTINGS_MODULE": "webapp.settings"}
        command = [sys.executable, "-m", "django", "shell", "--no-imports", "-c", SET_UP]
        token, case, query_case = subprocess.check_output(command, env=env, text=True).split()[-3:]
        make_indexes(site.home)
        with httpx.Client(base_url=f"{site.url}/api", headers={"Authorization": f"Bearer {token}"}, timeout=120) as api:
            measure(site, api, case, query_case)


if __name__ == "__main__":
    main()
