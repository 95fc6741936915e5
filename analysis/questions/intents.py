"""What a clause asks for, by kernel ridge regression on its meaning and spelling."""

import math
import re
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from analysis.questions.text import data, fold

WEIGHTS = Path(__file__).parent / "data" / "intents.npz"
"""Made by scripts/fit/intents.py."""
SHARPNESS = 2.0
BUCKETS = 16384
Matrix = NDArray[np.float32]


def scores_of(texts: Sequence[str]) -> list[dict[str, float]]:
    """For each text, every intent with a score of about 0 to 1, best first."""
    if not texts:
        return []
    fitted = _fitted()
    scores = closeness(meaning(texts), fitted["landmarks"]) @ fitted["meaning_weights"]
    for row, text in zip(scores, texts, strict=True):
        buckets = spelling(text)
        row += fitted["spelling_weights"][buckets].sum(axis=0) / math.sqrt(max(1, len(buckets)))
    return [dict(sorted(zip(data("examples"), row, strict=True), key=lambda pair: -pair[1])) for row in scores.tolist()]


def warm_up() -> None:
    from tool_runtime.models.sentences import sentence_encoder

    sentence_encoder().warm_up()
    _fitted()


@cache
def _fitted() -> dict[str, Matrix]:
    with np.load(WEIGHTS) as arrays:
        fitted = {name: arrays[name].astype(np.float32) for name in arrays}
    fitted["landmarks"] /= np.linalg.norm(fitted["landmarks"], axis=1, keepdims=True)
    return fitted


def closeness(a: Matrix, b: Matrix) -> Matrix:
    near: Matrix = np.exp(SHARPNESS * (a @ b.T - 1))
    return near


def meaning(texts: Sequence[str]) -> Matrix:
    from tool_runtime.models.sentences import sentence_encoder

    return sentence_encoder().encode([text.lower().strip(" ?!.,¿¡。") for text in texts])


def spelling(text: str) -> list[int]:
    """Hashed words, word pairs and runs of four letters. A Chinese character counts as a word."""
    words = re.findall(r"[a-zа-я]+|\w", fold(text))
    runs = [f" {word} "[start : start + 4] for word in words for start in range(len(word) - 1)]
    features = [*words, *map(" ".join, zip(["^", *words], words, strict=False)), *runs]
    return sorted({zlib.crc32(feature.encode()) % BUCKETS for feature in features})
