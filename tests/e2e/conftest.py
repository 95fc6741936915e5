"""Chromium, and people who are signed in to the shared site."""

from collections.abc import Callable, Iterator

import pytest
from playwright.sync_api import Browser, Page

from tests.e2e import pages
from tests.site import Site


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with pages.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def _accounts() -> set[str]:
    return set()


@pytest.fixture
def visit(browser: Browser, site: Site, _accounts: set[str]) -> Iterator[Callable[..., Page]]:
    """`visit(username, role)` signs someone in, whom the admin first invites if need be.

    A script error, a breach of the CSP or an outside request fails the test.
    """
    opened, faults = [], []

    def invitation(role: str) -> str:
        admin = signed_in("admin")
        admin.goto(f"{site.url}/people/")
        admin.get_by_label("Role of the new person").select_option(role)
        admin.get_by_role("button", name="Make invitation link").click()
        link = admin.locator("#secret").input_value()
        admin.context.close()
        return link

    def signed_in(username: str, role: str = "analyst") -> Page:
        page = pages.new_page(browser, site.url)
        opened.append(page)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda note: faults.append(note.text) if "Content Security Policy" in note.text else None)
        page.on("request", lambda sent: None if sent.url.startswith((site.url, "data:")) else faults.append(sent.url))
        if username in _accounts:
            pages.sign_in(page, username)
        else:
            pages.make_account(page, site.setup_link if username == "admin" else invitation(role), username)
            _accounts.add(username)
        return page

    yield signed_in
    for page in opened:
        page.context.close()
    assert not faults
