"""What the holder of a one-time link sees."""

from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.accounts import oidc, throttle
from webapp.accounts.forms import NewAccountForm, UsernameForm
from webapp.accounts.models import Link, User, digest
from webapp.accounts.signing_in import sign_in


@transaction.atomic
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    """A good link is never throttled, or those who reopen spent ones would stop every newcomer at their address."""
    link = Link.unexpired().select_for_update().filter(digest=digest(secret)).first()
    if link is None:
        if not throttle.count(request, "link"):
            return render(request, "429.html", status=429)
        return render(request, "accounts/link_spent.html", status=410)
    data = request.POST if request.method == "POST" else None
    form = SetPasswordForm(link.user, data) if link.user else NewAccountForm(data, instance=User(role=link.role))
    if "provider" in request.POST:
        if link.user or UsernameForm(data).is_valid():
            return oidc.leave(request, link_id=link.pk, username=request.POST.get("username", ""))
        for field in ("password1", "password2"):
            form.errors.pop(field, None)
    elif form.is_valid():
        user = form.save(commit=False)
        user.save(update_fields=["password"] if link.user else None)
        link.spend()
        return sign_in(request, user, str(link))
    return render(request, "accounts/link.html", {"form": form, "link": link, "provider": oidc.name()})
