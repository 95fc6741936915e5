"""Each person's requests in a minute, counted in Redis for all web processes."""

from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from redis import Redis, RedisError

from webapp.guard.callers import token_user
from webapp.guard.models import Quotas
from webapp.outages import Outages

WINDOW_S = 60
UNCOUNTED = {
    # Uploads are bounded by the stored bytes. One refused here would leave no record for a report to own up to.
    "api/cases/<uuidstr:case_id>/files",
    "api/cases/<uuidstr:case_id>/files/<name>",
    "api/files/<uuidstr:file_id>",
    # No runaway script may keep its owner from answering an alert, stopping it, or raising the quota.
    "api/live/alerts/<uuidstr:alert_id>/acknowledge",
    "account/",
    "account/tokens/<int:token_id>/revoke/",
    "sign-out/",
    "quotas/",
    "api/quotas",
}


class RequestRate(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., object], *_: object) -> HttpResponse | None:
        if request.resolver_match and request.resolver_match.route in UNCOUNTED:
            return None
        try:
            return self._refusal(request)
        except OperationalError as error:  # Django shows `Outages` only the errors of views
            return Outages(self.get_response).process_exception(request, error)

    def _refusal(self, request: HttpRequest) -> HttpResponse | None:
        holder = token_user(request)
        if not (user_id := holder.pk if holder else request.user.pk):
            return None
        count, wait_s = _count(f"{'tokens' if holder else 'pages'}:{user_id}")
        if count <= Quotas.LEAST_REQUESTS or count <= (most := Quotas.current().requests_per_minute):
            return None
        detail = f"You are past the quota of {most:,} requests a minute. Try again in {wait_s} s."
        if request.path.startswith("/api/"):
            response: HttpResponse = JsonResponse({"detail": detail}, status=429)
        else:
            response = render(request, "guard/too_many.html", {"detail": detail}, status=429)
        response["Retry-After"] = wait_s
        return response


@cache
def _redis() -> Redis:
    return Redis.from_url(settings.REDIS_URL, socket_timeout=0.5, socket_connect_timeout=0.5)


def _count(caller: str) -> tuple[int, int]:
    """Their requests in this window, and the seconds left of it. Without Redis, none is refused."""
    key = f"vto:rate:{caller}"
    steps = _redis().pipeline()
    steps.set(key, 0, ex=WINDOW_S, nx=True)
    steps.incr(key)
    steps.ttl(key)
    try:
        _, count, wait_s = steps.execute()
    except RedisError:
        return 0, 0
    return count, max(wait_s, 1)
