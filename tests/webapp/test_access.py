import json
import re
from collections import defaultdict
from importlib import import_module
from uuid import uuid4

from django.test import Client

from tests.webapp.people import Person, work
from tool_runtime.results import PictureRef, ToolResult
from webapp.accounts.models import Role
from webapp.api import api
from webapp.incidents.models import Case

BODY = {"question": "Is there a fire?", "name": "more.mp4", "size_bytes": 1, "tool": "browse", "input": {}}
BODY |= {"reason": "A court asked", "kind": "pdf"}
APPS = ("incidents", "annotations", "casework", "evidence", "custody")
QUERY = "?offset=0&at=0&side=64&box=0,0,9,9"


def routes_into_a_case() -> list[tuple[str, str]]:
    """Read from the URL tables, so that a new route is covered without being listed. Deleting the case comes last."""
    paths = api.get_openapi_schema()["paths"]
    routes = [(method.upper(), path) for path, methods in paths.items() for method in methods]
    pages = (page for app in APPS for page in import_module(f"webapp.{app}.urls").urlpatterns)
    routes += [("POST", "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", str(page.pattern))) for page in pages]
    ours = [route for route in routes if re.match(r"(/api)?/(cases|files|runs)/\{", route[1])]
    return sorted(ours, key=lambda route: route == ("DELETE", "/api/cases/{case_id}"))


def test_only_members_reach_a_cases_pages_media_and_api(
    analyst: Person, outsider: Person, admin: Person, case: Case, calm: bytes
) -> None:
    file = analyst.upload(case, "calm.mp4", calm)
    work()
    run = analyst.ask(case)
    sheet = PictureRef(media="calm.mp4", times_s=[0, 1], caption="Two moments")
    result = ToolResult(tool="browse", status="found", summary="A street.", pictures=[sheet])
    run.steps.create(number=1, thought="", tool="browse", input={}, result=result.model_dump())
    ids = {"case_id": case.pk, "file_id": file.pk, "run_id": run.pk}
    others = {"user_id": analyst.user.pk, "name": "more.mp4", "number": 1, "place": 0, "tool": "browse"}
    demoted = Person("demoted", Role.ANNOTATOR)
    case.members.add(demoted.user)
    for method, template in routes_into_a_case():
        path = template.format_map(defaultdict(uuid4, ids | others)) + QUERY

        def status(client: Client, method: str = method, path: str = path) -> int:
            return client.generic(method, path, json.dumps(BODY), "application/json").status_code

        # A body that does not fit, or a wrong method or role, is refused before the case is looked up.
        refusal = status(outsider, path=template.format_map(defaultdict(uuid4, others)) + QUERY)
        assert refusal in ((403, 404, 422) if path.startswith("/api") else (403, 404, 405)), path
        assert [status(outsider), status(admin)] == [refusal, refusal], path
        assert status(demoted) in (refusal, 403), path
        assert status(Client()) in ((401,) if path.startswith("/api") else (302, 405)), path
        if set(re.findall(r"\{(\w+)\}", template)) <= {*ids, *others}:
            assert status(analyst) != 404, path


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


def test_question_cannot_name_another_cases_file(analyst: Person, outsider: Person, case: Case) -> None:
    file = analyst.begin(case, "private.mp4", 10)
    own = outsider.send("/cases", title="Mine").json()["id"]
    response = outsider.send(f"/cases/{own}/runs", question="Is there a fire?", files=[str(file.pk)])
    assert (response.status_code, response.json()["detail"]) == (422, "one of the files is not in this case")
