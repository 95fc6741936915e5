"""Zero-shot scoring: how much better some sentences fit a picture than others do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tool_runtime.models.embedder import embedder

Scores = NDArray[np.float32]


def logits(embeddings: NDArray[np.float32], sentences: Sequence[str]) -> Scores:
    """The embedder's log-odds that a sentence fits a picture: a row a picture, a column a sentence."""
    model = embedder()
    return (model.logit_scale * embeddings @ model.embed_texts(sentences).T + model.logit_bias).astype(np.float32)


def worded_logits(embeddings: NDArray[np.float32], phrases: Sequence[str], wordings: Sequence[str]) -> Scores:
    """As `logits`, averaged over wordings such as "a photo of {}"."""
    each = [logits(embeddings, [words.format(phrase) for phrase in phrases]) for words in wordings]
    return np.asarray(np.mean(each, axis=0), np.float32)


def best_fit(embeddings: NDArray[np.float32], sentences: Sequence[str]) -> Scores:
    """For each picture, a smooth maximum of the sentences' logits."""
    return np.asarray(np.logaddexp.reduce(logits(embeddings, sentences), axis=1), np.float32)


def calibrated(values: ArrayLike, threshold: float, width: float) -> Scores:
    """Scores from 0 to 1: 0.5 at `threshold`, and 0.73 at one `width` above it."""
    return np.asarray(0.5 + 0.5 * np.tanh((np.asarray(values) - threshold) / width / 2), np.float32)


@dataclass(frozen=True)
class Contrast:
    """What is sought, against the harmless things that it could be taken for."""

    positive: tuple[str, ...]
    negative: tuple[str, ...]
    threshold: float = 0.0
    """The margin that scores 0.5."""
    width: float = 1.0

    def margins(self, embeddings: NDArray[np.float32]) -> Scores:
        """In logits, for each picture."""
        return best_fit(embeddings, self.positive) - best_fit(embeddings, self.negative)

    def scores(self, embeddings: NDArray[np.float32]) -> Scores:
        return calibrated(self.margins(embeddings), self.threshold, self.width)
