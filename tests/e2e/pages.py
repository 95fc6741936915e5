"""Chromium, and what an analyst does in it. The benchmark uses these too."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

PASSWORD = "a long enough phrase"
PATIENCE_MS = 600_000
"""Only ends a test that hangs."""
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's where there is one, or else Playwright's own."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS) as browser,
    ):
        yield browser


def new_page(browser: Browser, url: str) -> Page:
    """With cookies of its own."""
    context = browser.new_context(base_url=url, viewport={"width": 1440, "height": 860})
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


def make_account(page: Page, link: str, username: str) -> None:
    page.goto(link)
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Make account").click()
    expect(page.get_by_role("heading", name=re.compile("^(Cases|Review queue)$"))).to_be_visible()


def sign_in(page: Page, username: str) -> None:
    page.goto("/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name=re.compile("^(Cases|Review queue)$"))).to_be_visible()


def open_case(page: Page, title: str) -> None:
    page.goto("/")
    page.get_by_label("Title of the new case").fill(title)
    page.get_by_role("button", name="Open case").click()
    page.wait_for_url("**/cases/*/")


def add_files(page: Page, *paths: Path) -> None:
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add files").click()
    chooser.value.set_files(paths)


def file_entry(page: Page, name: str) -> Locator:
    return page.locator(".file").filter(has=page.get_by_text(name, exact=True))


def ask(page: Page, question: str, key: str = "Enter") -> None:
    """Returns once the page has turned to the new run."""
    before = page.url
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press(key)
    page.wait_for_url(lambda url: url != before)


def choose_tool(page: Page, tool: str, *files: str) -> Locator:
    """Returns the tool's form, with only these files ticked."""
    page.get_by_role("button", name="Run a tool").click()
    form = page.get_by_role("form", name="Run a tool by hand")
    form.get_by_label("Tool", exact=True).select_option(tool)
    expect(form.locator("#tool-fields")).to_have_js_property("inert", False)
    for box in form.get_by_role("checkbox").all():
        box.set_checked(box.get_attribute("value") in files)
    return form


def run_tool(page: Page) -> None:
    """Returns once the page has turned to the new run."""
    before = page.url
    page.get_by_role("button", name="Run", exact=True).click()
    page.wait_for_url(lambda url: url != before)
