"""Once models are pulled, the main job connects to nothing but the site's own services.

strace sees the system calls of every process and thread, so no native library or child escapes it.
"""

import re
import socket
import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import pytest

from tests import footage
from tests.hook import remembered
from tests.site import VTO, Site
from webapp.launcher.install import install_missing
from webapp.launcher.ports import LOOPBACK
from webapp.launcher.programs import Program
from webapp.launcher.site_home import published
from webapp.launcher.supervisor import Supervisor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="strace runs only on Linux")

STRACE = Program("strace", ("strace",), "-V", (5, 3), conda="strace", apt="strace", brew="strace", is_service=False)
PASSWORD = "a long enough phrase"
PEER = re.compile(r'sin6?_port=htons\((\d+)\).*?inet_(?:addr|pton)\((?:AF_INET6, )?"([^"]+)"')
NAME_SERVICE = re.compile(r'sun_path="([^"]*(?:resolve|avahi)[^"]*)"')


def traced(log: Path) -> list[str]:
    """`-D` leaves the program as the child, so it can be stopped in the usual way."""
    with Supervisor(log.parent) as supervisor:
        install_missing([STRACE], supervisor, print)
    options = "-D -f --seccomp-bpf -qq -s1 -e trace=connect,sendto,sendmsg,sendmmsg -e signal=none -o"
    return [str(STRACE.require() / "strace"), *options.split(), str(log)]


def peers(log: Path) -> set[str]:
    """Each address that was tried, whether or not it answered. A name's lookup shows as its server."""
    text = log.read_text()
    return {f"{host}:{port}" for port, host in PEER.findall(text)} | set(NAME_SERVICE.findall(text))


def test_trace_sees_a_native_grandchild_and_a_datagram(tmp_path: Path) -> None:
    with socket.create_server((LOOPBACK, 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind((LOOPBACK, 0))
        ports = [each.getsockname()[1] for each in (stream, datagrams)]
        ffmpeg = ["ffmpeg", "-v", "quiet", "-i", f"tcp://{LOOPBACK}:{ports[0]}?timeout=1000"]
        program = f"""import socket, subprocess
subprocess.run({ffmpeg})
socket.socket(type=socket.SOCK_DGRAM).sendto(b"?", ("{LOOPBACK}", {ports[1]}))"""
        subprocess.run([*traced(tmp_path / "log"), sys.executable, "-c", program], check=True, capture_output=True)
    assert peers(tmp_path / "log") == {f"{LOOPBACK}:{port}" for port in ports}


def test_main_job_connects_only_to_postgres_redis_and_the_site(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv(remembered.FOLDER)
    site, log = Site(only=["web", "ingest", "agent", "proxy", "beat"]), tmp_path / "log"
    subprocess.run([VTO, "models", "pull"], env=site.env, check=True, capture_output=True)
    wrapper = tmp_path / "vto"
    wrapper.write_text(f'#!/bin/sh\nexec {" ".join(traced(log))} {VTO} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setattr("tests.site.VTO", wrapper)
    with site, httpx.Client(base_url=site.url, timeout=600, trust_env=False) as client:
        services = {urlsplit(published(site.home)[name]).port for name in ("DATABASE_URL", "REDIS_URL")}
        _do_main_job(site, client, footage.fire_clip(tmp_path / "yard.mp4", 2, fire_from_s=0))
    assert peers(log) - {f"{LOOPBACK}:{site.port}"} == {f"{LOOPBACK}:{port}" for port in services}


def _do_main_job(site: Site, client: httpx.Client, clip: Path) -> None:
    def api(method: str, path: str, **sent: Any) -> Any:
        headers = {"X-CSRFToken": client.cookies["vto_csrf"]}
        return client.request(method, f"/api{path}", headers=headers, **sent).raise_for_status().json()

    def ended(path: str) -> Any:
        site.wait_until(lambda: api("GET", path)["state"] in ("done", "failed"))
        return api("GET", path)

    client.get(site.setup_link)
    account = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}
    client.post(site.setup_link, data=account | {"csrfmiddlewaretoken": client.cookies["vto_csrf"]})
    case = "/cases/" + api("POST", "/cases", json={"title": "Yard"})["id"]
    api("PUT", f"{case}/files/{clip.name}", content=clip.read_bytes())
    run = ended("/runs/" + api("POST", f"{case}/runs", json={"question": "Is there a fire?"})["id"])
    assert run["verdict"] == "incident"
    assert run["answer"][:20] in client.get(f"{case}/").text
    export = f"{case}/exports/" + api("POST", f"{case}/exports", json={"kind": "bundle"})["id"]
    assert ended(export)["state"] == "done"
    names = zipfile.ZipFile(BytesIO(client.get(f"/api{export}/download").content)).namelist()
    assert any(name.endswith(".pdf") for name in names)
