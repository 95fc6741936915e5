from django.contrib.auth.views import LogoutView
from django.urls import path

from webapp.accounts import provider
from webapp.accounts.views import account, factors, links, people, sign_in

# The names with underscores are those by which allauth finds its way.
urlpatterns = [
    path("sign-in/", sign_in.ByPassword.as_view(), name="account_login"),
    path("sign-in/second-factor/", factors.ask, name="mfa_authenticate"),
    path("sign-in/oidc/", sign_in.to_provider, name="oidc-sign-in"),
    path("sign-in/oidc/callback/", sign_in.from_provider, {"provider_id": provider.ID}, name="openid_connect_callback"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("link/<slug:secret>/", links.use_link, name="link"),
    path("account/", account.account, name="account"),
    path("account/tokens/", account.make_token, name="make-token"),
    path("account/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke-token"),
    path("account/identity/", sign_in.identity, name="identity"),
    path("account/factors/", factors.index, name="mfa_index"),
    path("account/factors/app/", factors.add_app, name="mfa_activate_totp"),
    path("account/factors/app/remove/", factors.remove_app, name="mfa_deactivate_totp"),
    path("account/factors/keys/", factors.add_key, name="mfa_add_webauthn"),
    path("account/factors/keys/<int:pk>/remove/", factors.remove_key, name="mfa_remove_webauthn"),
    path("account/factors/codes/", factors.codes, name="mfa_view_recovery_codes"),
    path("account/factors/codes/renew/", factors.renew_codes, name="mfa_generate_recovery_codes"),
    path("people/", people.people, name="people"),
    path("people/factors/require/", people.require_factors, {"required": True}, name="require-factors"),
    path("people/factors/waive/", people.require_factors, {"required": False}, name="waive-factors"),
    path("people/invitations/", people.invite, name="invite"),
    path("people/invitations/<int:link_id>/withdraw/", people.withdraw, name="withdraw"),
    path("people/<int:user_id>/reset/", people.reset_password, name="reset-password"),
    path("people/<int:user_id>/reset-factors/", people.reset_factors, name="reset-factors"),
    path("people/<int:user_id>/role/", people.set_role, name="set-role"),
    path("people/<int:user_id>/disable/", people.set_active, {"active": False}, name="disable"),
    path("people/<int:user_id>/enable/", people.set_active, {"active": True}, name="enable"),
]
