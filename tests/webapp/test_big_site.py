"""What keeps a site quick as it grows. Queries and rows are counted, and nothing is timed."""

import math
from collections import Counter

from django.apps import apps
from django.test import Client

from tests.webapp import growing
from tests.webapp.access.world import build
from tests.webapp.every_request import every_request
from tests.webapp.filled import fill
from webapp.annotations.intake import MOST_CASES_LISTED
from webapp.custody.models import Entry
from webapp.custody.views import PAGE_SIZE
from webapp.incidents.models import Step

LEFT_EMPTY = {"FactorRule", "Piece", "Shard", "Identity"}
"""The first would lock everyone out, and the others belong to a site that keeps its files in a bucket."""
SLACK = 5
"""A list that was empty needs a query or two. A query for each row would need at least 17."""


def test_the_filled_site_has_rows_of_every_kind_and_a_sound_log() -> None:
    site = fill(cases=3)
    ours = [model for model in apps.get_models() if model.__module__.startswith("webapp.")]
    assert {model.__name__ for model in ours if not model._default_manager.exists()} <= LEFT_EMPTY
    assert (site.owner.cases.count(), Step.objects.count()) == (5, 24)
    assert (site.export.state, site.version.state) == ("done", "done")
    client = Client()
    client.force_login(site.admin)
    assert client.get("/api/custody/check").json()["faults"] == []
    for row in (site.case, site.run, site.version, site.training, site.policy, site.comparison, site.source):
        assert client.get(row.get_absolute_url()).status_code == 200


def test_no_request_makes_more_queries_once_the_site_and_its_case_have_grown() -> None:
    world = build()
    requests = [each for each in every_request(world) if each.name.startswith("GET") or "{case_id}" in each.name]
    before = [request.send() for request in requests]
    growing.to_many_cases(world.site, 60, runs_each=1, steps_each=1)
    growing.to_its_limits(world.site, share=0.1)
    faults = []
    for request, (status, queries) in zip(requests, before, strict=True):
        later_status, later_queries = request.send()
        if later_status != status or len(later_queries) > len(queries) + SLACK:
            faults.append(f"{request.name}: {status}, then {later_status}; {Counter(later_queries).most_common(1)}")
    assert not faults, "\n".join(faults)


def test_long_lists_come_in_pages_and_each_row_can_be_reached() -> None:
    site, client = fill(), Client()
    growing.to_many_cases(site, 5 * MOST_CASES_LISTED, runs_each=1, steps_each=1)
    growing.to_its_limits(site, share=0.1)
    client.force_login(site.admin)

    assert len(client.get("/api/review/cases").json()) == MOST_CASES_LISTED
    (oldest,) = client.get(f"/api/review/cases?offset={MOST_CASES_LISTED}").json()
    assert oldest["id"] not in client.get("/review/new/").text
    assert oldest["id"] in client.get("/review/new/", {"q": oldest["title"]}).text

    last, subjects = site.case.subjects.latest("created_at"), f"/cases/{site.case.pk}/subjects/"
    assert f'id="s{last.pk}"' not in client.get(subjects).text
    assert f'id="s{last.pk}"' in client.get(subjects, {"subject": str(last.pk)}).text

    custody, count = f"/cases/{site.case.pk}/custody/", Entry.objects.filter(case_id=site.case.pk).count()
    pages = [client.get(custody, {"page": n}).context["lines"] for n in range(1, math.ceil(count / PAGE_SIZE) + 1)]
    assert [line.number for lines in pages for line in lines] == list(range(count, 0, -1))
