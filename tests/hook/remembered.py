"""Within one test run, a real network sees each input once, in whichever process.

Nearly all test footage comes from one photograph, so many inputs come again.
"""

import hashlib
import os
import pickle
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from tool_runtime.models import runtime
from tool_runtime.models.runtime import Arrays, Graph
from tool_runtime.models.sources import Pin

FOLDER = "TESTS_REMEMBERED"
"""The variable that names where outputs are kept. A test that unsets it runs every inference."""
_load = runtime.load


class Remembering:
    def __init__(self, pin: Pin, graph: Graph) -> None:
        self._network, self._name = _load(pin, graph), repr((pin, graph, runtime.device()))
        self.labels = self._network.labels

    def run(self, examples: Sequence[Arrays]) -> list[Arrays]:
        if FOLDER not in os.environ:
            return self._network.run(examples)
        paths = [Path(os.environ[FOLDER], self._digest(example)) for example in examples]
        new = {path: example for path, example in zip(paths, examples, strict=True) if not path.exists()}
        for path, outputs in zip(new, self._network.run(list(new.values())), strict=True):
            (scratch := path.with_name(uuid4().hex)).write_bytes(pickle.dumps(outputs))
            scratch.replace(path)  # not `replacing`, which would wait for the disk each time
        return [pickle.loads(path.read_bytes()) for path in paths]

    def _digest(self, example: Arrays) -> str:
        digest = hashlib.sha256(self._name.encode())
        for array in example:
            digest.update(repr((array.shape, array.dtype)).encode() + array.tobytes())
        return digest.hexdigest()


def install() -> None:
    runtime.load = Remembering
