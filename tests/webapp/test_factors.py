import io
import re

import pytest
from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from pytest_django import Settings

from tests.identity_provider import app_code
from tests.webapp.browsing import NEW_PASSWORD, Browser, logged, shown_once, with_app
from tests.webapp.people import Person
from webapp.accounts import adapters
from webapp.accounts.models import ApiToken, FactorRule

ASKS = "/sign-in/second-factor/"


def halfway(username: str, address: str = "192.0.2.1") -> Browser:
    browser = Browser(address)
    assert browser.sign_in(username).url == ASKS
    return browser


def recover(*arguments: str) -> str:
    printed = io.StringIO()
    call_command("recover_account", *arguments, stdout=printed)
    return printed.getvalue().strip()


def test_password_alone_opens_nothing_and_a_code_works_once(analyst: Person) -> None:
    code = app_code(with_app("analyst")[1])
    first, second = halfway("analyst"), halfway("analyst")
    assert not first.is_in
    first.give_code(code)
    second.give_code(code)
    assert (first.is_in, second.is_in) == (True, False)
    assert logged("sign in")[-1]["second_factor"] == ["totp"]


def test_adding_a_factor_is_logged_and_ends_the_other_sessions(analyst: Person) -> None:
    browser, _ = with_app("analyst")
    assert browser.is_in
    assert analyst.get("/api/cases").status_code == 401
    assert [entry["kind"] for entry in logged("add second factor")] == ["totp", "recovery_codes"]


def test_secret_is_nowhere_in_the_database(analyst: Person) -> None:
    _, secret = with_app("analyst")
    assert secret not in str([*Authenticator.objects.values(), *(each.get_decoded() for each in Session.objects.all())])


def test_lost_secret_key_is_named_as_the_cause(analyst: Person, settings: Settings) -> None:
    _, secret = with_app("analyst")
    settings.SECRET_KEY = "another"
    assert "secret key has changed" in halfway("analyst").give_code(app_code(secret)).text


def test_recovery_codes_are_shown_once_and_each_works_once(analyst: Person) -> None:
    browser, _ = with_app("analyst")
    codes, again = (re.findall(r"<li>(\d+)</li>", browser.get("/account/factors/codes/").text) for _ in range(2))
    assert (len(codes), again) == (10, [])
    assert [halfway("analyst").give_code(codes[0]).status_code for _ in range(2)] == [302, 200]


def test_codes_are_throttled_from_all_addresses_together(analyst: Person) -> None:
    _, secret = with_app("analyst")
    for number in range(5):
        halfway("analyst", f"198.51.100.{number}").give_code("wrong")
    assert "Too many wrong codes" in halfway("analyst").give_code(app_code(secret)).text
    assert [entry["cause"] for entry in logged("refuse sign-in")] == ["wrong code"] * 5


@pytest.mark.parametrize("sent", [{}, {"credential": "{"}, {"credential": '{"id": 1}'}, {"code": ""}, {"code": "١٢٣"}])
def test_malformed_answer_is_refused(analyst: Person, sent: dict[str, str]) -> None:
    with_app("analyst")
    browser = halfway("analyst")
    assert browser.post(ASKS, sent).status_code == 200
    assert not browser.is_in


def test_reset_link_does_not_skip_the_second_factor(admin: Person, analyst: Person) -> None:
    _, secret = with_app("analyst")
    browser = Browser()
    link = shown_once(admin.post(f"/people/{analyst.user.pk}/reset/").content)
    assert browser.post(link, NEW_PASSWORD).url == ASKS
    assert not browser.is_in
    browser.give_code(app_code(secret))
    assert browser.is_in
    assert logged("sign in")[-1]["method"] == "reset link"


def test_person_disabled_between_password_and_code_stays_out(admin: Person, analyst: Person) -> None:
    _, secret = with_app("analyst")
    browser = halfway("analyst")
    admin.post(f"/people/{analyst.user.pk}/disable/")
    assert browser.give_code(app_code(secret)).url == "/sign-in/"
    assert not browser.is_in


def test_factors_change_only_soon_after_signing_in(analyst: Person, monkeypatch: pytest.MonkeyPatch) -> None:
    browser, secret = with_app("analyst")
    with monkeypatch.context() as later:
        later.setattr(adapters, "FRESH_FOR_S", -1)
        for page in ("app/remove", "keys", "codes/renew"):
            assert browser.post(f"/account/factors/{page}/").url.startswith("/sign-in/?next=")
    assert analyst.user.factors.exists()
    browser.sign_in("analyst", next="/account/factors/app/remove/")
    browser.post(browser.give_code(app_code(secret)).url)
    assert [entry["kind"] for entry in logged("remove second factor")] == ["totp", "recovery_codes"]


def test_admin_needs_a_factor_before_requiring_them(admin: Person) -> None:
    admin.post("/people/factors/require/")
    assert not FactorRule.objects.exists()


def test_required_factor_holds_back_sessions_and_tokens_until_it_is_added(admin: Person, analyst: Person) -> None:
    bearer = {"Authorization": f"Bearer {ApiToken.issue(analyst.user, 'script')}"}
    with_app("admin")[0].post("/people/factors/require/")
    assert analyst.get("/").url == analyst.post("/account/tokens/", {"name": "x"}).url == "/account/factors/"
    assert analyst.get("/api/cases").status_code == Browser().get("/api/cases", headers=bearer).status_code == 403
    assert with_app("analyst")[0].is_in
    assert Browser().get("/api/cases", headers=bearer).status_code == 200


def test_admin_resets_a_lost_factor_and_its_count_of_failures(admin: Person, analyst: Person) -> None:
    old, _ = with_app("analyst")
    for _ in range(5):
        halfway("analyst").give_code("wrong")
    admin.post(f"/people/{analyst.user.pk}/reset-factors/")
    assert not old.is_in
    assert with_app("analyst")[0].is_in
    assert logged("reset second factors") == [{"by": "admin", "person": "analyst"}]


def test_sole_admin_gets_back_in_from_the_command_line(admin: Person) -> None:
    with_app("admin")
    assert Browser().post(recover("admin"), NEW_PASSWORD).url == ASKS
    browser = Browser()
    browser.post(recover("admin", "--factors"), NEW_PASSWORD)
    assert browser.get("/people/").status_code == 200


def test_recovering_an_unknown_name_lists_the_admins(admin: Person) -> None:
    with pytest.raises(CommandError, match="The admins are: admin"):
        recover("root")
