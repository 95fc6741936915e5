"""The web process's memory while a large file goes up and comes down: python -m benchmarks.upload

All is on loopback, and the bytes are made as they are sent. The baseline writes as many to the same disk, with an fsync
after each chunk. It needs room for 2 GB more than the file, and leaves nothing.
"""

import argparse
import hashlib
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psutil

from benchmarks.served import attach, process_of
from tests.buckets import Seaweed
from tests.site import Site

CHUNK_BYTES = 16 * 2**20
SAMPLE_S = 0.02
NOISE = os.urandom(CHUNK_BYTES)


def chunks(size_bytes: int) -> Iterator[bytes]:
    """No two are alike, so the hash shows one that is out of place."""
    for offset in range(0, size_bytes, CHUNK_BYTES):
        yield (offset.to_bytes(8) + NOISE[8:])[: size_bytes - offset]


def write_plainly(path: Path, size_bytes: int) -> float:
    """Bytes a second."""
    began = time.perf_counter()
    with path.open("wb") as file:
        for chunk in chunks(size_bytes):
            file.write(chunk)
            file.flush()
            os.fsync(file)
    rate = size_bytes / (time.perf_counter() - began)
    path.unlink()
    return rate


def sha256_of(blocks: Iterator[bytes]) -> str:
    running = hashlib.sha256()
    for block in blocks:
        running.update(block)
    return running.hexdigest()


@contextmanager
def row(name: str, size_bytes: int, web: psutil.Process, plain_rate: float) -> Iterator[None]:
    stopped, held = threading.Event(), [web.memory_info().rss]

    def sample() -> None:
        while not stopped.wait(SAMPLE_S):
            held.append(web.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    began = time.perf_counter()
    yield
    rate = size_bytes / (time.perf_counter() - began)
    stopped.set()
    print(
        f"{name:22}{size_bytes / 1e9:6.1f}{rate / 1e6:8.0f}{rate / plain_rate:16.2f}{max(held) / 1e6:14.0f}", flush=True
    )


def measure(site: Site, size_bytes: int) -> None:
    from django.conf import settings

    from webapp.accounts.models import ApiToken, User

    token, web = ApiToken.issue(User.objects.create(username="analyst"), "benchmark"), process_of(site, "web")
    api = httpx.Client(
        base_url=f"{site.url}/api", headers={"authorization": f"Bearer {token}"}, timeout=None, trust_env=False
    )
    files = f"/cases/{api.post('/cases', json={'title': 'Large'}).json()['id']}/files"
    plain_rate = write_plainly(site.home / "plain", size_bytes)
    print(f"A plain write: {plain_rate / 1e6:.0f} MB/s. The web process at rest: {web.memory_info().rss / 1e6:.0f} MB")
    print(f"{'':22}{'GB':>6}{'MB/s':>8}{'of plain write':>16}{'web peak, MB':>14}")

    whole_bytes = min(size_bytes, settings.MAX_WHOLE_FILE_BYTES)
    with row("whole file, one PUT", whole_bytes, web, plain_rate):
        sent = api.put(f"{files}/whole.mp4", content=chunks(whole_bytes), headers={"content-length": str(whole_bytes)})
    assert sent.raise_for_status().json()["sha256"] == sha256_of(chunks(whole_bytes))

    with row("upload in chunks", size_bytes, web, plain_rate):
        file = api.post(files, json={"name": "large.mp4", "size_bytes": size_bytes}).raise_for_status().json()
        for chunk in chunks(size_bytes):
            sent = api.patch(f"/files/{file['id']}", params={"offset": file["received_bytes"]}, content=chunk)
            file = sent.raise_for_status().json()
    with row("download", size_bytes, web, plain_rate), api.stream("GET", f"/files/{file['id']}/original") as original:
        came_back = sha256_of(original.raise_for_status().iter_raw())
    assert came_back == file["sha256"] == sha256_of(chunks(size_bytes))
    print(f"The hashes agree. Load {os.getloadavg()[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gigabytes", type=float, nargs="?", default=10)
    parser.add_argument("--bucket", action="store_true", help="keep files in SeaweedFS")
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = stack.enter_context(Seaweed(folder / "s3")).settings() if given.bucket else {}
        site = stack.enter_context(Site(env=env, only=["web"]))
        attach(site)
        measure(site, round(given.gigabytes * 10**9))


if __name__ == "__main__":
    main()
