"""Each way of signing in, in Chromium and under the content security policy."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import Page, expect
from pytest_django import Settings

from tests import identity_provider
from tests.e2e import pages
from tests.e2e.in_process import serving
from tests.identity_provider import app_code
from webapp.accounts.models import Link
from webapp.accounts.provider import providers
from webapp.custody.models import Entry

KEY = {"protocol": "ctap2", "transport": "usb", "hasUserVerification": True, "isUserVerified": True}


@pytest.fixture
def url(transactional_db: None, redis_url: str, settings: Settings) -> Iterator[str]:
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    with serving() as address:
        yield address


@contextmanager
def browsing(url: str) -> Iterator[Page]:
    faults: list[str] = []
    with pages.chromium() as browser:
        page = pages.new_page(browser, url)
        page.route("https://**", lambda route: route.abort())  # the provider's page names a style sheet on a CDN
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda note: faults.append(note.text) if "Content Security Policy" in note.text else None)
        yield page
    assert not faults


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).click()


def give_password_again(page: Page) -> None:
    press(page, "Sign out")
    page.get_by_label("Username").fill("analyst")
    page.get_by_label("Password").fill(pages.PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="Your second factor")).to_be_visible()


def test_password_then_an_apps_code_or_a_security_key(url: str) -> None:
    link = Link.issue(Link.Purpose.INVITE, role="analyst")
    with browsing(url) as page:
        devtools = page.context.new_cdp_session(page)
        devtools.send("WebAuthn.enable")
        devtools.send("WebAuthn.addVirtualAuthenticator", {"options": KEY})
        pages.make_account(page, link, "analyst")
        for name in ("Account", "Manage second factors", "Add app"):
            press(page, name)
        secret = page.locator("#secret").inner_text()
        page.get_by_label("Code", exact=True).fill(app_code(secret))
        press(page, "Add app")
        expect(page.get_by_role("listitem")).to_have_count(10)
        press(page, "Done")
        press(page, "Add key")
        page.get_by_label("Name").fill("Blue key")
        press(page, "Add key")
        expect(page.get_by_role("cell", name="Blue key")).to_be_visible()

        give_password_again(page)
        page.get_by_label("Code").fill(app_code(secret))
        press(page, "Sign in")
        give_password_again(page)
        press(page, "Use a security key")

        for name in ("Account", "Manage second factors", "Remove", "Remove"):
            press(page, name)
        expect(page.get_by_text("Security key removed.")).to_be_visible()
    factors = [entry.facts["second_factor"] for entry in Entry.objects.filter(action="sign in")]
    assert factors == [[], ["totp"], ["webauthn"]]


def test_invitation_and_later_sign_in_through_the_provider(url: str, settings: Settings) -> None:
    link = Link.issue(Link.Purpose.INVITE, role="analyst")
    with identity_provider.provider() as environment, browsing(url) as page:
        settings.SOCIALACCOUNT_PROVIDERS = providers(environment)

        def sign_in_there(button: str) -> None:
            press(page, button)
            page.get_by_placeholder("sub").fill("s1")
            press(page, "Authorize")
            expect(page.get_by_role("heading", name="Cases")).to_be_visible()

        page.goto(link)
        page.get_by_label("Username").fill("analyst")
        sign_in_there("Use Staff ID instead of a password")
        press(page, "Sign out")
        sign_in_there("Continue with Staff ID")
        press(page, "Account")
        expect(page.get_by_text("Connected since")).to_be_visible()


def test_client_cannot_choose_its_address_through_the_proxy(url: str) -> None:
    """A proxy adds the address that it saw to those which the client claims."""

    def status(forwarded_for: str) -> int:
        return client.get("/api/cases", headers={"X-Forwarded-For": forwarded_for}).status_code

    with httpx.Client(base_url=url, headers={"Authorization": "Bearer wrong"}, timeout=None) as client:
        assert [status(f"198.51.100.{number}, 192.0.2.1") for number in range(21)] == [401] * 20 + [429]
        assert status("192.0.2.1, 192.0.2.2") == 401
