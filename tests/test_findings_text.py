import re

from hypothesis import given
from hypothesis import strategies as st

from webapp.evidence.spreadsheet import inert
from webapp.evidence.templatetags.evidence import exact


@given(st.text('=+-@;\t\r\n "a', max_size=8))
def test_no_cell_starts_a_formula_whatever_the_separator(text: str) -> None:
    assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in re.split("[;\t\r\n]", inert(text)))
    assert inert(text).replace("'", "") == text


def test_time_in_a_field_is_exact() -> None:
    assert [exact(seconds) for seconds in (0, 59.96, 65.033333, 3600)] == [
        "0:00.0",
        "0:59.96",
        "1:05.033333",
        "1:00:00.0",
    ]
