"""A model's first download, from a hub of the test's own."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from tool_runtime import pulse
from tool_runtime.models.roles import Choice, Role
from tool_runtime.models.sources import fetch

COMMIT = "a" * 40
NAME, WEIGHTS = "model.safetensors", b"weights"


class Hub(BaseHTTPRequestHandler):
    def answer(self) -> bytes:
        if "/tree/" in self.path:
            return json.dumps([{"type": "file", "path": NAME, "size": len(WEIGHTS), "oid": "b" * 40}]).encode()
        if "/api/" in self.path:
            return json.dumps({"id": "own/model", "sha": COMMIT, "siblings": [{"rfilename": NAME}]}).encode()
        return WEIGHTS

    def do_HEAD(self) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.answer())))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", "b" * 40)
        self.end_headers()

    def do_GET(self) -> None:
        self.do_HEAD()
        self.wfile.write(self.answer())


def test_a_download_is_a_sign_of_life(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    signs = pulse.Pulse()
    signs.at = 0
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub, signs.listening():
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        pin = fetch(Choice("own/model", COMMIT), Role("", (), (NAME,), ()))
        hub.shutdown()
    assert (pin.path / NAME).read_bytes() == WEIGHTS
    assert signs.at
