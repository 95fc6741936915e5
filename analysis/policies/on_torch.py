"""Any chat model that transformers knows, on CUDA or on the CPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from PIL.Image import Image
from transformers import DynamicCache

from analysis.policies.decoding import Logits


@dataclass(frozen=True)
class TorchModel:
    model: Any
    processor: Any

    def memory(self) -> "TorchMemory":
        return TorchMemory(self.model, self.processor)


class TorchMemory:
    def __init__(self, model: Any, processor: Any) -> None:
        self._model, self._processor = model, processor
        self._cache: Any = DynamicCache()
        self._pictures_from: int | None = None

    def read(self, tokens: list[int], start: int, rows: int, images: Sequence[Image]) -> Logits:
        if not start:
            self._cache = DynamicCache()
        for layer in self._cache.layers:  # one by one, since a pass that failed leaves them unequal
            if surplus := layer.get_seq_length() - start:
                layer.crop(-surplus)
        inputs = {"input_ids": torch.tensor([tokens])}
        if images:
            kinds = torch.tensor(self._processor.create_mm_token_type_ids([tokens]))
            inputs |= {"mm_token_type_ids": kinds, **self._processor.image_processor(images, return_tensors="pt")}
            self._pictures_from = int(kinds[0].argmax())
        elif self._pictures_from is None or start <= self._pictures_from:
            # Left to itself, Qwen3-VL would shift these by the last pictures that it saw, in whichever episode.
            inputs["position_ids"] = torch.arange(start, start + len(tokens))[None]
            self._pictures_from = None
        with torch.inference_mode():
            sent = {name: value.to(self._model.device) for name, value in inputs.items()}
            output = self._model(**sent, cache=self._cache, use_cache=True, logits_to_keep=rows)
        logits: Logits = output.logits[0].float().cpu().numpy()
        return logits
