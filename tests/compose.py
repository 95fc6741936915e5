"""docker/compose.yaml as Compose itself reads it. No container is started."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tests.streams import eventually
from webapp.launcher.ports import LOOPBACK, Port
from webapp.launcher.programs import Program

DOCKER = Path(__file__).parents[1] / "docker"
COMPOSE = Program(
    "Compose",
    ("docker-compose",),
    "--version",
    (2, 20),
    "docker-compose",
    "docker-compose-v2",
    "docker-compose",
    is_service=False,
)
CADDY = Program("Caddy", ("caddy",), "--version", (2, 8), "caddy", "caddy", "caddy", is_service=False)


def configured(scratch: Path, domain: str = "vto.example.org") -> Path:
    """A copy of docker/, with its .env."""
    folder = shutil.copytree(DOCKER, scratch / "docker", ignore=shutil.ignore_patterns(".env", "certificates"))
    subprocess.run([folder / "configure", domain], check=True, capture_output=True)
    return folder


def config(compose: Path, folder: Path, *options: str) -> subprocess.CompletedProcess[str]:
    argv = [compose, *options, "config", "--format", "json"]
    return subprocess.run(argv, cwd=folder, env={"PATH": os.defpath}, capture_output=True, text=True, check=False)


def services(compose: Path, folder: Path, profile: str) -> dict[str, Any]:
    done = config(compose, folder, "--profile", profile)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@contextmanager
def caddy(program: Path, folder: Path, upstream: str) -> Iterator[tuple[str, ssl.SSLContext]]:
    """Our Caddyfile on free loopback ports. Gives its address, and the trust in its own authority."""
    ports = {usual: Port() for usual in ("8080", "8443", "8081")}
    text = re.sub("|".join(ports), lambda usual: str(ports[usual[0]].release()), (DOCKER / "Caddyfile").read_text())
    text = text.replace("web:8000", upstream).replace("admin off", f"admin off\n\tdefault_bind {LOOPBACK}")
    (folder / "Caddyfile").write_text(text)
    env = {"HOME": str(folder), "XDG_DATA_HOME": str(folder), "VTO_DOMAIN": "localhost", "VTO_TLS": "internal"}
    log = folder / "caddy.log"
    with (
        log.open("wb") as out,
        subprocess.Popen([program, "run"], cwd=folder, env=env, stdout=out, stderr=out) as server,
    ):
        try:
            eventually(lambda: server.poll() is not None or "serving initial configuration" in log.read_text())
            assert server.poll() is None, log.read_text()
            trust = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
            eventually(lambda: _shakes_hands(trust, ports["8443"].number))
            yield f"https://localhost:{ports['8443'].number}", trust
        finally:
            server.kill()


def _shakes_hands(trust: ssl.SSLContext, port: int) -> bool:
    with suppress(OSError), socket.create_connection((LOOPBACK, port)) as plain:
        trust.wrap_socket(plain, server_hostname="localhost").close()
        return True
    return False
