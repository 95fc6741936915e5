"""Real streams on loopback. tests/e2e/test_live.py takes an RTSP camera through the whole site."""

import socket
import subprocess
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest

from tests import streams
from tests.streams import PASSWORD, USERNAME, Feed, eventually
from tool_runtime.live import camera as cameras
from tool_runtime.live import pace, ring
from tool_runtime.live.address import with_login
from tool_runtime.live.camera import Camera
from tool_runtime.live.orders import Areas, Wants
from tool_runtime.live.reports import Judged, Seen, Sighting
from tool_runtime.live.sentry import Sentry
from tool_runtime.live.stream import StreamError, connect
from tool_runtime.live.watch import Post

FIRE = Wants(("fire",))


@pytest.fixture
def hls(tmp_path: Path) -> Iterator[tuple[str, list[str]]]:
    with streams.hls_server(tmp_path) as (address, output):
        yield with_login(address, USERNAME, PASSWORD), output


@pytest.fixture(autouse=True)
def _impatient(monkeypatch: pytest.MonkeyPatch) -> None:
    for name, seconds in {"FIRST_PATIENCE_S": 2, "PROOF_S": 0.5, "LATE_S": 0.5, "HOLE_S": 1.5}.items():
        monkeypatch.setattr(pace, name, seconds)


def refusal(address: str, any_certificate: bool = False) -> pytest.ExceptionInfo[StreamError]:
    with pytest.raises(StreamError) as caught, connect(address, deque(), any_certificate):
        pass
    return caught


def test_hls_camera_sees_a_fire_dies_and_comes_back(hls: tuple[str, list[str]], tmp_path: Path) -> None:
    told: list[Seen | Judged] = []
    camera = Camera(hls[0], Post(lambda: Sentry(FIRE, Areas()), None, tmp_path / "ring", told.append))
    camera.start()
    try:
        with Feed(hls[1]) as feed:
            eventually(lambda: camera.status().is_ready and not camera.status().faults)
            assert told == []
            feed.is_burning = True
            assert eventually(lambda: told)[0].sighting.kind == "fire"
        eventually(lambda: "dead" in camera.status().faults)
        with Feed(hls[1]):
            eventually(lambda: not camera.status().faults)
    finally:
        camera.stop()


def test_judge_that_cannot_keep_up_shows_and_costs_no_recording(
    hls: tuple[str, list[str]], tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    class Stuck(Sentry):
        def see(self, at_s: float, *_: object, **__: object) -> list[Sighting]:
            if at_s:
                released.wait()
            return []

    released = threading.Event()
    monkeypatch.setattr(ring, "SEGMENT_S", 1)
    monkeypatch.setattr(cameras, "DROP_AFTER_S", 1.5)
    camera = Camera(hls[0], Post(lambda: Stuck(FIRE, Areas()), None, tmp_path / "ring", print))
    with Feed(hls[1]):
        camera.start()
        try:
            eventually(lambda: "behind" in camera.status().strain)
            recorded = len(ring.segments_in(tmp_path / "ring"))
            eventually(lambda: len(ring.segments_in(tmp_path / "ring")) > recorded + 3)
            released.set()
            eventually(lambda: camera.status().missed_s)
        finally:
            released.set()
            camera.stop()


def test_refused_password_is_named_and_never_quoted(
    hls: tuple[str, list[str]], caplog: pytest.LogCaptureFixture
) -> None:
    caplog.set_level("DEBUG")
    wrong = "hunter" + str(2)  # or the traceback's own source line would hold it
    caught = refusal(with_login(hls[0], USERNAME, wrong))
    assert str(caught.value) == "it refuses the user name or password"
    assert wrong not in "".join(traceback.format_exception(caught.value)) + caplog.text


@pytest.mark.parametrize(
    ("is_local", "cause"), [(False, "finished recording"), (True, "not a stream that may be read")]
)
def test_playlist_is_refused_if_it_has_ended_or_names_a_local_file(
    hls: tuple[str, list[str]], tmp_path: Path, is_local: bool, cause: str
) -> None:
    """Only a playlist whose segment could be read gets as far as the first cause."""
    segment = tmp_path / "a.ts"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=s=64x36:d=1", segment], check=True)
    named = segment.as_uri() if is_local else segment.name
    (tmp_path / "live.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{named}\n#EXT-X-ENDLIST\n")
    assert cause in str(refusal(hls[0]).value)


@pytest.mark.parametrize("scheme", ["rtsps", "https"])
def test_nothing_is_sent_to_a_camera_whose_certificate_is_not_trusted(
    scheme: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    context = streams.self_signed(certificate := tmp_path / "camera.pem")

    def visit(any_certificate: bool = False) -> tuple[bool, str]:
        """Whether the camera got a request, and the watcher's complaint."""
        heard: list[bytes] = []

        def listen() -> None:
            with suppress(OSError), context.wrap_socket(server.accept()[0], server_side=True) as secure:
                heard.append(secure.recv(1000))
            server.close()

        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"{scheme}://127.0.0.1:{server.getsockname()[1]}/live"
            (camera := threading.Thread(target=listen, daemon=True)).start()
            cause = str(refusal(address, any_certificate).value)
            camera.join()
        return any(heard), cause

    assert visit() == (False, "no secure connection could be made; its certificate may not be trusted")
    assert visit(any_certificate=True)[0]
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert visit()[0]
