"""Four mostly quiet 1080p cameras on a real site, then a fire on one and a cut: python -m benchmarks.live

The baseline is the processor time of a plain decode of the same footage.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx
import psutil

from tests import footage, streams
from tests.site import Site
from webapp.launcher.ledger import Ledger

PIECE_S = 4
ROUND = ("quiet",) * 9 + ("busy",)
SENSOR = "fps=25,scale=1920:1080,noise=alls=5:allf=t"
ENCODE = f"-t {PIECE_S} -c:v libx264 -preset veryfast -b:v 3M -maxrate 4M -bufsize 6M -bf 0 -g 50 -sc_threshold 0"
FIRE_FROM_S = 0.1
"""Just after a key frame, which is the worst moment."""
SETTLE_S = 28


def ffmpeg(*words: object) -> list[str]:
    return ["ffmpeg", "-v", "error", "-nostdin", *map(str, words)]


def make_pieces(folder: Path) -> None:
    """A still street under sensor noise, the same in motion, and the first with a fire in a quarter of it."""
    busy, fire = footage.people_clip(folder / "b.mp4", PIECE_S), footage.fire_clip(folder / "f.mp4", PIECE_S, 0)
    still = "trim=end_frame=1,loop=-1:1,setpts=N/10/TB"
    inset = f"[0]{still}[s];[1]scale=320:180[f];[s][f]overlay=40:160:enable='gte(t,{FIRE_FROM_S})'"
    for name, graph in (("quiet", still), ("busy", "null"), ("fire", inset)):
        command = ffmpeg("-i", busy, "-i", fire, "-filter_complex", f"{graph},{SENSOR}", *ENCODE.split())
        subprocess.run([*command, folder / f"{name}.mp4"], check=True)


def decode_cores(folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(ffmpeg("-threads", 1, "-stream_loop", 4, "-i", folder / "quiet.mp4", "-f", "null", "-"), check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / (5 * PIECE_S)


@contextmanager
def publishing(folder: Path, name: str, pieces: list[str], output: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    (listed := folder / f"{name}.txt").write_text("".join(f"file {piece}.mp4\n" for piece in pieces))
    with subprocess.Popen(ffmpeg("-re", "-f", "concat", "-i", listed, "-c", "copy", *output)) as publisher:
        try:
            yield publisher
        finally:
            publisher.kill()


@contextmanager
def as_admin(site: Site) -> Iterator[httpx.Client]:
    with httpx.Client(base_url=site.url, trust_env=False, timeout=60) as client:
        token = re.findall(r'csrfmiddlewaretoken" value="(\w+)', client.get(site.setup_link).text)[0]
        passwords = dict.fromkeys(("password1", "password2"), "a long enough phrase")
        client.post(site.setup_link, data={"csrfmiddlewaretoken": token, "username": "admin", **passwords})
        client.headers["X-CSRFToken"] = client.cookies["vto_csrf"]
        yield client


def alerts(client: httpx.Client, **like: object) -> list[dict[str, Any]]:
    found = client.get("/api/live/alerts").json()["items"]
    return [alert for alert in found if like.items() <= alert.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cameras", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=1, help=f"of {PIECE_S * len(ROUND)} s each")
    parser.add_argument("--hls", action="store_true", help="instead of RTSP")
    options = parser.parse_args()
    watched_s = options.rounds * PIECE_S * len(ROUND)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not options.hls and not (program := streams.mediamtx(folder)):
            sys.exit("RTSP needs MediaMTX, from conda-forge or Homebrew. Try --hls.")
        make_pieces(folder)
        plain_cores = options.cameras * decode_cores(folder)
        site = stack.enter_context(Site())
        client = stack.enter_context(as_admin(site))
        fire_at = 0.0
        for number in range(options.cameras):
            (own := folder / str(number)).mkdir()
            server = streams.hls_server(own) if options.hls else streams.rtsp_server(program, own)
            address, output = stack.enter_context(server)
            calm = [ROUND[(place + 3 * number) % len(ROUND)] for place in range((SETTLE_S + watched_s) // PIECE_S)]
            last = "fire" if number == options.cameras - 1 else "quiet"
            fire_at = time.time() + (len(calm) + 1) * PIECE_S + FIRE_FROM_S
            publisher = stack.enter_context(publishing(folder, own.name, [*calm, "quiet", *[last] * 99], output))
            login = {"username": streams.USERNAME, "password": streams.PASSWORD}
            source = {"name": f"Camera {number}", "address": address, "recipients": ["admin"], **login}
            if options.hls:
                streams.eventually((own / "live.m3u8").exists)
            client.post("/api/live/sources", json=source).raise_for_status()

        time.sleep(max(0, fire_at - watched_s - 2 - time.time()))
        watcher = psutil.Process(next(r.pid for s in Ledger(site.home).read() for r in s if r.name == "watch"))
        began, used_s, readings = time.time(), sum(watcher.cpu_times()[:2]), []
        while time.time() < fire_at - 2:
            readings += client.get("/api/live/sources").json()
            time.sleep(1)
        cores = (sum(watcher.cpu_times()[:2]) - used_s) / (time.time() - began)
        print(f"{options.cameras} cameras for {time.time() - began:.0f} s, at load {os.getloadavg()[0]:.1f}")
        print(f"  the watcher: {cores:.2f} cores, {cores / plain_cores:.2f} of a plain decode ({plain_cores:.2f})")
        print(f"  memory {watcher.memory_info().rss / 1e9:.1f} GB; states", {r["condition"]["state"] for r in readings})
        print(
            "  worst lag {:.1f} s, unjudged {:.0f} s".format(
                *(max(r[n] for r in readings) for n in ("lag_s", "missed_s"))
            )
        )

        time.sleep(max(0, fire_at - time.time()))
        streams.eventually(lambda: alerts(client, kind="fire") or time.sleep(0.1))
        print(f"fire to alert: {time.time() - fire_at:.1f} s")
        time.sleep(PIECE_S)
        publisher.kill()
        cut_at = time.time()
        streams.eventually(lambda: alerts(client, kind="dead", ended_at=None) or time.sleep(0.1))
        print(f"cut to alert: {time.time() - cut_at:.1f} s")
        print("alerts:", [(alert["source_name"], alert["labels"]) for alert in reversed(alerts(client))])


if __name__ == "__main__":
    main()
