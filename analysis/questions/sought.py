"""What a clause says to look for: a phrase, or a number plate."""

import re

from analysis.questions.marks import MARK
from analysis.questions.text import fold, words

MAX_PHRASE_CHARS = 200
_PROVINCE = "[京津沪渝冀豫云辽黑湘皖鲁苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼]"
_PLATE = re.compile(rf"(?<![A-Za-z0-9]){_PROVINCE}?[A-Z0-9]{{1,8}}(?:[ ·-][A-Z0-9]{{1,5}}){{0,2}}(?![A-Za-z0-9])")
_LETTERS = rf"(?!{words('short').pattern})[a-z]{{2,3}}"
_PLATE_IN_LOWER_CASE = re.compile(
    rf"(?<![a-z0-9])(?:{_PROVINCE}|{_LETTERS}[ -])?(?=[a-z]*\d)[a-z0-9]{{3,8}}(?:[ -]{_LETTERS})?(?![a-z0-9])"
)
_AFTER_A_CUE = re.compile(
    rf"\b(?:(?:start|beg[iau]n|end|finish|contain|includ|match)\w*(?: with| in)?|with|has|prefix|suffix) ({_LETTERS})\b"
)
_INTRODUCED = re.compile(
    r"(?:with|in|for|by|goes|(?:contain|includ|beg[ia]n|start|end|match|featur|hav)\w*|plate|reg|registration|tag|partial|prefix|suffix|has|had|is|was|are|were|like|caught|remembers|:|,|[\"'“])\W*$"
)
_NOT_PLATES = re.compile(
    r"\b(?:ANPR|ALPR|LPR|CCTV|SUV|UK|US|EU|ID|OK|VRMS?|VRMs|OCR|BOLO|BMW|ASAP|PS|HR|4x4|HGV|I|A|4K|4X4|1080P|720P|MP4|AK-?47|AR-?15)\b"
)


def phrase_in(text: str) -> str:
    """The clause without its question words, files and times. Empty where it asks about things in general."""
    text = re.sub(rf"(?:{words('preposition').pattern} )?{MARK}+[里中]?", " ", text, flags=re.IGNORECASE)
    text = " ".join(text.strip(" ?!.,;¿¡。").split())
    while found := words("lead_in").match(fold(text)):
        text = text[found.end() :].lstrip(" ,")
    while found := re.search(f"{words('lead_out').pattern}$", fold(text)):
        text = text[: found.start()].rstrip(" ,")
    return "" if re.match(r"(?:what |which |the )?(?:objects|things|items)\b", fold(text)) else text[:MAX_PHRASE_CHARS]


def plates_in(text: str) -> list[str]:
    """Whole or partial, in capitals and without separators."""
    text = _NOT_PLATES.sub("_", text.lower() if text.isupper() and len(text.split()) > 3 else text)
    found = [
        match[0]
        for match in _PLATE.finditer(text)
        if len(match[0]) > 1
        and (_is_mixed(match[0]) or _INTRODUCED.search(text[: match.start()]) or not text.isascii())
    ]
    found = found or _in_lower_case(text)
    return list(dict.fromkeys(re.sub("[ ·-]", "", plate).upper() for plate in found))


def _in_lower_case(text: str) -> list[str]:
    found = [plate for plate in _PLATE_IN_LOWER_CASE.findall(text) if re.search("[a-z]", plate)]
    return [plate for plate in found if not re.fullmatch(r"\d+(?:st|nd|rd|th)", plate)] or _AFTER_A_CUE.findall(text)


def names_a_plate(text: str, least_chars: int = 6) -> bool:
    """Whether the text mixes letters and digits as a plate does. Six of them can hardly be anything else."""
    return any(len(plate) >= least_chars and _is_mixed(plate) for plate in plates_in(text))


def _is_mixed(plate: str) -> bool:
    return bool(re.search(r"\d", plate) and re.search("[A-Z]", plate))
