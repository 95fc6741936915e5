"""Fonts for any script, from the Noto collection inside PyMuPDF, so that nothing need be installed on the server."""

import threading
import unicodedata
from pathlib import Path

import pymupdf

JOINERS = "\u200c\u200d"
"""They have no glyph, but Persian and Indic words are spelled with them."""
_mupdf = threading.Lock()  # it is not made for threads


class Typecase:
    """Gathers in a folder the fonts that a document needs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.has_escapes = False
        self._printable: dict[str, bool] = dict.fromkeys(f"\n{JOINERS}", True)

    def printable(self, text: str) -> str:
        """A character that has no glyph, or that would silently reorder others, is written as its code point."""
        text = text.replace("\r\n", "\n").replace("\t", " ")
        for letter in set(text) - self._printable.keys():
            self._printable[letter] = self._add_font_for(letter)
            self.has_escapes |= not self._printable[letter]
        return "".join(letter if self._printable[letter] else f"[U+{ord(letter):04X}]" for letter in text)

    def _add_font_for(self, letter: str) -> bool:
        if "VARIATION SELECTOR" in unicodedata.name(letter, ""):
            return True
        if unicodedata.category(letter) in ("Cc", "Cf", "Cs", "Co", "Zl", "Zp"):
            return False
        with _mupdf:
            glyph, font = pymupdf.mupdf.fz_encode_character_with_fallback(
                pymupdf.Font(script=0).this, ord(letter), 0, 0
            )
            path = self.folder / f"{pymupdf.mupdf.fz_font_name(font)}.otf"
            if glyph and not path.exists():
                content = pymupdf.mupdf.FzBuffer(pymupdf.mupdf.ll_fz_keep_buffer(font.m_internal.buffer))
                if not (whole := content.fz_buffer_extract_copy()).startswith((b"OTTO", b"\0\1\0\0")):
                    return False  # a bare CFF font, which Typst cannot read
                path.write_bytes(whole)
        return bool(glyph)
