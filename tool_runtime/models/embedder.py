"""Pictures and texts in one space: SigLIP 2."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from safetensors import safe_open

from tool_runtime.cores import side_by_side
from tool_runtime.models.base import Model, Picture, Resident, Vectors, resized, unit
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.runtime import Graph
from tool_runtime.models.sources import Pin
from tool_runtime.models.text_cache import TextCache

if TYPE_CHECKING:
    from tokenizers import Tokenizer

TEXT_TOKENS = 64


class Embedder(Model):
    """`sigmoid(logit_scale * cosine + logit_bias)` is the model's own belief that a text fits a picture."""

    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        config = json.loads((pin.path / "config.json").read_bytes())
        processing = json.loads((pin.path / "preprocessor_config.json").read_bytes())
        self.width: int = config["vision_config"].get("hidden_size", 768)
        self.input_px: int = processing["size"]["height"]
        """Pictures are squeezed to a square of this side. One that already has that size is not resampled."""
        self.logit_scale = float(np.exp(self._scalar("logit_scale")))
        self.logit_bias = self._scalar("logit_bias")
        self._resample: int = processing["resample"]
        self._picture_tower = self.network(Graph("siglip:pictures", gpu_batch=256))
        self._text_tower = self.network(Graph("siglip:texts", cpu_batch=4, gpu_batch=256))
        self._tokenizer = Lazy(self._load_tokenizer)
        self._texts = TextCache(pin, self.width, self._embed_new_texts)

    def embed_pictures(self, pictures: Sequence[Picture]) -> Vectors:
        squares = side_by_side(lambda each: (resized(each, self.input_px, self.input_px, self._resample),), pictures)
        return unit(self._picture_tower().run(squares) if squares else [], self.width)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        return self._texts.vectors([text.lower() for text in texts])

    def warm_up(self) -> None:
        self.embed_pictures([np.zeros((self.input_px, self.input_px, 3), np.uint8)])

    def _embed_new_texts(self, texts: list[str]) -> Vectors:
        tokens = [(np.array(encoding.ids, np.int64),) for encoding in self._tokenizer().encode_batch(texts)]
        return unit(self._text_tower().run(tokens), self.width)

    def _load_tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        tokenizer: Tokenizer = Tokenizer.from_file(str(self.pin.path / "tokenizer.json"))
        tokenizer.enable_truncation(TEXT_TOKENS)
        tokenizer.enable_padding(length=TEXT_TOKENS, pad_id=(tokenizer.padding or {}).get("pad_id", 0))
        return tokenizer

    def _scalar(self, name: str) -> float:
        for path in self.pin.path.glob("model*.safetensors"):
            with safe_open(path, "numpy") as weights:
                if name in set(weights.keys()):
                    return float(weights.get_tensor(name).item())
        raise KeyError(name)


embedder = Resident("embedder", Embedder)
