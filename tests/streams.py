"""Real live streams on loopback: ffmpeg encodes, and a web server (HLS) or MediaMTX (RTSP) serves behind a password."""

import base64
import ipaddress
import itertools
import json
import shutil
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from http.server import HTTPServer, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self, TypeVar

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests import footage
from webapp.launcher.install import install_missing
from webapp.launcher.ports import LOOPBACK, Port
from webapp.launcher.programs import Program
from webapp.launcher.supervisor import Supervisor

USERNAME, PASSWORD = "viewer", "s3cret@#word"
PATIENCE_S = 300.0
"""Only ends a test that hangs."""
MEDIAMTX = Program(
    "MediaMTX", ("mediamtx",), "--version", (1, 16), conda="mediamtx", apt="mediamtx", brew="mediamtx", is_service=False
)
T = TypeVar("T")


def eventually(find: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE_S
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def self_signed(certificate: Path) -> ssl.SSLContext:
    """A server's side of TLS on loopback. It writes the certificate, for `SSL_CERT_FILE`."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={certificate.stem}")
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(LOOPBACK))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, key_file = serialization.Encoding.PEM, certificate.with_suffix(".key")
    certificate.write_bytes(signed.public_bytes(pem))
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key_file)
    return context


@contextmanager
def serving(handler: Callable[..., object], tls: ssl.SSLContext | None = None) -> Iterator[str]:
    server: HTTPServer = ThreadingHTTPServer((LOOPBACK, 0), handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"{'https' if tls else 'http'}://{LOOPBACK}:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


class _Guarded(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.headers["Authorization"] == f"Basic {base64.b64encode(f'{USERNAME}:{PASSWORD}'.encode()).decode()}":
            with suppress(ConnectionError):
                super().do_GET()
            return
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="camera"')
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def hls_server(folder: Path, tls: ssl.SSLContext | None = None) -> Iterator[tuple[str, list[str]]]:
    """The address to watch, and the ffmpeg output that feeds it."""
    with serving(partial(_Guarded, directory=folder), tls) as origin:
        options = "-f hls -hls_time 1 -hls_list_size 10 -hls_flags delete_segments -hls_start_number_source epoch"
        yield f"{origin}/live.m3u8", [*options.split(), str(folder / "live.m3u8")]


def installed(program: Program, scratch: Path) -> Path | None:
    """Installed on first use. Debian has no fitting package, so there is none without conda or Homebrew."""
    if not program.find() and any(map(shutil.which, ("micromamba", "mamba", "conda", "brew"))):
        with Supervisor(scratch) as supervisor:
            install_missing([program], supervisor, print)
    return (folder := program.find()) and folder / program.executables[0]


def mediamtx(scratch: Path) -> Path | None:
    return installed(MEDIAMTX, scratch)


@contextmanager
def rtsp_server(program: Path, folder: Path) -> Iterator[tuple[str, list[str]]]:
    """As `hls_server`."""
    port = Port().release()
    settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"{LOOPBACK}:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": USERNAME, "pass": PASSWORD, "permissions": [{"action": "read"}]},
        ],
        "paths": {"all_others": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))

    def is_listening() -> bool:
        assert server.poll() is None, "MediaMTX did not start"
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    with subprocess.Popen([program, "mediamtx.yml"], cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(is_listening)
            address = f"rtsp://{LOOPBACK}:{port}/live"
            yield address, ["-f", "rtsp", "-rtsp_transport", "tcp", address]
        finally:
            server.kill()


@cache
def _frames(is_burning: bool) -> list[bytes]:
    make = footage.fire_frame if is_burning else footage.people_frame
    return [make(number / footage.RATE).tobytes() for number in range(footage.RATE)]


class Feed:
    """A street in real time, until it is left. Set `is_burning` to plant a fire."""

    def __init__(self, output: list[str]) -> None:
        self.is_burning = False
        source = f"-f rawvideo -pix_fmt rgb24 -s {footage.WIDTH}x{footage.HEIGHT} -r {footage.RATE} -probesize 32 -i -"
        sensor = "-vf format=yuv420p,noise=alls=4:allf=t"
        encoding = f"{sensor} -c:v libx264 -preset ultrafast -tune zerolatency -g {footage.RATE}"
        self._command = ["ffmpeg", "-v", "fatal", *source.split(), *encoding.split(), *output]

    def __enter__(self) -> Self:
        _frames(True), _frames(False)
        self._encoder = subprocess.Popen(self._command, stdin=subprocess.PIPE, bufsize=0)
        self._thread = threading.Thread(target=self._play)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """As when the power fails: nothing says goodbye."""
        self._encoder.kill()
        self._encoder.wait()
        self._thread.join()

    def _play(self) -> None:
        assert self._encoder.stdin
        start = time.monotonic()
        with suppress(BrokenPipeError), self._encoder.stdin as pipe:
            for number in itertools.count():
                time.sleep(max(0, start + number / footage.RATE - time.monotonic()))
                pipe.write(_frames(self.is_burning)[number % footage.RATE])
