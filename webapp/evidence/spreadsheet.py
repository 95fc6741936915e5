"""Findings as CSV that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import datetime

from webapp.evidence.findings import CaseFinding

FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"\ufeff\u200b]*[=+\-@＝＋－＠])""")
"""Also after a semicolon, tab or line break, since a spreadsheet set to other separators starts a cell there."""
COLUMNS = [name for name in CaseFinding.model_fields if name != "file_id"]


def findings_csv(findings: Iterable[CaseFinding]) -> bytes:
    """With a byte order mark, without which Excel does not read UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows([_cell(getattr(finding, name)) for name in COLUMNS] for finding in findings)
    return text.getvalue().encode("utf-8-sig")


def inert(text: str) -> str:
    return FORMULA_START.sub("'", text)


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    if isinstance(value, list | tuple):
        return str(list(value)) if value else ""
    return inert(value) if isinstance(value, str) else value
