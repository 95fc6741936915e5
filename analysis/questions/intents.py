"""What a clause asks for, by kernel ridge regression on the examples' meaning and spelling."""

import re
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from analysis.questions.text import data, fold
from tool_runtime.cache import Arrays, cached_arrays, entry

SHARPNESS = 2.0
SPELLING_WEIGHT = 0.5
RIDGE = 0.1
BUCKETS = 16384
Matrix = NDArray[np.float32]


def scores_of(texts: Sequence[str]) -> list[dict[str, float]]:
    """For each text, every intent with a score of about 0 to 1, best first."""
    if not texts:
        return []
    fitted = _fitted()
    scores = _closeness(_meaning(texts), fitted["meaning"]) @ fitted["meaning_weights"].T
    scores += _spelling(texts) @ fitted["spelling_weights"].T
    return [dict(sorted(zip(data("examples"), row, strict=True), key=lambda pair: -pair[1])) for row in scores.tolist()]


def warm_up() -> None:
    from tool_runtime.models.sentences import sentence_encoder

    sentence_encoder().warm_up()
    _fitted()


@cache
def _fitted() -> Arrays:
    """It holds nothing from any user, so it lies beside the model, for every site."""
    from tool_runtime.models.converted import derived_folder
    from tool_runtime.models.lock import pinned

    name = entry("", "intents.npz", data("examples"), SHARPNESS, SPELLING_WEIGHT, RIDGE, BUCKETS).name
    return cached_arrays(derived_folder(pinned("sentences")) / name, _fit)


def _fit() -> Arrays:
    groups = [re.split(r" \| |\n", lines.strip()) for lines in data("examples").values()]
    texts = [text for group in groups for text in group]
    wanted = np.repeat(np.eye(len(groups), dtype=np.float32), list(map(len, groups)), axis=1)
    meaning, spelling = _meaning(texts), _spelling(texts)
    kernel = _closeness(meaning, meaning) + SPELLING_WEIGHT * (spelling @ spelling.T)
    weights = np.linalg.solve(kernel + RIDGE * np.eye(len(texts), dtype=np.float32), wanted.T).T
    return {"meaning": meaning, "meaning_weights": weights, "spelling_weights": SPELLING_WEIGHT * weights @ spelling}


def _closeness(a: Matrix, b: Matrix) -> Matrix:
    closeness: Matrix = np.exp(SHARPNESS * (a @ b.T - 1))
    return closeness


def _meaning(texts: Sequence[str]) -> Matrix:
    from tool_runtime.models.sentences import sentence_encoder

    return sentence_encoder().encode([text.lower().strip(" ?!.,¿¡。") for text in texts])


def _spelling(texts: Sequence[str]) -> Matrix:
    """Unit vectors of hashed words, word pairs and runs of four letters. A Chinese character counts as a word."""
    vectors = np.zeros((len(texts), BUCKETS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        words = re.findall(r"[a-zа-я]+|\w", fold(text))
        runs = [f" {word} "[start : start + 4] for word in words for start in range(len(word) - 1)]
        features = [*words, *map(" ".join, zip(["^", *words], words, strict=False)), *runs]
        vector[[zlib.crc32(feature.encode()) % BUCKETS for feature in features]] = 1
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    return vectors
