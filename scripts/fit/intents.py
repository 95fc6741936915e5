"""Fit the playbook's classifier: python scripts/fit/intents.py

It learns from examples.toml and from the sandbox's train split, cut into clauses as a question would be.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from scipy.sparse import csr_array

from analysis.questions.cameras import lift_cameras
from analysis.questions.clauses import is_worded, split
from analysis.questions.intents import BUCKETS, WEIGHTS, Matrix, closeness, meaning, spelling
from analysis.questions.keywords import keywords_in
from analysis.questions.marks import Marks
from analysis.questions.reading import ALARMS, LIKELY
from analysis.questions.spelled_out import lift_names_and_times
from analysis.questions.text import data
from training.sandbox.asks import TOOLS
from training.sandbox.cases import case_for
from training.sandbox.clauses import Scope, bound, scope_in, scoped
from training.sandbox.phrasings import Writer, families, is_held_out, words
from training.sandbox.typos import mistyped

LANDMARKS, ROUNDS = 1200, 100
SPELLING_WEIGHT, RIDGE = 1.0, 0.4
INTENTS = list(data("examples"))
LABELS = {"plate": ("plates",), "person": ("match",), "vehicle": ("match",), "pose_violence": ("pose", "violence")}
Example = tuple[str, tuple[str, ...]]


def clauses_in(line: str, intent: str, draw: int) -> list[str]:
    """Every other draw names a camera and a time, and may be mistyped."""
    writer = Writer("train", Random(f"{line} {draw}"))
    case, marks = case_for([intent], writer), Marks()
    text = writer.expand(line)
    if any(is_held_out(text, name, "train") for name in (f"requests/{intent}", "frames/topic")):
        return []
    text, _ = bound(mistyped(text, writer.rng) if draw % 2 else text, intent, case, writer)
    scope = scope_in(case, writer, case.cameras[0])
    text = scoped(text, scope if draw % 2 and intent != "chat" else Scope(()), writer, inside=True)
    text = lift_cameras(lift_names_and_times(text, case.looks, marks), case.looks, marks)
    kept = [clause for clause in split(text, marks) if not clause.dismissed and is_worded(clause.text, True)]
    return [marks.readable(clause.text) for clause in kept]


def requests() -> Iterator[tuple[list[str], tuple[str, ...]]]:
    for intent in [*TOOLS, "chat"]:
        lines = list(families(f"requests/{intent}", "train"))
        if f"{intent}_topic" in words():
            lines += [frame.replace("{topic}", f"{{{intent}_topic}}") for frame in families("frames/topic", "train")]
        for line in lines:
            for draw in range(2 + min(2, len(re.findall("[({]", line))) + line.count("|") // 2):
                yield clauses_in(line, intent, draw), LABELS.get(intent, (intent,))


def written() -> list[Example]:
    """These are few and chosen for being hard, so the fit keeps closer to them."""
    lists = data("examples").items()
    return [(text, (intent,)) for intent, lines in lists for text in re.split(r" \| |\n", lines.strip())]


def asides() -> Iterator[Example]:
    for line in families("frames/context", "train"):
        for draw in range(1 + line.count("|")):
            yield from ((text, ("aside",)) for text in clauses_in(line.replace("{request}", ""), "chat", 2 * draw))
    for line in families("frames/join", "train"):
        yield from ((text, ("aside",)) for text in clauses_in(re.sub(r"\{\w\}", ".", line), "chat", 0))


def fit(examples: Sequence[Example], landmarks: Matrix, rounds: int = ROUNDS) -> tuple[Matrix, Matrix]:
    """Weights for closeness to each landmark, and for each bucket of spelling."""
    texts = [text for text, _ in examples]
    values, vectors = np.linalg.eigh(closeness(landmarks, landmarks).astype(np.float64))
    whiten = vectors / np.sqrt(values + 1e-3)
    near, spelt = (closeness(meaning(texts), landmarks) @ whiten).astype(np.float32), spelling_matrix(texts)

    trusted = set(written())
    ridge = np.array([[RIDGE / 8 if example in trusted else RIDGE] for example in examples], np.float32)
    # Conjugate gradients for every intent at once, which reads the large matrix far less often than one by one.
    left = np.array([[intent in labels for intent in INTENTS] for _, labels in examples], np.float32)
    duals, direction = np.zeros_like(left), left.copy()
    for _ in range(rounds):
        pushed = near @ (near.T @ direction) + SPELLING_WEIGHT * (spelt @ (spelt.T @ direction)) + ridge * direction
        error = (left**2).sum(axis=0)
        length = error / (direction * pushed).sum(axis=0)
        duals, left = duals + length * direction, left - length * pushed
        direction = left + (left**2).sum(axis=0) / error * direction
    return whiten @ (near.T @ duals), SPELLING_WEIGHT * (spelt.T @ duals)


def spelling_matrix(texts: Sequence[str]) -> csr_array:
    rows = [spelling(text) for text in texts]
    values = np.concatenate([np.full(len(row), max(1, len(row)) ** -0.5, np.float32) for row in rows])
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((values, [bucket for row in rows for bucket in row], starts), (len(rows), BUCKETS))


def labelled(
    stories: list[tuple[list[str], tuple[str, ...]]], landmarks: Matrix, first: tuple[Matrix, Matrix]
) -> Iterator[Example]:
    """In a request of several clauses, those that a first fit finds to ask for nothing become asides."""
    for texts, labels in stories:
        scores = closeness(meaning(texts), landmarks) @ first[0] + spelling_matrix(texts) @ first[1]
        own = scores[:, INTENTS.index(labels[-1])]
        for text, score, row in zip(texts, own, scores, strict=True):
            if labels == ("chat",) or score == own.max() or score > LIKELY or {*labels} & {*keywords_in(text)}:
                yield text, labels[-1:]
            elif not keywords_in(text) and (INTENTS[row.argmax()] not in ALARMS or row.max() < LIKELY):
                yield text, ("aside",)


def main() -> None:
    drawn = list(requests())
    plain = list(
        dict.fromkeys([*written(), *asides(), *((texts[0], labels) for texts, labels in drawn if len(texts) == 1)])
    )
    stories = [(texts, labels) for texts, labels in drawn if len(texts) > 1]
    meaning([*(text for text, _ in plain), *(text for texts, _ in stories for text in texts)])

    chosen = meaning(Random(0).sample([text for text, _ in plain], LANDMARKS))
    stored = np.round(chosen * 127 / np.abs(chosen).max(axis=1, keepdims=True)).astype(np.int8)
    landmarks = (stored / np.linalg.norm(stored, axis=1, keepdims=True)).astype(np.float32)
    everything = list(dict.fromkeys([*plain, *labelled(stories, landmarks, fit(plain, landmarks, ROUNDS // 3))]))
    by_meaning, by_spelling = fit(everything, landmarks)
    arrays = {"meaning_weights": by_meaning.astype(np.float32), "spelling_weights": by_spelling.astype(np.float16)}
    np.savez_compressed(WEIGHTS, landmarks=stored, allow_pickle=False, **arrays)
    print(f"Fitted on {len(everything):,} clauses.")


if __name__ == "__main__":
    main()
