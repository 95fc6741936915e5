"""allauth's views of second factors, in our templates."""

from typing import Any

from allauth.mfa.base.views import AuthenticateView, IndexView
from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView, ViewRecoveryCodesView
from allauth.mfa.totp.views import ActivateTOTPView, DeactivateTOTPView
from allauth.mfa.webauthn.views import AddWebAuthnView, RemoveWebAuthnView
from django.urls import reverse_lazy
from django.views import View

from webapp.accounts.access import signed_in
from webapp.accounts.throttle import needing_redis


def _page(view: "type[View[Any]]", template: str, **options: object) -> Any:
    return needing_redis()(view.as_view(template_name=f"accounts/factors/{template}.html", **options))


def _own(view: "type[View[Any]]", template: str, **options: object) -> Any:
    return signed_in(_page(view, template, **options))


ask = _page(AuthenticateView, "ask")
index = _own(IndexView, "index")
add_app = _own(ActivateTOTPView, "add_app")
remove_app = _own(DeactivateTOTPView, "remove")
add_key = _own(AddWebAuthnView, "add_key")
remove_key = _own(RemoveWebAuthnView, "remove", success_url=reverse_lazy("mfa_index"))
codes = _own(ViewRecoveryCodesView, "codes")
renew_codes = _own(GenerateRecoveryCodesView, "renew_codes")
