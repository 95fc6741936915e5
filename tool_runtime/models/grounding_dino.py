"""Grounding DINO in torch. It wants a GPU: a picture takes several seconds on a CPU."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from tool_runtime.models import runtime
from tool_runtime.models.base import Picture
from tool_runtime.models.detections import Detections
from tool_runtime.models.grounding import Grounder
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.sources import Pin

FOUND_CONFIDENCE = 0.4
"""The threshold that the model's card uses, which becomes a score of 0.5."""
LEAST_SCORE = 0.1
MAX_IOU = 0.6


class GroundingDino(Grounder):
    draws_tight_boxes = True

    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        self._loaded = Lazy(self._load)
        self._lock = threading.Lock()

    def find(self, picture: Picture, phrases: Sequence[str]) -> Detections:
        import torch

        processor, tokenizer, model = self._loaded()
        words = [phrase.lower().replace(".", " ").strip() for phrase in phrases]
        with self._lock, torch.inference_mode():
            text = tokenizer(
                "".join(f"{each}. " for each in words),
                truncation=True,
                max_length=model.config.max_text_len,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            starts, ends = text.pop("offset_mapping")[0].numpy().T
            pixels = processor(images=picture, input_data_format="channels_last", return_tensors="pt")
            output = model(**pixels.to(model.device), **text.to(model.device))
        by_token = output.logits[0, :, : len(starts)].sigmoid().cpu().numpy()
        firsts = np.cumsum([0, *(len(each) + 2 for each in words)])
        owned = [
            (starts >= first) & (ends <= first + len(each)) & (ends > starts)
            for first, each in zip(firsts, words, strict=False)
        ]
        by_phrase = np.stack([by_token[:, tokens].max(axis=1, initial=0) for tokens in owned], axis=1)
        scores = np.interp(by_phrase.max(axis=1), (0, FOUND_CONFIDENCE, 1), (0, 0.5, 1)).astype(np.float32)

        centres, sizes = np.split(output.pred_boxes[0].cpu().numpy(), 2, axis=1)
        boxes = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1) * np.tile(picture.shape[1::-1], 2)
        boxes = boxes.astype(np.float32)
        keep = (scores >= LEAST_SCORE) & (boxes[:, :2] < boxes[:, 2:]).all(axis=1)
        labels = tuple(phrases[index] for index in by_phrase.argmax(axis=1)[keep])
        return Detections(boxes[keep], scores[keep], labels).without_duplicates(MAX_IOU)

    def _load(self) -> tuple[Any, Any, Any]:
        import transformers

        from tool_runtime.models.networks import pretrained

        folder = self.pin.path
        model = pretrained(transformers.GroundingDinoForObjectDetection, folder)
        return (
            transformers.GroundingDinoImageProcessor.from_pretrained(folder, local_files_only=True),
            transformers.BertTokenizer.from_pretrained(folder, local_files_only=True),
            model.to(runtime.torch_device()).eval(),
        )
