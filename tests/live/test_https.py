"""HLS over https, where every request must meet a trusted certificate. The servers are real, on loopback."""

import ssl
import subprocess
from collections import deque
from functools import partial
from http.server import SimpleHTTPRequestHandler
from itertools import islice
from pathlib import Path
from typing import ClassVar

import pytest

from tests import streams
from tests.streams import PASSWORD, USERNAME
from tool_runtime.live import https
from tool_runtime.live.address import with_login
from tool_runtime.live.stream import StreamError, connect

RATE = 10


class Files(SimpleHTTPRequestHandler):
    """It answers ranges, and redirects what is under /moved."""

    heard: ClassVar[list[str]] = []

    def do_GET(self) -> None:
        self.heard.append(self.path)
        if self.path.startswith("/moved/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.end_headers()
        elif wanted := self.headers["Range"]:
            first, last = map(int, wanted.removeprefix("bytes=").split("-"))
            self.send_response(206)
            self.end_headers()
            self.wfile.write(Path(self.translate_path(self.path)).read_bytes()[first : last + 1])
        else:
            super().do_GET()

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def trusted(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> ssl.SSLContext:
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "camera.pem"))
    Files.heard.clear()
    return streams.self_signed(tmp_path / "camera.pem")


def record(folder: Path, options: str = "", flags: str = "omit_endlist") -> None:
    """Three seconds in three segments. Under a playlist that has ended, a reader gives up at once."""
    source = f"-v error -f lavfi -i testsrc2=s=64x36:r={RATE}:d=3 -c:v libx264 -preset ultrafast -g {RATE}"
    output = f"-f hls -hls_time 1 -hls_flags {flags} {options} live.m3u8"
    subprocess.run(["ffmpeg", *source.split(), *output.split()], cwd=folder, check=True)


def key_frames(address: str, frames: int = 2 * RATE + 1) -> int:
    with connect(address, deque()) as (_, chunks):
        return sum(chunk.is_key for chunk in islice(chunks, frames))


def test_live_camera_is_read_behind_its_password(tmp_path: Path, trusted: ssl.SSLContext) -> None:
    with streams.hls_server(tmp_path, trusted) as (address, output), streams.Feed(output):
        streams.eventually((tmp_path / "live.m3u8").exists)

        assert key_frames(with_login(address, USERNAME, PASSWORD), 3 * streams.footage.RATE) == 3
        with pytest.raises(StreamError, match="it refuses the user name or password"):
            key_frames(with_login(address, USERNAME, "wrong"))


@pytest.mark.parametrize(
    ("options", "flags"),
    [("", ""), ("-hls_segment_type fmp4", ""), ("-hls_enc 1 -hls_enc_key 0123456789abcdef", ""), ("", "+single_file")],
)
def test_plain_fragmented_encrypted_and_ranged_segments_are_read_past_a_redirect(
    tmp_path: Path, trusted: ssl.SSLContext, options: str, flags: str
) -> None:
    record(tmp_path, options, f"omit_endlist{flags}")
    with streams.serving(partial(Files, directory=tmp_path), trusted) as origin:
        assert key_frames(f"{origin}/moved/live.m3u8") == 3

    assert {path for path in Files.heard if path.startswith("/moved")} == {"/moved/live.m3u8"}


@pytest.mark.parametrize(("is_secure", "cause"), [(True, "certificate may not be trusted"), (False, "not https")])
def test_no_segment_is_asked_of_a_server_without_a_trusted_certificate(
    tmp_path: Path, trusted: ssl.SSLContext, is_secure: bool, cause: str
) -> None:
    files, untrusted = partial(Files, directory=tmp_path), streams.self_signed(tmp_path / "other.pem")
    with streams.serving(files, trusted) as origin, streams.serving(files, untrusted if is_secure else None) as other:
        record(tmp_path, f"-hls_base_url {other}/", flags="0")
        with pytest.raises(StreamError, match=cause):
            key_frames(f"{origin}/live.m3u8")

    assert set(Files.heard) == {"/live.m3u8"}


def test_a_lost_segment_does_not_end_the_stream(tmp_path: Path, trusted: ssl.SSLContext) -> None:
    record(tmp_path)
    (tmp_path / "live1.ts").unlink()
    with streams.serving(partial(Files, directory=tmp_path), trusted) as origin:
        assert key_frames(f"{origin}/live.m3u8", RATE + 1) == 2


def test_a_segment_past_the_limit_is_refused(
    tmp_path: Path, trusted: ssl.SSLContext, monkeypatch: pytest.MonkeyPatch
) -> None:
    record(tmp_path, flags="0")
    monkeypatch.setattr(https, "MAX_BYTES", 1000)
    with (
        streams.serving(partial(Files, directory=tmp_path), trusted) as origin,
        pytest.raises(StreamError, match="a segment of it takes over"),
    ):
        key_frames(f"{origin}/live.m3u8")
