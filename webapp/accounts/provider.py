"""The OpenID Connect provider that the environment names, in allauth's terms."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from tool_runtime.errors import InputError

ID = "oidc"
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
SETTINGS = ("VTO_OIDC_ISSUER", "VTO_OIDC_CLIENT_ID", "VTO_OIDC_CLIENT_SECRET", "VTO_OIDC_NAME")


def providers(environment: Mapping[str, str]) -> dict[str, Any]:
    issuer, client_id, secret, name = (environment.get(setting, "").strip() for setting in SETTINGS)
    if not (issuer or client_id or secret):
        return {}
    if not (issuer and client_id and secret):
        raise InputError("Set all of VTO_OIDC_ISSUER, VTO_OIDC_CLIENT_ID and VTO_OIDC_CLIENT_SECRET, or none of them.")
    if not _is_protected(issuer):
        raise InputError("VTO_OIDC_ISSUER must be an https address, such as https://id.example.org/realms/staff")
    # Without the user-info call, the subject comes from the ID token, whose issuer, audience and age are checked.
    options = {"server_url": issuer.rstrip("/"), "oauth_pkce_enabled": True, "fetch_userinfo": False}
    app = {"provider_id": ID, "name": name or "single sign-on", "client_id": client_id, "secret": secret}
    return {"openid_connect": {"APPS": [app | {"settings": options}]}}


def _is_protected(address: str) -> bool:
    """The ID token is believed because of the connection that it comes over."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    return bool(parts.hostname) and parts.scheme in (
        ("https", "http") if parts.hostname in LOOPBACK_NAMES else ("https",)
    )
