"""The admin's page of quotas. It changes them through the API."""

from collections import Counter

from django.http import HttpResponse
from django.shortcuts import render

from webapp.accounts.access import UserRequest, admins_only
from webapp.accounts.models import User
from webapp.guard.models import Quotas
from webapp.guard.quotas import stored_by_all

MOST_LISTED = 50
FIELDS = (
    ("stored_gb", "Stored uploads and exports, in GB", 1),
    ("open_runs", "Runs under way", 1),
    ("open_searches", "Searches waiting", 1),
    ("open_exports", "Exports under way", 1),
    ("requests_per_minute", "Requests a minute", Quotas.LEAST_REQUESTS),
)


@admins_only
def quotas(request: UserRequest) -> HttpResponse:
    largest = dict(Counter(stored_by_all()).most_common(MOST_LISTED))
    users = User.objects.in_bulk(largest)
    rows = [(users[key], size_bytes / 10**9) for key, size_bytes in largest.items()]
    current = Quotas.current()
    fields = [(name, label, getattr(current, name), least) for name, label, least in FIELDS]
    return render(request, "guard/quotas.html", {"quotas": current, "fields": fields, "rows": rows})
