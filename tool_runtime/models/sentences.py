"""The meaning of a sentence, in any of some fifty languages."""

import json
from collections.abc import Sequence

import numpy as np

from tool_runtime.models.base import Model, Resident, Vectors, unit
from tool_runtime.models.quick_tokenizer import tokenize
from tool_runtime.models.runtime import Graph
from tool_runtime.models.sources import Pin
from tool_runtime.models.text_cache import TextCache


class SentenceEncoder(Model):
    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        self.width: int = json.loads((pin.path / "config.json").read_bytes())["hidden_size"]
        self._encoder = self.network(Graph("bert:sentences", cpu_batch=16, gpu_batch=256))
        self._texts = TextCache(pin, self.width, self._encode_new)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors. Only a text's first 128 tokens count."""
        return self._texts.vectors(texts)

    def warm_up(self) -> None:
        self._encode_new(["Is anything wrong here?"])

    def _encode_new(self, texts: list[str]) -> Vectors:
        tokens = [(np.array(ids, np.int64),) for ids in tokenize(self.pin, texts)]
        return unit(self._encoder().run(tokens), self.width)


sentence_encoder = Resident("sentences", SentenceEncoder)
