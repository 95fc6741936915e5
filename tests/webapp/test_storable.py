import json

import pytest

from tests.webapp.people import Person
from tool_runtime.errors import InputError
from webapp.guard.storable import MOST_DEPTH, check
from webapp.incidents.models import Case


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"key\0": 1}, "not text"),
        ([{"a": ("b\udc80",)}], "not text"),
        (float("nan"), "finite"),
        (-(2**63), "finite"),
        (json.loads("[" * 2 * MOST_DEPTH + "]" * 2 * MOST_DEPTH), "nested"),
    ],
    ids=range(5),
)
def test_unstorable_value_is_refused_wherever_it_lies(value: object, cause: str) -> None:
    with pytest.raises(InputError, match=f"given .*{cause}"):
        check(value, "given")


def test_pages_and_the_api_refuse_it_but_mend_a_files_name(analyst: Person, case: Case) -> None:
    assert analyst.get("/?q=a%00b").status_code == analyst.post("/cases/", {"title": "a\0b"}).status_code == 400
    refusal = analyst.send("/searches", like={"file": case.pk, "at_s": "NaN", "box": [0, 0, 9, 9]})
    assert refusal.json()["detail"] == "at_s must be a finite number below 2^63"
    assert analyst.begin(case, "gate\ud800\0.mp4", 10).name == "gate__.mp4"
