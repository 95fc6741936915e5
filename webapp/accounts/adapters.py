"""Where django-allauth is fitted to this site."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from tool_runtime.errors import InputError
from webapp import vault
from webapp.accounts import throttle
from webapp.accounts.signing_in import note

SIGNED_IN_AT = "signed_in_at"
FRESH_FOR_S = 600


class Accounts(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": "Too many wrong codes. Try again later, or ask an admin to reset your factors."
    }

    def respond_user_inactive(self, request: HttpRequest, user: Any) -> HttpResponse:
        note(request, None, "refuse sign-in", person=user.username, cause="disabled account")
        messages.error(request, "This account is disabled.")
        return redirect("account_login")

    def post_login(self, request: HttpRequest, user: Any, **facts: Any) -> HttpResponse:
        response = super().post_login(request, user, **facts)
        factors = [step["type"] for step in get_authentication_records(request, user) if step["method"] == "mfa"]
        note(request, user, "sign in", method=facts["signal_kwargs"]["method"], second_factor=factors)
        request.session[SIGNED_IN_AT] = time.time()
        request.session.clear_expired()
        return throttle.remember_browser(response, user)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str | None = None, *more: Any, **named: Any
    ) -> None:
        if message_template != "account/messages/logged_in.txt":
            super().add_message(request, level, message_template, *more, **named)

    def is_reauthentication_required(self, **_: Any) -> bool:
        return bool(time.time() - self.request.session.get(SIGNED_IN_AT, 0) > FRESH_FOR_S)

    def get_reauthentication_methods(self, user: Any) -> list[dict[str, str]]:
        """Signing in again asks for every factor, and also suits those who have no password."""
        return [{"id": "sign_in", "url": reverse("account_login")}]


class Factors(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return vault.seal(text)

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return vault.unseal(encrypted_text)
        except InputError:
            raise ValidationError("The site's secret key has changed. Ask an admin to reset your factors.") from None

    def generate_authenticator_name(self, user: Any, type: Any) -> str:
        return "Security key"
