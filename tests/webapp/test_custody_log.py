from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection

from tests.webapp.people import Person
from webapp.custody import chain, log
from webapp.custody.models import Entry
from webapp.incidents.access import open_case
from webapp.incidents.models import Case


def test_writers_at_the_same_moment_make_one_chain(analyst: Person, case: Case) -> None:
    cases = [case.pk, open_case(analyst.user, "Gate").pk, None]

    def write(number: int) -> None:
        log.record(analyst.user, "search", cases[number % 3], words=f"van {number}")
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(30)))
    assert Entry.objects.filter(action="search").count() == 30
    assert not list(chain.faults((entry.link for entry in Entry.objects.all()), whole_log=True))


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE custody_entry SET action = 'view'",
        "DELETE FROM custody_entry",
        "TRUNCATE custody_entry CASCADE",
        "UPDATE custody_detail SET text = '{}'",
    ],
)
def test_postgres_refuses_to_rewrite_the_log(analyst: Person, statement: str) -> None:
    log.record(analyst.user, "search", None)
    with pytest.raises(IntegrityError, match="append-only"), connection.cursor() as cursor:
        cursor.execute(statement)
