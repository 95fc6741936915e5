"""How people prove who they are, and how often they may fail to."""

import os

from webapp.accounts.provider import providers
from webapp.settings.services import REDIS_URL

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "cases"

# The counts of attempts, and the codes already used, for all web processes. Not pickled, since Redis only carries.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"serializer": "django.core.signing.JSONSerializer", "socket_connect_timeout": 2},
    }
}
ACCOUNT_RATE_LIMITS = {
    "password_of_name_at_address": "5/10m/key",
    "password_from_address": "30/10m/ip",
    "password_of_name": "100/h/key",  # more than one address can use up
    "password_in_known_browser": "5/10m/key",
    "login_failed": "5/5m/key,30/d/key",  # allauth counts a person's second-factor codes under this name
    "link": "20/10m/ip",
    "token": "20/m/ip",
    "provider": "120/m/ip",
}

ACCOUNT_ADAPTER = "webapp.accounts.adapters.Accounts"
ACCOUNT_EMAIL_VERIFICATION = "none"

MFA_ADAPTER = "webapp.accounts.adapters.Factors"
MFA_SUPPORTED_TYPES = ["totp", "webauthn", "recovery_codes"]
MFA_TOTP_ISSUER = "VTO Analyst"
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODES_SHOW_ONCE = True

SOCIALACCOUNT_ADAPTER = "webapp.accounts.oidc.Identities"
SOCIALACCOUNT_REAUTHENTICATION_REQUIRED = True
SOCIALACCOUNT_PROVIDERS = providers(os.environ)
