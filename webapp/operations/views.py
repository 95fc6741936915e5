from django.http import HttpResponse
from django.shortcuts import render

from webapp.accounts.access import UserRequest, admins_only
from webapp.operations.problems import problems
from webapp.operations.status import status


@admins_only
def operations(request: UserRequest) -> HttpResponse:
    now = status()
    return render(request, "operations/page.html", {"status": now, "problems": problems(now)})
