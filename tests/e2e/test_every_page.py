"""Every page, light at a laptop's width and dark at a tablet's: axe finds nothing, and nothing is off to the side.

Set SCREENSHOTS to a folder to keep a picture of each.
"""

import math
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.conf import settings
from django.test import Client
from playwright.sync_api import Page
from pytest_django import Settings

from tests.e2e import pages
from tests.e2e.in_process import serving
from tests.webapp.browsing import Browser, with_app
from tests.webapp.filled import fill
from tests.webapp.people import Person
from webapp.accounts import adapters
from webapp.accounts.models import Link, User
from webapp.accounts.provider import SETTINGS, providers
from webapp.incidents.access import open_case

BY_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
"""The rules that a theme or a width can break."""
LOOKS = [("light", 1366, 768, {}), ("dark", 820, 1100, {"runOnly": BY_LOOKS})]
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll(".crumbs, .card")]
    .filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.className || "the page")"""
LISTS = ["/", "/live/", "/review/", "/review/new/", "/review/quality/", "/datasets/", "/training/", "/policies/"]
OF_A_CASE = ["", "cameras/", "subjects/", "findings/", "exports/", "redaction/", "review/"]
REFUSED = {"/nothing-here/": 404, "/link/spent/": 410}


@pytest.fixture(autouse=True)
def _services(transactional_db: None, redis_url: str, settings: Settings, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(adapters, "FRESH_FOR_S", math.inf)  # the walk is long on a busy machine
    settings.ACCOUNT_LOGIN_TIMEOUT = math.inf
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.SOCIALACCOUNT_PROVIDERS = providers(dict(zip(SETTINGS, ("http://localhost", "id", "key"), strict=False)))


def signed_in(user: User) -> Client:
    browser = Browser()
    browser.sign_in(user.username)
    return browser


def faults_of(page: Page, path: str, label: str) -> Iterator[str]:
    answer = page.goto(path)
    if not (answer and answer.status == REFUSED.get(path, 200) and answer.url.endswith(path)):
        yield f"{path} did not open: {answer}"
        return
    page.evaluate(AXE_SCRIPT)
    for scheme, width, height, options in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": height})
        for part in page.evaluate(TOO_WIDE):
            yield f"{path} at {width} px: {part} is too wide"
        found = page.evaluate(
            "async (options) => (await axe.run(options)).violations", {"resultTypes": ["violations"], **options}
        )
        for rule in found:
            yield from (f"{path} {scheme}: {rule['id']} {at['target']} {at['failureSummary']}" for at in rule["nodes"])
        if folder := os.environ.get("SCREENSHOTS"):
            name = re.sub(r"\W+", "-", re.sub(r"[\w-]{30,}", "id", path))
            page.screenshot(path=Path(folder, f"{label}{name}{width}.png"), full_page=True)


def walk(paths_by_client: Mapping[Client, list[str]], label: str) -> None:
    faults: list[str] = []
    with serving() as url, pages.chromium() as browser:
        page = pages.new_page(browser, url)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda note: faults.append(note.text) if "Content Security Policy" in note.text else None)
        for client, paths in paths_by_client.items():
            page.context.add_cookies([{"name": c.key, "value": c.value, "url": url} for c in client.cookies.values()])
            for path in paths:
                faults += faults_of(page, path, label)
    if faults:
        pytest.fail("\n".join(" ".join(fault.split()) for fault in faults), pytrace=False)


def test_pages_of_a_new_site() -> None:
    case = open_case(Person("analyst").user, "The long night of the 3rd at the loading bay of the northern warehouse")
    link = Link.issue(Link.Purpose.INVITE, role="analyst").removeprefix(settings.SITE_URL)
    own = ["/account/factors/", "/account/factors/app/", "/account/factors/keys/", "/account/identity/"]
    paths = {
        Client(): ["/sign-in/", link, *REFUSED],
        signed_in(Person("admin", "admin").user): [*LISTS, "/search/", *own],
        signed_in(case.owner): [f"/cases/{case.pk}/{part}" for part in OF_A_CASE],
    }
    walk(paths, "empty")


def test_pages_of_a_full_site() -> None:
    site = fill(cases=3)
    case = f"/cases/{site.case.pk}/"
    owner, _ = with_app(site.owner.username)
    paths = {
        signed_in(site.admin): [
            *LISTS,
            *(case + part for part in [*OF_A_CASE, "custody/", "members/", f"?run={site.run.pk}"]),
            f"/live/{site.source.pk}/",
            f"/live/{site.source.pk}/edit/",
            f"/datasets/{site.version.pk}/",
            f"/training/{site.training.pk}/",
            f"/policies/{site.policy.pk}/",
            f"/policies/comparisons/{site.comparison.pk}/",
            *("/live/new/", "/training/new/", "/rules/", "/rules/new/"),
            *("/people/", "/privacy/", "/quotas/", "/operations/"),
        ],
        signed_in(site.author): [f"/review/items/{site.item.pk}/"],
        owner: [
            f"/search/{site.search.pk}/",
            "/account/",
            *(f"/account/factors/{part}" for part in ("codes/", "", "app/remove/")),
        ],
        signed_in(site.owner): ["/sign-in/second-factor/"],
    }
    walk(paths, "full")
