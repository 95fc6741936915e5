"""Signed calls of a source's webhook, each tried until it is answered with a 2xx."""

import base64
import hmac
import json
import logging
import secrets
import time
from datetime import timedelta

import httpx
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F
from django.utils import timezone

from tool_runtime.errors import InputError
from webapp import vault
from webapp.incidents.jobs import release_connection
from webapp.watching.models import Alert, Delivery, Source

PAUSES_S = (5, 30, 120, 600, 1800, 3600, 10800)
TIMEOUT_S = 5
LEASE = timedelta(seconds=60)
MOST_AT_A_TIME = 5
SECRET_PREFIX = "whsec_"

logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs each address, and workers log at INFO


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def queue(alert: Alert, event: str) -> None:
    if alert.source and alert.source.sealed_webhook:
        fields = ("id", "source_id", "source_name", "is_fault", "kind", "labels", "zone", "reason", "score", "at")
        facts = {name: getattr(alert, name) for name in (*fields, "repeats", "ended_at")}
        url = settings.SITE_URL + (alert.case or alert.source).get_absolute_url()
        body = {"type": f"alert.{event}", "text": str(alert), "url": url, "alert": facts}
        alert.deliveries.create(body=json.dumps(body, cls=DjangoJSONEncoder))


def deliver_those_due() -> None:
    due = Delivery.objects.filter(due_at__lte=timezone.now()).select_related("alert__source")
    for delivery in due.order_by("attempts", "due_at")[:MOST_AT_A_TIME]:
        this = Delivery.objects.filter(pk=delivery.pk)
        if this.filter(attempts=delivery.attempts).update(attempts=F("attempts") + 1, due_at=timezone.now() + LEASE):
            release_connection()
            fault = _call(delivery, delivery.alert.source)
            retries = bool(fault) and delivery.attempts < len(PAUSES_S)
            due_at = timezone.now() + timedelta(seconds=PAUSES_S[delivery.attempts]) if retries else None
            this.update(fault=fault, due_at=due_at)


def _call(delivery: Delivery, source: Source | None) -> str:
    """What went wrong, without the address. The answer's body is never read."""
    if not (source and source.sealed_webhook):
        return "the webhook was removed"
    try:
        key = base64.b64decode(vault.unseal(source.sealed_webhook_secret).removeprefix(SECRET_PREFIX))
        timestamp = str(int(time.time()))
        signature = hmac.digest(key, f"{delivery.pk}.{timestamp}.{delivery.body}".encode(), "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": str(delivery.pk),
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        with (
            httpx.Client(timeout=TIMEOUT_S, follow_redirects=False, trust_env=False) as client,
            client.stream(
                "POST", vault.unseal(source.sealed_webhook), content=delivery.body, headers=headers
            ) as answer,
        ):
            return "" if answer.is_success else f"it answered {answer.status_code}"
    except InputError as error:
        return str(error)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return f"it could not be reached ({type(error).__name__})"
