"""Throttling, and the headers that protect a session."""

import os
import subprocess
import sys

import pytest
from django.test import Client
from pytest_django import Settings

from tests.identity_provider import app_code
from tests.webapp.browsing import NEW_PASSWORD, Browser, logged, with_app
from tests.webapp.people import PASSWORD, Person
from webapp.accounts.forms import ChangePasswordForm
from webapp.accounts.models import ApiToken, Link, User
from webapp.custody.models import Detail
from webapp.launcher.ports import Port

BEHIND_TLS = """
import django
from django.core.management import call_command
from django.test import Client

django.setup()
call_command("check", deploy=True, fail_level="WARNING")
page = Client().get("/sign-in/", secure=True, headers={"Host": "vto.example.org"})
print(page["Strict-Transport-Security"], "secure cookie:", page.cookies["vto_csrf"]["secure"])
loopback = Client(headers={"Host": "127.0.0.1:8000", "X-Forwarded-Proto": "https"})
print(loopback.get("/sign-in/")["Location"], "health:", list(loopback.get("/healthz").json())[0])
"""


def guess(browser: Browser, username: str, times: int) -> list[int]:
    return [browser.sign_in(username, "a wrong guess").status_code for _ in range(times)]


def lose_redis(settings: Settings) -> None:
    settings.CACHES = {"default": settings.CACHES["default"] | {"LOCATION": f"redis://127.0.0.1:{Port().release()}"}}


def test_sign_in_is_logged_with_its_method_and_address(analyst: Person) -> None:
    assert Browser().sign_in("analyst", next="/account/").url == "/account/"
    assert logged("sign in") == [{"by": "analyst", "method": "password", "second_factor": [], "address": "192.0.2.1"}]


def test_sign_in_leads_to_no_other_site(analyst: Person) -> None:
    assert Browser().sign_in("analyst", next="https://example.org/").url == "/"


def test_refusal_is_logged_only_under_a_real_name(analyst: Person) -> None:
    guess(Browser(), "analyst", 1)
    guess(Browser(), "typed in the wrong field", 1)
    assert [entry["person"] for entry in logged("refuse sign-in")] == ["analyst"]
    assert not Detail.objects.filter(text__contains="wrong field").exists()


def test_five_wrong_passwords_stop_that_name_at_that_address_only(analyst: Person, outsider: Person) -> None:
    assert guess(Browser(), "analyst", 6) == [200] * 5 + [429]
    assert Browser().sign_in("analyst").status_code == 429
    assert Browser().sign_in("outsider").status_code == 302
    assert Browser("192.0.2.2").sign_in("analyst").status_code == 302


def test_person_who_keeps_trying_does_not_lock_out_their_office(analyst: Person, outsider: Person) -> None:
    guess(Browser(), "analyst", 35)
    assert Browser().sign_in("outsider").status_code == 302


def test_good_passwords_are_not_counted(analyst: Person) -> None:
    assert {Browser().sign_in("analyst").status_code for _ in range(7)} == {302}


def test_one_address_cannot_try_many_names_whatever_it_says_it_is() -> None:
    def attempt(number: int) -> int:
        forged = dict.fromkeys(("X-Forwarded-For", "X-Real-IP"), f"198.51.100.{number}")
        return Client(headers=forged).post("/sign-in/", {"username": f"n{number}", "password": "x"}).status_code

    assert [attempt(number) for number in range(31)] == [200] * 30 + [429]


def test_addresses_of_one_ipv6_network_count_as_one(analyst: Person) -> None:
    assert [guess(Browser(f"2001:db8::{number}"), "analyst", 1)[0] for number in range(6)] == [200] * 5 + [429]


def test_guesses_from_many_addresses_are_stopped_but_not_the_owners_browser(
    analyst: Person, outsider: Person, settings: Settings
) -> None:
    settings.ACCOUNT_RATE_LIMITS = settings.ACCOUNT_RATE_LIMITS | {"password_of_name": "7/h/key"}
    own, anothers = Browser("192.0.2.1"), Browser("192.0.2.3")
    for browser, username in ((own, "analyst"), (anothers, "outsider")):
        browser.sign_in(username)
        browser.post("/sign-out/")
    guess(Browser("192.0.2.1"), "analyst", 6)
    assert guess(Browser("192.0.2.2"), "analyst", 3) == [200, 200, 429]
    assert anothers.sign_in("analyst").status_code == 429
    assert own.sign_in("analyst").status_code == 302


def test_known_browser_is_throttled_too(analyst: Person) -> None:
    browser = Browser()
    browser.sign_in("analyst")
    browser.post("/sign-out/")
    assert guess(browser, "analyst", 6) == [200] * 5 + [429]


def test_thief_of_an_old_password_cannot_lock_the_owner_out(analyst: Person) -> None:
    thief, own = Browser("198.51.100.1"), Browser()
    for browser in (thief, own):
        browser.sign_in("analyst")
    own.post("/account/", {"old_password": PASSWORD, **NEW_PASSWORD})
    own.post("/sign-out/")
    guess(thief, "analyst", 6)
    guess(Browser(), "analyst", 6)
    assert own.sign_in("analyst", NEW_PASSWORD["new_password1"]).status_code == 302


@pytest.mark.parametrize("deed", ["disable", "reset", "role"])
def test_change_of_password_under_way_undoes_nothing_that_an_admin_does(
    admin: Person, analyst: Person, monkeypatch: pytest.MonkeyPatch, deed: str
) -> None:
    def interrupt(*_: object) -> None:
        admin.post(f"/people/{analyst.user.pk}/{deed}/", {"role": "annotator"})

    monkeypatch.setattr(ChangePasswordForm, "validate_password_for_user", interrupt)
    analyst.post("/account/", {"old_password": PASSWORD, **NEW_PASSWORD})
    user = User.objects.get(username="analyst")
    stands = {"disable": not user.is_active, "reset": not user.has_usable_password(), "role": user.role == "annotator"}
    assert stands[deed]


def test_open_session_cannot_be_used_to_guess_the_password(analyst: Person) -> None:
    for _ in range(5):
        analyst.post("/account/", {"old_password": "a wrong guess", **NEW_PASSWORD})
    assert "Too many wrong" in analyst.post("/account/", {"old_password": PASSWORD, **NEW_PASSWORD}).text


def test_wrong_links_are_throttled_and_a_good_one_beside_them_is_not() -> None:
    link = Link.issue(Link.Purpose.INVITE, role="analyst")
    assert Browser().get(link).status_code == 200
    assert [Browser().get(f"/link/{number}/").status_code for number in range(21)] == [410] * 20 + [429]
    assert Browser().get(link).status_code == 200


def test_wrong_tokens_are_throttled_and_a_good_one_beside_them_is_not(analyst: Person) -> None:
    def status(token: str) -> int:
        return Browser().get("/api/cases", headers={"Authorization": f"Bearer {token}"}).status_code

    assert [status(f"vto_{number}") for number in range(21)] == [401] * 20 + [429]
    assert status(ApiToken.issue(analyst.user, "script")) == 200


def test_no_password_is_checked_while_attempts_cannot_be_counted(analyst: Person, settings: Settings) -> None:
    lose_redis(settings)
    answer = Browser().sign_in("analyst")
    assert (answer.status_code, "Redis is away" in answer.text) == (503, True)


def test_no_code_is_checked_while_attempts_cannot_be_counted(analyst: Person, settings: Settings) -> None:
    _, secret = with_app("analyst")
    (browser := Browser()).sign_in("analyst")
    lose_redis(settings)
    assert browser.give_code(app_code(secret)).status_code == 503


def test_reset_does_not_wait_for_redis(admin: Person, analyst: Person, settings: Settings) -> None:
    lose_redis(settings)
    assert admin.post(f"/people/{analyst.user.pk}/reset/").status_code == 200
    assert analyst.get("/api/cases").status_code == 401


@pytest.mark.parametrize("path", ["/sign-in/", "/api/cases", "/static/icon.svg", "/nothing-here"])
def test_every_answer_has_a_strict_policy(client: Client, path: str) -> None:
    policy = dict(part.split(" ", 1) for part in client.get(path)["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert policy["script-src"] == policy["style-src"] == policy["form-action"] == "'self'"


def test_https_address_passes_the_deploy_check_and_leaves_health_on_plain_loopback() -> None:
    env = os.environ | {"VTO_URL": "https://vto.example.org"}
    said = subprocess.run([sys.executable, "-c", BEHIND_TLS], env=env, capture_output=True, text=True)
    assert said.stdout.splitlines() == [
        "System check identified no issues (1 silenced).",
        "max-age=31536000; includeSubDomains secure cookie: True",
        "https://vto.example.org/sign-in/ health: ok",
    ], said.stderr
