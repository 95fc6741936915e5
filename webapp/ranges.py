"""Files over HTTP with Range, which Django's FileResponse ignores and video needs in order to seek."""

import asyncio
import re
from collections.abc import AsyncIterator
from pathlib import Path

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

BLOCK_BYTES = 2**19
ONE_RANGE = re.compile(r"bytes=(?:(\d{1,19})-(\d{0,19})|-(\d{1,19}))")


def ranged_response(request: HttpRequest, path: Path, content_type: str) -> HttpResponseBase:
    size = path.stat().st_size
    start, stop = 0, size
    if asked := ONE_RANGE.fullmatch(request.headers.get("Range", "")):
        first, last, suffix = asked.groups()
        start = max(0, size - int(suffix)) if suffix else int(first)
        stop = min(size, int(last) + 1) if last else size
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    response = StreamingHttpResponse(_blocks(path, start, stop), content_type, status=206 if asked else 200)
    response["Accept-Ranges"], response["Content-Length"] = "bytes", stop - start
    if asked:
        response["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return response


async def _blocks(path: Path, start: int, stop: int) -> AsyncIterator[bytes]:
    """Asynchronous, since under ASGI Django reads any other iterator into memory whole."""
    with path.open("rb") as file:
        file.seek(start)
        while block := await asyncio.to_thread(file.read, min(BLOCK_BYTES, stop - file.tell())):
            yield block
