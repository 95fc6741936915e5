from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from webapp.accounts.views import account, links, people

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("link/<slug:secret>/", links.use_link, name="link"),
    path("account/", account.account, name="account"),
    path("account/tokens/", account.make_token, name="make-token"),
    path("account/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke-token"),
    path("people/", people.people, name="people"),
    path("people/invitations/", people.invite, name="invite"),
    path("people/invitations/<int:link_id>/withdraw/", people.withdraw, name="withdraw"),
    path("people/<int:user_id>/reset/", people.reset_password, name="reset-password"),
    path("people/<int:user_id>/role/", people.set_role, name="set-role"),
    path("people/<int:user_id>/disable/", people.set_active, {"active": False}, name="disable"),
    path("people/<int:user_id>/enable/", people.set_active, {"active": True}, name="enable"),
]
