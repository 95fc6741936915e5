"""A download can last for hours, so who may have it is asked again as it goes."""

import time
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from typing import Any, cast

from channels.db import database_sync_to_async
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.deprecation import MiddlewareMixin

from webapp.accounts.models import User
from webapp.annotations.leases import REVIEW_ROLES, held_by
from webapp.guard.callers import session_user, token_user
from webapp.incidents.access import cases_of

RECHECK_S = 1.0


class RecheckDownloads(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if isinstance(response, StreamingHttpResponse) and response.is_async and isinstance(request.user, User):
            blocks = cast(AsyncIterable[bytes], response.streaming_content)
            response.streaming_content = _while_allowed(blocks, request, request.user)
        return response


async def _while_allowed(blocks: AsyncIterable[bytes], request: HttpRequest, began: User) -> AsyncIterator[bytes]:
    checked_at = time.monotonic()
    async for block in blocks:
        if time.monotonic() - checked_at >= RECHECK_S:
            if not await database_sync_to_async(_is_allowed, thread_sensitive=False)(request, began):
                raise PermissionDenied(f"A download was broken off, since {began} may no longer have it.")
            checked_at = time.monotonic()
        yield block


def _is_allowed(request: HttpRequest, began: User) -> bool:
    user = token_user(request) or session_user(request)
    named: Mapping[str, Any] = request.resolver_match.kwargs if request.resolver_match else {}
    if user is None or user != began or user.owes_factor():
        return False
    if "case_id" in named:
        return cases_of(user).filter(pk=named["case_id"]).exists()
    if "file_id" in named:
        is_member = cases_of(user).filter(files=named["file_id"]).exists()
        return is_member or (user.role in REVIEW_ROLES and held_by(user).filter(files=named["file_id"]).exists())
    return user.role == began.role
