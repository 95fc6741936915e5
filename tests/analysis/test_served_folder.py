"""Against a mock of vLLM's LoRA endpoints, written from its documentation. No real vLLM takes part."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import pytest

from analysis.episode import Episode
from analysis.policies.base import PolicyError
from analysis.policies.card import Card
from analysis.policies.load import load_served
from analysis.prompts import messages
from tests.analysis.world import TOOLS, asking, call, looks_of

BASE = "Qwen/Qwen3-VL-8B-Instruct"
EPISODE = Episode("Fire?", asking("detect_fire_smoke"), looks_of("yard.mp4"), TOOLS)


@dataclass
class Vllm:
    url: str = ""
    base: str = BASE
    updating: bool = True
    adapters: dict[str, str] = field(default_factory=dict)
    chats: list[dict[str, Any]] = field(default_factory=list)

    def answer(self, route: str, body: dict[str, Any]) -> tuple[int, object]:
        models = {"main": self.base} | self.adapters
        if route == "/v1/models":
            return 200, {"data": [{"id": name, "root": root} for name, root in models.items()]}
        if route == "/v1/chat/completions" and body["model"] in models:
            self.chats.append(body | {"weights": models[body["model"]]})
            return 200, {"choices": [{"message": {"content": call("detect_fire_smoke")}}]}
        if route == "/v1/load_lora_adapter" and self.updating:
            if body["lora_name"] in self.adapters:
                return 400, {"error": {"message": "already loaded"}}
            self.adapters[body["lora_name"]] = body["lora_path"]
            return 200, "Success"
        if route == "/v1/unload_lora_adapter" and self.adapters.pop(body["lora_name"], None):
            return 200, "Success"
        return 404, {"detail": "Not Found"}


@pytest.fixture
def vllm() -> Iterator[Vllm]:
    mock = Vllm()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            status, reply = mock.answer(self.path, json.loads(body or "{}"))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        mock.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        server.shutdown()


def trained(folder: Path, adapter: bool = True) -> str:
    folder.mkdir()
    (folder / ("adapter_config.json" if adapter else "config.json")).write_text("{}")
    (folder / ("adapter_model.safetensors" if adapter else "model.safetensors")).write_text(folder.name)
    Card(name="tuned", base=BASE if adapter else None, brief=True).write(folder)
    return str(folder)


def test_an_adapter_is_loaded_once_and_asked_with_the_brief_prompt(vllm: Vllm, tmp_path: Path) -> None:
    folder = trained(tmp_path / "first")
    load_served(folder, vllm.url).load()
    assert load_served(folder, vllm.url).write(EPISODE) == call("detect_fire_smoke")
    assert list(vllm.adapters.values()) == [folder]
    assert (vllm.chats[0]["weights"], vllm.chats[0]["messages"]) == (folder, messages(EPISODE, brief=True))


def test_a_run_under_way_keeps_its_adapter_through_a_promotion(vllm: Vllm, tmp_path: Path) -> None:
    old, new = trained(tmp_path / "old"), trained(tmp_path / "new")
    running = load_served(old, vllm.url)
    running.write(EPISODE)
    load_served(new, vllm.url).load()
    load_served(old, vllm.url).unload()
    load_served(old, vllm.url).unload()
    assert list(vllm.adapters.values()) == [new]
    running.write(EPISODE)
    assert [chat["weights"] for chat in vllm.chats] == [old, old]


def test_a_server_that_loads_no_adapters_is_told_how_to(vllm: Vllm, tmp_path: Path) -> None:
    vllm.updating = False
    with pytest.raises(PolicyError, match="VLLM_ALLOW_RUNTIME_LORA_UPDATING"):
        load_served(trained(tmp_path / "first"), vllm.url).load()


@pytest.mark.parametrize("adapter", [True, False])
def test_a_server_with_other_weights_never_stands_in(vllm: Vllm, tmp_path: Path, adapter: bool) -> None:
    folder, vllm.base = trained(tmp_path / "first", adapter), "other/model"
    with pytest.raises(PolicyError, match="runs other/model"):
        load_served(folder, vllm.url).write(EPISODE)
    vllm.base = BASE if adapter else folder
    load_served(folder, vllm.url).write(EPISODE)
    assert [chat["weights"] for chat in vllm.chats] == [folder]
