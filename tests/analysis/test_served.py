"""Against a scripted server, for the replies that a real one seldom gives."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import pytest

from analysis.policies.base import PolicyError
from analysis.policies.load import load_policy
from analysis.policies.served import ServedModel
from analysis.turns import render_answer
from tests.analysis.world import World, asking, call
from tool_runtime.errors import InputError

FIRE = asking("detect_fire_smoke")


@dataclass
class Endpoint:
    url: str = ""
    replies: list[tuple[int, object]] = field(default_factory=list)
    requests: list[dict[str, Any]] = field(default_factory=list)

    def will_say(self, *turns: str | None) -> None:
        self.replies += [(200, {"choices": [{"message": {"content": turn}}]}) for turn in turns]


@pytest.fixture
def endpoint() -> Iterator[Endpoint]:
    script = Endpoint()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            script.requests.append(body | {"path": self.path, "key": self.headers["Authorization"]})
            status, reply = script.replies.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        script.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield script
        server.shutdown()


def test_model_and_key_come_from_the_environment(endpoint: Endpoint, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in {"VTO_POLICY": endpoint.url, "VTO_POLICY_MODEL": "qwen", "VTO_POLICY_API_KEY": "k3y"}.items():
        monkeypatch.setenv(name, value)
    endpoint.will_say(call("detect_fire_smoke"), render_answer("Done."))
    run = World().run(FIRE, load_policy(None))
    first = endpoint.requests[0]
    assert (run.verdict, run.policy) == ("clear", f"qwen at {endpoint.url}/v1")
    assert (first["path"], first["model"], first["key"]) == ("/v1/chat/completions", "qwen", "Bearer k3y")
    assert "yard.mp4" in first["grammar"] == first["structured_outputs"]["grammar"]


def test_a_server_that_refuses_grammars_is_asked_without(endpoint: Endpoint) -> None:
    endpoint.replies.append((400, {"error": "unknown field"}))
    endpoint.will_say(None, call("detect_fire_smoke"), render_answer("Done."))
    run = World().run(FIRE, ServedModel(endpoint.url, "m"))
    assert [step.result.status for step in run.steps] == ["failed", "not_found"]
    assert ["grammar" in request for request in endpoint.requests] == [True, False, False, False]


@pytest.mark.parametrize("reply", [(500, "bad key s3cret"), (200, {"choices": []}), (200, "<html>")])
def test_a_failing_server_ends_the_run_without_showing_the_key(endpoint: Endpoint, reply: tuple[int, object]) -> None:
    endpoint.replies.append(reply)
    with pytest.raises(PolicyError, match="the model server at") as raised:
        World().run(FIRE, ServedModel(endpoint.url, "m", "s3cret"))
    assert "s3cret" not in str(raised.value)


def test_credentials_in_the_url_stay_out_of_the_name() -> None:
    assert load_policy("https://me:pw@models.example/v1/?key=abc").name == "https://models.example/v1"


def test_policies_that_do_not_exist_are_refused_with_the_cause(tmp_path: Path) -> None:
    causes = {str(tmp_path): "not a policy", "gpt": "unknown policy", "http://": "URL"}
    for spec, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            load_policy(spec)
