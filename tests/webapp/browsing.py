"""A browser that signs in through the pages, as `Person` does not."""

import re
from typing import Any

from django.test import Client

from tests.identity_provider import app_code
from tests.webapp.people import PASSWORD
from webapp.custody.models import Entry

NEW_PASSWORD = {"new_password1": "another long phrase", "new_password2": "another long phrase"}


class Browser(Client):
    def __init__(self, address: str = "192.0.2.1") -> None:
        super().__init__(REMOTE_ADDR=address)

    def sign_in(self, username: str, password: str = PASSWORD, **more: str) -> Any:
        return self.post("/sign-in/", {"username": username, "password": password, **more})

    def give_code(self, code: str) -> Any:
        return self.post("/sign-in/second-factor/", {"code": code})

    def add_app(self) -> str:
        """Returns its secret. The code that it used stays good."""
        (secret,) = re.findall(r'id="secret">(\w+)<', self.get("/account/factors/app/").text)
        assert self.post("/account/factors/app/", {"code": app_code(secret)}).status_code == 302
        return str(secret)

    @property
    def is_in(self) -> bool:
        return self.get("/api/cases").status_code == 200


def with_app(username: str) -> tuple[Browser, str]:
    browser = Browser()
    browser.sign_in(username)
    return browser, browser.add_app()


def shown_once(page: bytes) -> str:
    (secret,) = re.findall(r'id="secret"[^>]* value="([^"]+)"', page.decode())
    return str(secret)


def logged(action: str) -> list[dict[str, Any]]:
    return [{"by": entry.user, **(entry.facts or {})} for entry in Entry.objects.filter(action=action)]
