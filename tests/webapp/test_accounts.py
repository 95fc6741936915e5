import io

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from tests.webapp.browsing import shown_once
from tests.webapp.people import PASSWORD, Person
from tool_runtime.home import home
from webapp.accounts.models import ApiToken, Link, Role, User

NEW = {"password1": "another long phrase", "password2": "another long phrase"}


def setup_link() -> str:
    printed = io.StringIO()
    call_command("setup_link", stdout=printed)
    return printed.getvalue().strip()


def test_setup_link_makes_the_admin_and_ends_every_other_setup_link(client: Client) -> None:
    earlier, link = setup_link(), setup_link()
    client.post(link, {"username": "admin", **NEW})
    assert User.objects.get().role == Role.ADMIN
    assert client.get("/people/").status_code == 200
    assert [Client().get(spent).status_code for spent in (earlier, link)] == [410, 410]
    assert setup_link() == ""


def test_invitation_gives_its_own_role_and_works_once(admin: Person) -> None:
    link = shown_once(admin.post("/people/invitations/", {"role": "annotator"}).content)
    Client().post(link, {"username": "annotator", "role": "admin", **NEW})
    assert User.objects.get(username="annotator").role == Role.ANNOTATOR
    assert Client().post(link, {"username": "second", **NEW}).status_code == 410


def test_weak_password_is_refused_and_leaves_the_link_usable(client: Client) -> None:
    link = setup_link()
    assert b"too short" in client.post(link, {"username": "admin", "password1": "abc", "password2": "abc"}).content
    assert client.post(link, {"username": "admin", **NEW}).status_code == 302


def test_expired_link_is_refused(client: Client) -> None:
    link = setup_link()
    Link.objects.update(expires_at=timezone.now())
    assert client.get(link).status_code == 410


def test_reset_ends_the_old_password_sessions_and_tokens(admin: Person, analyst: Person) -> None:
    token = ApiToken.issue(analyst.user, "script")
    link = shown_once(admin.post(f"/people/{analyst.user.pk}/reset/").content)
    assert analyst.get("/").status_code == 302
    assert ApiToken.user_of(token) is None
    assert not Client().login(username="analyst", password=PASSWORD)
    Client().post(link, {"new_password1": NEW["password1"], "new_password2": NEW["password1"]})
    assert Client().login(username="analyst", password=NEW["password1"])


def test_disabling_ends_sessions_tokens_and_the_links_that_the_account_made(admin: Person) -> None:
    other = Person("other", Role.ADMIN)
    token = ApiToken.issue(other.user, "script")
    link = shown_once(other.post("/people/invitations/", {"role": "admin"}).content)
    admin.post(f"/people/{other.user.pk}/disable/")
    assert other.get("/").status_code == 302
    assert Client().get("/api/cases", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    assert Client().get(link).status_code == 410


@pytest.mark.parametrize("action", ["invitations", "{}/reset", "{}/role", "{}/disable", "{}/enable"])
def test_only_admins_manage_people(analyst: Person, outsider: Person, action: str) -> None:
    assert analyst.post(f"/people/{action.format(outsider.user.pk)}/", {"role": "admin"}).status_code == 403


@pytest.mark.parametrize("action", ["role", "disable"])
def test_the_last_admin_cannot_step_down(admin: Person, action: str) -> None:
    assert admin.post(f"/people/{admin.user.pk}/{action}/", {"role": "analyst"}).status_code == 403


def test_token_is_stored_hashed_and_works_until_its_owner_revokes_it(analyst: Person, outsider: Person) -> None:
    secret = shown_once(analyst.post("/account/tokens/", {"name": "script"}).content)
    assert secret not in str(ApiToken.objects.values().get())
    script, revoke = Client(headers={"Authorization": f"Bearer {secret}"}), f"{ApiToken.objects.get().pk}/revoke/"
    outsider.post(f"/account/tokens/{revoke}")
    assert script.get("/api/cases").status_code == 200
    analyst.post(f"/account/tokens/{revoke}")
    assert script.get("/api/cases").status_code == 401


def test_api_needs_the_csrf_token_with_a_session_and_a_bearer_token_without(analyst: Person) -> None:
    browser = Client(enforce_csrf_checks=True)
    assert browser.post("/api/cases", {"title": "x"}, content_type="application/json").status_code == 401
    browser.force_login(analyst.user)
    assert browser.post("/api/cases", {"title": "x"}, content_type="application/json").status_code == 403


def test_secret_key_is_closed_to_other_users() -> None:
    assert (home() / "secret_key").stat().st_mode & 0o777 == 0o600
