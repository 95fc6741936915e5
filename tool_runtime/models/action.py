"""Short clips and texts in one space: X-CLIP."""

import json
from collections.abc import Sequence

import numpy as np

from tool_runtime.cores import side_by_side
from tool_runtime.models.base import Model, Picture, Resident, Vectors, resized, unit
from tool_runtime.models.runtime import Graph
from tool_runtime.models.sources import Pin
from tool_runtime.models.text_cache import TextCache

TEXT_TOKENS = 16


class ActionEncoder(Model):
    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        config = json.loads((pin.path / "config.json").read_bytes())
        self.width: int = config.get("projection_dim", 512)
        self._frames: int = config["vision_config"].get("num_frames", 8)
        self._input_px: int = config["vision_config"].get("image_size", 224)
        self._clip_tower = self.network(Graph("xclip:clips", gpu_batch=32))
        self._text_tower = self.network(Graph("xclip:texts", cpu_batch=16))
        self._texts = TextCache(pin, self.width, self._embed_new_texts)

    def embed_clips(self, clips: Sequence[Sequence[Picture]]) -> Vectors:
        """A clip may have any number of frames: as many as the model takes are picked from it evenly."""
        examples = side_by_side(lambda clip: (self._stacked(clip),), clips)
        return unit(self._clip_tower().run(examples) if examples else [], self.width)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        return self._texts.vectors(texts)

    def warm_up(self) -> None:
        self.embed_clips([[np.zeros((self._input_px, self._input_px, 3), np.uint8)]])

    def _stacked(self, clip: Sequence[Picture]) -> Picture:
        picks = np.linspace(0, len(clip) - 1, self._frames).round().astype(int)
        return np.stack([resized(clip[pick], self._input_px, self._input_px) for pick in picks])

    def _embed_new_texts(self, texts: list[str]) -> Vectors:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.pin.path / "tokenizer.json"))
        tokenizer.enable_truncation(TEXT_TOKENS)
        tokenizer.enable_padding(length=TEXT_TOKENS)
        tokens = [(np.array(encoding.ids, np.int64),) for encoding in tokenizer.encode_batch(texts)]
        return unit(self._text_tower().run(tokens), self.width)


action_encoder = Resident("action", ActionEncoder)
