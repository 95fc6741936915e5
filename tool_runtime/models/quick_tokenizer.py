"""A tokenizer that starts at once.

Loading a multilingual Unigram vocabulary takes longer than all the rest of understanding a question. A text can only
be cut into pieces that occur in it, so the vocabulary is kept in SQLite, and the library is handed just those pieces.
The tokens are the same.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from tool_runtime.cache import replacing
from tool_runtime.models.converted import derived_folder
from tool_runtime.models.sources import Pin

if TYPE_CHECKING:
    from tokenizers import Tokenizer

MAX_TOKENS = 128
FIRST_PIECES = 4
"""Start, padding, end and unknown. Their ids are written elsewhere in tokenizer.json, so they keep their places."""


def tokenize(pin: Pin, texts: list[str]) -> list[list[int]]:
    """Each text's token ids, unpadded."""
    path = derived_folder(pin) / "vocabulary.sqlite"
    if not path.exists():
        _store(pin.path / "tokenizer.json", path)
    with closing(sqlite3.connect(path)) as store:
        frame, longest = store.execute("SELECT json, longest FROM frame").fetchone()
        tokenizer = _load(frame)
        if not longest:
            return [tokenizer.encode(text).ids for text in texts]
        parts = json.dumps([*_parts(tokenizer, texts, longest)])
        query = """SELECT * FROM pieces WHERE piece IN (SELECT value FROM json_each(?) UNION SELECT piece FROM kept)
                   ORDER BY id"""
        pieces = store.execute(query, [parts]).fetchall()
    description = json.loads(frame)
    description["model"]["vocab"] = [(piece, score) for piece, score, _ in pieces]
    tokenizer = _load(json.dumps(description))
    return [[pieces[place][2] for place in tokenizer.encode(text).ids] for text in texts]


def _load(description: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer: Tokenizer = Tokenizer.from_str(description)
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def _parts(tokenizer: "Tokenizer", texts: list[str], longest: int) -> set[str]:
    """Every stretch of the texts that could be a piece."""
    for special in tokenizer.get_added_tokens_decoder().values():
        texts = [side for text in texts for side in text.split(special.content)]
    normalized = (tokenizer.normalizer.normalize_str(text) for text in texts)
    words = {word for text in normalized for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)}
    return {word[at : at + length] for word in words for at in range(len(word)) for length in range(1, longest + 1)}


def _store(source: Path, path: Path) -> None:
    """Split a tokenizer into its pieces and the frame around them. Other kinds load quickly, and stay whole."""
    description = json.loads(source.read_bytes())
    model = description["model"]
    pieces, kept = [], []
    if model.get("type") == "Unigram" and description["normalizer"] and description["pre_tokenizer"]:
        pieces, model["vocab"] = model["vocab"], model["vocab"][:FIRST_PIECES]
        rarest = min(pieces, key=lambda piece: piece[1])  # it sets the score of unknown characters
        kept = [piece for piece, _ in [*model["vocab"], rarest]]
        kept += [token["content"] for token in description["added_tokens"]]
    with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as store, store:
        store.executescript(
            """CREATE TABLE frame (json, longest); CREATE TABLE kept (piece TEXT);
               CREATE TABLE pieces (piece TEXT PRIMARY KEY, score, id) WITHOUT ROWID"""
        )
        longest = max((len(piece) for piece, _ in pieces), default=0)
        store.execute("INSERT INTO frame VALUES (?, ?)", [json.dumps(description), longest])
        store.executemany("INSERT INTO kept VALUES (?)", [(piece,) for piece in kept])
        store.executemany("INSERT INTO pieces VALUES (?, ?, ?)", [(*piece, id_) for id_, piece in enumerate(pieces)])
