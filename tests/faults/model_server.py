"""A model server that can be cut off. Its model looks for the fire last, so a run that skips ahead misses it."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from analysis.records import Decision
from analysis.turns import render_answer, render_call

FILE = "fire.mp4"
TOOLS = ["recognize_scene", "recognize_scene", "detect_fire_smoke"]


class ModelServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.is_cut_off = False
        self.round = 0

    def call(self, number: int) -> Decision:
        """The first two differ from round to round, so that no cache answers them."""
        labels = {"labels": ["street", f"room {self.round}.{number}"]} if TOOLS[number] == "recognize_scene" else {}
        return Decision(thought="I look.", tool=TOOLS[number], input={"media": FILE, **labels})


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_GET(self) -> None:
        self._reply({"data": [{"id": "scripted"}]})

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        done = sum(message["role"] == "assistant" for message in messages)
        if not self.server.is_cut_off:
            text = render_call(self.server.call(done)) if done < len(TOOLS) else render_answer("All clear.")
            self._reply({"choices": [{"message": {"content": text}}]})

    def _reply(self, body: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None: ...
