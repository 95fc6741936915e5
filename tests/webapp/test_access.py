from tests.webapp.people import Person
from webapp.accounts.models import Role
from webapp.incidents.models import Case


def test_lists_hold_only_ones_own_cases(analyst: Person, admin: Person, case: Case) -> None:
    for path in ("/", "/api/cases"):
        assert b"Loading bay" in analyst.get(path).content
        assert b"Loading bay" not in admin.get(path).content


def test_colleague_has_access_from_being_added_until_being_removed(
    analyst: Person, outsider: Person, case: Case
) -> None:
    analyst.post(f"/cases/{case.pk}/members/add/", {"user": outsider.user.pk})
    assert outsider.get(case.get_absolute_url()).status_code == 200
    assert outsider.post(f"/cases/{case.pk}/members/{analyst.user.pk}/remove/").status_code == 403
    analyst.post(f"/cases/{case.pk}/members/{outsider.user.pk}/remove/")
    assert outsider.get(case.get_absolute_url()).status_code == 404


def test_annotators_cannot_open_or_join_cases(analyst: Person, case: Case) -> None:
    annotator = Person("annotator", Role.ANNOTATOR)
    assert annotator.send("/cases", title="Mine").status_code == 403
    analyst.post(f"/cases/{case.pk}/members/add/", {"user": annotator.user.pk})
    assert list(case.members.all()) == [analyst.user]
