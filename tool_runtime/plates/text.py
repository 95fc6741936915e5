"""What a plate's characters look like, and what else they might be."""

import re
import unicodedata

SHORTEST, LONGEST = 3, 12

LATIN_TWINS = str.maketrans("АВЕКМНОРСТУХІΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEKMHOPCTYXIABEZHIKMNOPTYX")
"""Cyrillic and Greek plates use only the letters that look Latin."""
LAYOUTS = (
    *("AAA999", "AAA9999", "999AAA", "9999AAA"),
    *("AA999AA", "AA99999"),  # France, Italy, Slovakia; Poland, Denmark, Norway
    "AA99AAA",  # Britain
    "AAA9A99",  # Mercosur
    *("9AAA999", "AA9A999", "AA9A9A"),  # California, Texas, Missouri
    *("A999AA99", "A999AA999"),  # Russia
    "AA99AA9999",  # India
    *("字AXXXXX", "字AXXXXXX"),  # China
    "字字999字9999",  # Japan
)
"""Widespread orders of characters. They settle close votes, and rule nothing out."""
KINDS = str.maketrans({"A": "[A-Z0]", "9": "[0-9]", "X": "[A-Z0-9]", "字": "[ぁ-鿿]"})
LAYOUT = re.compile("|".join(LAYOUTS).translate(KINDS))
CLOCK = re.compile(
    r"(?<!\w)(19|20)\d\d ?[-/.=:年] ?[01]?\d(?!\d)"
    r"|(?<!\w)[0-3]?\d[-/.][0-3]?\d[-/.](19|20)?\d\d(?!\w)"
    r"|(?<!\w)[0-2]?\d:[0-5]\d(?![^\WAP])"
)
CAMERA_NAME = re.compile(r"(CAM|CAMERA|CH|CHANNEL|IPC)\d{1,2}")
TELEPHONE = re.compile(r"\d{3}\D{1,2}\d{3}\D\d{4}")


def plain(text: str) -> str:
    """Capital letters and digits alone. Every script's digits become 0 to 9."""
    kept = (character for character in unicodedata.normalize("NFKC", text).upper() if character.isalnum())
    return "".join(str(unicodedata.decimal(character, character)) for character in kept).translate(LATIN_TWINS)


def key_of(text: str) -> str:
    """The form in which plates are compared: no accents, and O as 0, since many plates draw the two alike."""
    return "".join(_bare(character) for character in plain(text)).replace("O", "0")


def _bare(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character


def has_common_layout(text: str) -> bool:
    return LAYOUT.fullmatch(key_of(text)) is not None


def could_be_plate(printed: str) -> bool:
    """False for a date, a time, a camera's caption, a telephone number, and whatever is too short or too long."""
    text = plain(printed)
    caption = CLOCK.search(printed) or CAMERA_NAME.fullmatch(text) or TELEPHONE.search(printed)
    return SHORTEST <= len(text) <= LONGEST and not caption
