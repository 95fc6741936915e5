"""What a clause asks for, by kernel ridge regression on the examples' meaning and spelling."""

import re
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from analysis.questions.algebra import Matrix, inner, solve
from analysis.questions.text import data, fold
from tool_runtime.cache import Arrays, cached_arrays, entry

SHARPNESS = 2.0
SPELLING_WEIGHT = 0.5
RIDGE = 0.1
BUCKETS = 16384


def scores_of(texts: Sequence[str]) -> list[dict[str, float]]:
    """For each text, every intent with a score of about 0 to 1, best first."""
    if not texts:
        return []
    fitted = _fitted()
    scores = inner(_closeness(_meaning(texts), fitted["meaning"]), fitted["meaning_weights"])
    scores += inner(_spelling(texts), fitted["spelling_weights"])
    return [dict(sorted(zip(data("examples"), row, strict=True), key=lambda pair: -pair[1])) for row in scores.tolist()]


def warm_up() -> None:
    from tool_runtime.models.sentences import sentence_encoder

    sentence_encoder().warm_up()
    _fitted()


@cache
def _fitted() -> Arrays:
    from tool_runtime.models.sentences import sentence_encoder

    key = (sentence_encoder().id, data("examples"), SHARPNESS, SPELLING_WEIGHT, RIDGE, BUCKETS)
    return cached_arrays(entry("questions", "classifier.npz", *key), _fit)


def _fit() -> Arrays:
    groups = [re.split(r" \| |\n", lines.strip()) for lines in data("examples").values()]
    texts = [text for group in groups for text in group]
    wanted = np.repeat(np.eye(len(groups), dtype=np.float32), list(map(len, groups)), axis=1)
    meaning, spelling = _meaning(texts), _spelling(texts)
    kernel = _closeness(meaning, meaning) + SPELLING_WEIGHT * (spelling @ spelling.T)
    weights = solve(kernel + RIDGE * np.eye(len(texts), dtype=np.float32), wanted)
    return {"meaning": meaning, "meaning_weights": weights, "spelling_weights": SPELLING_WEIGHT * weights @ spelling}


def _closeness(a: Matrix, b: Matrix) -> Matrix:
    closeness: Matrix = np.exp(SHARPNESS * (inner(a, b) - 1))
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
