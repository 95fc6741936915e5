"""Against a real provider on loopback."""

from collections.abc import Iterator
from typing import Any

import httpx
import pytest
from pytest_django import Settings

from tests import identity_provider
from tests.webapp.browsing import Browser, logged, shown_once
from tests.webapp.people import Person
from tool_runtime.errors import InputError
from webapp.accounts import oidc, resets
from webapp.accounts.models import Link, User
from webapp.accounts.provider import providers
from webapp.launcher.ports import Port


@pytest.fixture(scope="module")
def provider() -> Iterator[dict[str, str]]:
    with identity_provider.provider() as environment:
        yield environment


@pytest.fixture(autouse=True)
def _configured(provider: dict[str, str], settings: Settings) -> None:
    settings.SOCIALACCOUNT_PROVIDERS = providers(provider)


def way_back(leaving: Any, **answer: str) -> str:
    return httpx.post(leaving["Refresh"].removeprefix("0; url="), data=answer).headers["Location"]


def through(browser: Browser, subject: str, start: str = "/sign-in/oidc/", **form: str) -> Any:
    return browser.get(way_back(browser.post(start, form), sub=subject), follow=True)


def connected(username: str, subject: str) -> Browser:
    browser = Browser()
    browser.sign_in(username)
    through(browser, subject, "/account/identity/")
    return browser


def lets_in(subject: str) -> bool:
    through(browser := Browser(), subject)
    return browser.is_in


def test_unknown_identity_gets_nothing_even_with_an_accounts_name_and_address(
    admin: Person, provider: dict[str, str]
) -> None:
    User.objects.update(email="admin@example.org")
    claims = {"preferred_username": "admin", "email": "admin@example.org", "email_verified": True}
    httpx.put(f"{provider['VTO_OIDC_ISSUER']}/users/admin", json=claims).raise_for_status()
    browser = Browser()
    assert "No account here is connected" in through(browser, "admin").text
    assert not browser.is_in
    assert User.objects.count() == 1


def test_invitation_makes_an_account_with_its_role_and_no_password() -> None:
    link = Link.issue(Link.Purpose.INVITE, role="annotator")
    through(Browser(), "s1", link, provider="", username="newcomer")
    user = User.objects.get()
    assert (user.username, user.role, user.has_usable_password()) == ("newcomer", "annotator", False)
    assert Browser().get(link).status_code == 410
    assert through(Browser(), "s1", next="/account/").redirect_chain == [("/account/", 302)]
    assert [entry["method"] for entry in logged("sign in")] == ["invite link and OpenID Connect", "OpenID Connect"]


def test_invitation_cannot_name_an_account_that_exists(admin: Person) -> None:
    page = Browser().post(Link.issue(Link.Purpose.INVITE, role="analyst"), {"provider": "", "username": "Admin"})
    assert page.context["form"].errors == {"username": ["A user with that username already exists."]}


def test_invitation_withdrawn_meanwhile_makes_no_account() -> None:
    browser = Browser()
    leaving = browser.post(Link.issue(Link.Purpose.INVITE, role="analyst"), {"provider": "", "username": "late"})
    Link.objects.all().delete()
    assert browser.get(way_back(leaving, sub="s1")).status_code == 410
    assert not User.objects.exists()


def test_person_connects_and_disconnects_their_own_identity(analyst: Person) -> None:
    browser = connected("analyst", "s1")
    assert lets_in("s1")
    browser.post("/account/identity/", {"disconnect": ""})
    assert not lets_in("s1")


def test_connecting_needs_a_fresh_sign_in(analyst: Person) -> None:
    assert analyst.post("/account/identity/").url.startswith("/sign-in/?next=")


def test_identity_belongs_to_one_account(analyst: Person, outsider: Person) -> None:
    connected("analyst", "s1")
    connected("outsider", "s1")
    assert [entry["by"] for entry in logged("connect identity")] == ["analyst"]


def test_provider_does_not_skip_the_second_factor(analyst: Person) -> None:
    secret = connected("analyst", "s1").add_app()
    browser = Browser()
    assert "Your second factor" in through(browser, "s1").text
    assert not browser.is_in
    browser.give_code(identity_provider.app_code(secret))
    assert browser.is_in


def test_disabled_person_stays_out(admin: Person, analyst: Person) -> None:
    connected("analyst", "s1")
    admin.post(f"/people/{analyst.user.pk}/disable/")
    browser = Browser()
    assert "This account is disabled" in through(browser, "s1").text
    assert not browser.is_in


def test_reset_ends_the_identity_and_its_link_connects_another(admin: Person, analyst: Person) -> None:
    connected("analyst", "thief")
    through(Browser(), "owner", shown_once(admin.post(f"/people/{analyst.user.pk}/reset/").content), provider="")
    assert (lets_in("thief"), lets_in("owner")) == (False, True)


def test_reset_during_the_providers_answer_connects_nothing(analyst: Person, monkeypatch: pytest.MonkeyPatch) -> None:
    arrive = oidc._arrive

    def after_a_reset(*arguments: Any) -> Any:
        resets.reset_password(analyst.user, None)
        return arrive(*arguments)

    monkeypatch.setattr(oidc, "_arrive", after_a_reset)
    connected("analyst", "thief")
    assert not oidc.identities().exists()
    assert not User.objects.get().has_usable_password()


def test_same_subject_at_another_provider_is_a_stranger(analyst: Person, settings: Settings) -> None:
    connected("analyst", "s1")
    with identity_provider.provider() as other:
        settings.SOCIALACCOUNT_PROVIDERS = providers(other)
        assert "No account here is connected" in through(Browser(), "s1").text


def test_answer_counts_only_in_the_browser_that_asked(analyst: Person) -> None:
    connected("analyst", "s1")
    other = Browser()
    assert "did not finish" in other.get(way_back(Browser().post("/sign-in/oidc/"), sub="s1"), follow=True).text
    assert not other.is_in


def test_refusal_at_the_provider_is_told() -> None:
    browser = Browser()
    assert "did not finish" in browser.get(way_back(browser.post("/sign-in/oidc/"), action="deny"), follow=True).text


def test_provider_that_is_down_is_told(provider: dict[str, str], settings: Settings) -> None:
    browser = Browser()
    back = way_back(browser.post("/sign-in/oidc/"), sub="s1")
    settings.SOCIALACCOUNT_PROVIDERS = providers(provider | {"VTO_OIDC_ISSUER": f"http://127.0.0.1:{Port().release()}"})
    assert "did not finish" in browser.get(back, follow=True).text
    assert "did not finish" in browser.post("/sign-in/oidc/", follow=True).text


def test_without_a_provider_its_addresses_do_not_exist(client: Any, settings: Settings) -> None:
    settings.SOCIALACCOUNT_PROVIDERS = providers({"VTO_OIDC_ISSUER": ""})
    assert client.post("/sign-in/oidc/").status_code == client.get("/sign-in/oidc/callback/").status_code == 404


@pytest.mark.parametrize("issuer", ["", "http://id.example.org", "id.example.org", "https://["])
def test_missing_or_unprotected_issuer_is_refused(provider: dict[str, str], issuer: str) -> None:
    with pytest.raises(InputError, match="VTO_OIDC_ISSUER"):
        providers(provider | {"VTO_OIDC_ISSUER": issuer})
