"""Django stores a request's whole body before it looks at who sent it, so size is checked in front of Django."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings

from webapp.accounts.models import ApiToken

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]


@dataclass(frozen=True)
class BodyLimit:
    """A PUT with a token may carry a whole file, PATCH carries a chunk, and all else is a small form."""

    app: Callable[..., Awaitable[None]]

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        if refusal := await _refusal(scope["method"], dict(scope["headers"])):
            status, detail = refusal
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": status, "headers": headers})
            await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})
        else:
            await self.app(scope, receive, send)


async def _refusal(method: str, headers: Mapping[bytes, bytes]) -> tuple[int, str] | None:
    if b"transfer-encoding" in headers:
        return 411, "Send a Content-Length header."
    length = int(headers.get(b"content-length", 0))  # the server lets no body outgrow its stated length
    if method == "PUT" and length > settings.MAX_FORM_BYTES:
        secret = headers.get(b"authorization", b"").decode("latin-1").partition(" ")[2]
        if not await database_sync_to_async(ApiToken.user_of)(secret):
            return 401, "Unauthorized"
    limits = {"PUT": settings.MAX_WHOLE_FILE_BYTES, "PATCH": settings.MAX_CHUNK_BYTES}
    limit = limits.get(method, settings.MAX_FORM_BYTES)
    if length > limit:
        return 413, f"This request may hold {limit:,} bytes. Large files go in chunks: see /api/docs."
    return None
