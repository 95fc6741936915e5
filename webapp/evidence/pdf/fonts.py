"""Fonts for any script, from the Noto collection inside PyMuPDF, so that nothing need be installed on the server."""

import io
import threading
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pymupdf
from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

SCRIPTS = range(175)
"""MuPDF's numbers for them. The first is for Latin, Greek and Cyrillic."""
SYMBOLS = "😀✓∑⌚⚕"
"""One from each font that belongs to no script."""
SPELLING_AIDS = frozenset("\u200c\u200d\ufe0e\ufe0f")
"""They have no glyph, but Persian, Indic words and emoji are spelled with them."""
UNSEEN = ("Cc", "Cf", "Cs", "Co", "Zl", "Zp")
POSTSCRIPT_NAME = (6, 3, 1, 0x409)
_mupdf = threading.Lock()  # it is not made for threads


@dataclass(frozen=True, eq=False)
class Face:
    family: str
    content: bytes
    letters: frozenset[int]


class Typecase:
    """Notes the fonts that a document needs."""

    def __init__(self) -> None:
        with _mupdf:
            self._faces = _faces()
        self._used = {self._faces[0]}
        self.has_escapes = False

    @property
    def families(self) -> list[str]:
        return [face.family for face in self._faces if face in self._used]

    def printable(self, text: str) -> str:
        """A character that has no glyph, or that would silently reorder others, is written as its code point."""
        lines = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\t", " ").split("\n")
        return "\n".join("".join(map(self._printable, _clusters(line))) for line in lines)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for face in self._used:
            font, name = TTFont(io.BytesIO(face.content), recalcBBoxes=False), face.family.replace(" ", "")
            font["name"].setName(name, *POSTSCRIPT_NAME)  # the CJK font has none, and Typst passes over such a font
            font.save(folder / f"{name}.otf")

    def _printable(self, cluster: str) -> str:
        """One font must have a letter and all its marks."""
        needed = set(cluster) - SPELLING_AIDS
        if cluster[0] in needed and unicodedata.category(cluster[0]) not in UNSEEN and not _is_mark(cluster[0]):
            for face in self._faces:
                if face.letters.issuperset(map(ord, needed)):
                    self._used.add(face)
                    return cluster
        self.has_escapes = True
        escapes = [f"[U+{ord(letter):04X}]" for letter in cluster]
        return self._printable(cluster[0]) + "".join(escapes[1:]) if cluster[1:] else escapes[0]


def _is_mark(letter: str) -> bool:
    """Whether it is shaped as one with the letter before it."""
    is_skin_tone, is_voicing = "\U0001f3fb" <= letter <= "\U0001f3ff", letter in "\uff9e\uff9f"
    return unicodedata.category(letter)[0] == "M" or letter in SPELLING_AIDS or is_skin_tone or is_voicing


def _clusters(text: str) -> Iterator[str]:
    starts = [place for place, letter in enumerate(text) if place == 0 or not _is_mark(letter)]
    return (text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False))


@cache
def _faces() -> list[Face]:
    faces = []
    for content in dict.fromkeys(_contents()):
        if content.startswith((b"OTTO", b"\0\1\0\0")):  # the others are bare CFF, which Typst cannot read
            font = TTFont(io.BytesIO(content), lazy=True)
            font.setGlyphOrder([str(glyph) for glyph in range(font["maxp"].numGlyphs)])  # saves reading their names
            faces.append(Face(font["name"].getBestFamilyName(), content, frozenset(font.getBestCmap())))
    return faces


def _contents() -> Iterator[bytes]:
    font_of: Callable[..., pymupdf.Font] = pymupdf.Font
    for script in SCRIPTS:
        with suppress(AttributeError):  # how PyMuPDF says that a script has no font
            yield font_of(script=script).buffer
    mupdf = pymupdf.mupdf
    for symbol in SYMBOLS:
        _, font = mupdf.fz_encode_character_with_fallback(font_of(script=0).this, ord(symbol), 0, 0)
        yield mupdf.FzBuffer(mupdf.ll_fz_keep_buffer(font.m_internal.buffer)).fz_buffer_extract_copy()
