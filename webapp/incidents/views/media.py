"""A file's pictures and bytes, behind the membership check."""

import os
import threading
from collections.abc import Callable
from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest
from django.db import connection
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from tool_runtime.errors import InputError
from tool_runtime.media.frames import jpeg_at
from tool_runtime.media.pictures import render
from tool_runtime.media.source import Media
from tool_runtime.results import PictureRef
from webapp.accounts.access import UserRequest, signed_in
from webapp.custody import log
from webapp.incidents import jobs
from webapp.incidents.access import file_for, run_for
from webapp.incidents.changes import changing
from webapp.incidents.models import File, Job
from webapp.ranges import ranged_response
from webapp.storage import derived, originals
from webapp.storage.keys import path_of

_decoders = threading.BoundedSemaphore(os.cpu_count() or 1)


class FrameForm(forms.Form):
    at = forms.FloatField(min_value=0)
    side = forms.IntegerField(min_value=16, max_value=4096)


class CropForm(forms.Form):
    at = forms.FloatField(min_value=0)
    box = forms.RegexField(r"^[0-9]{1,6}(,[0-9]{1,6}){3}$")


@signed_in
def frame(request: UserRequest, file_id: UUID) -> HttpResponse:
    return send_frame(request, file_for(request.user, file_id))


@signed_in
def crop(request: UserRequest, file_id: UUID) -> HttpResponse:
    return send_crop(request, file_for(request.user, file_id))


@signed_in
def picture(request: UserRequest, run_id: UUID, number: int, place: int) -> HttpResponse:
    """One of the pictures in a step's observation."""
    run = run_for(request.user, run_id)
    pictures = get_object_or_404(run.steps, number=number).record.result.pictures
    if place >= len(pictures):
        raise Http404
    return send_picture(request, get_object_or_404(run.files, name=pictures[place].media), pictures[place])


@signed_in
def proxy(request: UserRequest, file_id: UUID) -> HttpResponseBase:
    return send_proxy(request, file_for(request.user, file_id))


def send_frame(request: UserRequest, file: File) -> HttpResponse:
    """Like each `send_`, it logs the view, and leaves it to the caller to check who asks."""
    _view(request, file)
    form = FrameForm(request.GET)
    if not form.is_valid():
        raise BadRequest("Give `at` in seconds, and `side` from 16 to 4096 pixels.")
    return _jpeg(file, lambda media: jpeg_at(media, form.cleaned_data["at"], form.cleaned_data["side"]))


def send_crop(request: UserRequest, file: File) -> HttpResponse:
    _view(request, file)
    form = CropForm(request.GET)
    if not form.is_valid():
        raise BadRequest("Give `at` in seconds, and `box` as x1,y1,x2,y2 in pixels.")
    at_s, box = form.cleaned_data["at"], form.cleaned_data["box"].split(",")
    return _jpeg(file, lambda media: render(media, PictureRef(media=file.name, times_s=[at_s], box=box, caption="")))


def send_picture(request: UserRequest, file: File, picture: PictureRef) -> HttpResponse:
    log.record_view(request.user, file)
    return _jpeg(file, lambda media: render(media, picture))


def send_proxy(request: UserRequest, file: File) -> HttpResponseBase:
    _view(request, file)
    if not (stored := derived.find_proxy(file.proxy_path, file.path)):
        _make_again(file)
        raise Http404
    _release_connection()
    response = ranged_response(request, path_of(stored.key), "image/jpeg" if file.is_picture else "video/mp4")
    response["Cache-Control"] = "private, no-cache"
    return response


def send_original(request: UserRequest, file: File) -> HttpResponseBase:
    if not file.sha256:
        raise Http404
    log.record_once(request.user, "download original", file.case_id, file.pk, file=file.name, sha256=file.sha256)
    originals.join(file)
    _release_connection()
    response = ranged_response(request, file.path, "application/octet-stream")
    response["Content-Disposition"] = content_disposition_header(True, file.name) or "attachment"
    return response


def _jpeg(file: File, make: Callable[[Media], bytes]) -> HttpResponse:
    _release_connection()
    try:
        media = file.media  # fetching it takes no decoder's turn
        _release_connection()
        with _decoders:
            return HttpResponse(make(media), "image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
    except InputError as error:
        raise Http404 from error


def _view(request: UserRequest, file: File) -> None:
    if not file.is_viewable:
        raise Http404
    log.record_view(request.user, file)


def _make_again(file: File) -> None:
    """The cache may be emptied at any time."""
    with changing(file.case_id):
        if File.objects.filter(pk=file.pk, proxy=File.Proxy.READY).update(proxy=File.Proxy.PENDING):
            jobs.enqueue(Job.Kind.TRANSCODE, file)


def _release_connection() -> None:
    """Otherwise a paused player would keep one from the pool for as long as its response lasts."""
    connection.close()
