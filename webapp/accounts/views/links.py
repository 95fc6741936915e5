"""What the holder of a one-time link sees."""

from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.accounts.forms import NewAccountForm
from webapp.accounts.models import Link, User, digest


@transaction.atomic
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = Link.unexpired().select_for_update().filter(digest=digest(secret)).first()
    if link is None:
        return render(request, "accounts/link_spent.html", status=410)
    data = request.POST if request.method == "POST" else None
    form = SetPasswordForm(link.user, data) if link.user else NewAccountForm(data, instance=User(role=link.role))
    if not form.is_valid():
        return render(request, "accounts/link.html", {"form": form, "link": link})
    user = form.save()
    link.delete()
    if link.purpose == Link.Purpose.SETUP:
        Link.objects.filter(purpose=Link.Purpose.SETUP).delete()
    login(request, user)
    return redirect("cases")
