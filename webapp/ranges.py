"""Files over HTTP with Range, which Django's FileResponse ignores and video needs in order to seek."""

import asyncio
import re
from collections.abc import AsyncIterator, Generator
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from webapp.storage.keys import key_of
from webapp.storage.store import store

ONE_RANGE = re.compile(r"bytes=(?:(\d{1,19})-(\d{0,19})|-(\d{1,19}))")


def ranged_response(request: HttpRequest, path: Path, content_type: str) -> HttpResponseBase:
    """Straight from the store, with no copy on this machine."""
    if not (stored := store().find(key_of(path))):
        raise Http404
    size = stored.size_bytes
    start, stop = 0, size
    if asked := ONE_RANGE.fullmatch(request.headers.get("Range", "")):
        first, last, suffix = asked.groups()
        start = max(0, size - int(suffix)) if suffix else int(first)
        stop = min(size, int(last) + 1) if last else size
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    blocks = _blocks(store().read(stored.key, start, stop))
    response = StreamingHttpResponse(blocks, content_type, status=206 if asked else 200)
    response["Accept-Ranges"], response["Content-Length"] = "bytes", stop - start
    if asked:
        response["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return response


async def _blocks(blocks: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
    """Asynchronous, since under ASGI Django reads any other iterator into memory whole."""
    while block := await asyncio.to_thread(next, blocks, b""):
        yield block
