import io
import subprocess
from collections.abc import AsyncIterator
from pathlib import Path

import pytest
from asgiref.sync import async_to_sync
from django.http import HttpResponseBase, StreamingHttpResponse
from django.test import RequestFactory
from PIL import Image

from tests.webapp.people import Person, work
from tool_runtime.home import home
from webapp.incidents.models import Case
from webapp.ranges import ranged_response


@async_to_sync
async def body_of(response: HttpResponseBase) -> bytes:
    assert isinstance(response, StreamingHttpResponse)
    assert isinstance(response.streaming_content, AsyncIterator)
    return b"".join([block async for block in response.streaming_content])


@pytest.mark.parametrize(
    ("asked", "status", "content_range", "body"),
    [
        ("", 200, None, b"0123456789"),
        ("bytes=2-4", 206, "bytes 2-4/10", b"234"),
        ("bytes=0-0", 206, "bytes 0-0/10", b"0"),
        ("bytes=7-", 206, "bytes 7-9/10", b"789"),
        ("bytes=-2", 206, "bytes 8-9/10", b"89"),
        ("bytes=8-99", 206, "bytes 8-9/10", b"89"),
        ("bytes=10-", 416, "bytes */10", None),
        ("bytes=0-1,4-5", 200, None, b"0123456789"),
    ],
)
def test_range_is_answered(asked: str, status: int, content_range: str | None, body: bytes | None) -> None:
    (home() / "digits").write_bytes(b"0123456789")
    response = ranged_response(RequestFactory().get("/", headers={"Range": asked}), home() / "digits", "video/mp4")
    assert (response.status_code, response.get("Content-Range")) == (status, content_range)
    if body:
        assert (body_of(response), response["Content-Length"]) == (body, str(len(body)))


def test_playable_video_is_offered_without_waiting_for_the_proxy_worker(
    analyst: Person, case: Case, calm: bytes
) -> None:
    file = analyst.upload(case, "calm.mp4", calm)
    work("ingest")
    assert b"ftyp" in body_of(analyst.get(f"/files/{file.pk}/proxy", headers={"Range": "bytes=0-11"}))


def test_other_video_is_transcoded_only_after_indexing_and_has_stills_meanwhile(
    analyst: Person, case: Case, tmp_path: Path
) -> None:
    source = "-f lavfi -i testsrc=size=160x120:rate=5:duration=2 -c:v mjpeg"
    subprocess.run(["ffmpeg", "-v", "error", *source.split(), tmp_path / "old.avi"], check=True)
    file = analyst.upload(case, "old.avi", (tmp_path / "old.avi").read_bytes())
    work("proxy", "ingest")
    assert analyst.get(f"/files/{file.pk}/proxy").status_code == 404
    assert Image.open(io.BytesIO(analyst.get(f"/files/{file.pk}/frame?at=1&side=80").content)).size == (80, 60)
    work("proxy")
    assert analyst.get(f"/files/{file.pk}/proxy").status_code == 200


def test_proxy_is_made_again_after_the_cache_is_emptied(analyst: Person, case: Case, calm: bytes) -> None:
    file = analyst.upload(case, "calm.mp4", calm)
    work()
    file.refresh_from_db()
    file.proxy_path.unlink()
    assert analyst.get(f"/files/{file.pk}/proxy").status_code == 404
    work()
    assert analyst.get(f"/files/{file.pk}/proxy").status_code == 200


def test_original_comes_back_as_a_download_under_its_name(analyst: Person, case: Case) -> None:
    file = analyst.upload(case, '大门 "1".html', b"<html></html>")
    response = analyst.get(f"/api/files/{file.pk}/original")
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''%E5%A4%A7%E9%97%A8%20%221%22.html"
    assert body_of(response) == b"<html></html>"
