"""What the agent worker does for an item. A job does one thing and queues the next, so others' runs get their turn."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from uuid import UUID

from django.http import Http404

from analysis.clocks.asking import read
from analysis.questions.understand import understand
from analysis.turns import parse
from tool_runtime.media.source import Library
from tool_runtime.results import ToolResult
from tool_runtime.tools.runner import run_tool
from webapp.annotations.changes import call_worker, locked
from webapp.annotations.desk import REQUEST, Desk
from webapp.annotations.models import Item, Observation
from webapp.annotations.paraphrases import suggest
from webapp.casework.clocks import for_agent
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work.perform import Handler
from webapp.retraining.serving import load_in_service

Store = Callable[[Item], None]
"""Puts the outcome of slow work into the item, as it is by then."""


def advance(job: Job) -> None:
    item = Item.objects.filter(pk=job.subject).first()
    store = _next_piece(Desk(item)) if item else None
    with jobs.finishing(job), suppress(Http404), locked(UUID(job.subject), even_if_withdrawn=True) as item:
        if store:
            store(item)
        if Desk(item).is_busy:
            call_worker(item)
        else:
            _open(item)


def give_up(job: Job, cause: str, bad_input: bool) -> None:
    with suppress(Http404), locked(UUID(job.subject), even_if_withdrawn=True) as item:
        item.problem, item.drafting = cause, None
        _open(item)


def _open(item: Item) -> None:
    if item.state == Item.State.PREPARING:
        item.state = Item.State.OPEN
        if item.draft is None:
            Desk(item).keep_as_draft()


def _next_piece(desk: Desk) -> Store | None:
    if desk.item.request is None:
        return _read_question(desk)
    library = {file.name: file.media for file in desk.item.files.all()}
    if running := [line.observation for line in desk.lines if desk.is_running(line)]:
        return _observe(desk.item.observations.get(pk=min(running)), library)
    return None if desk.item.drafting is None else _draft_step(desk, desk.item.drafting, library)


def _read_question(desk: Desk) -> Store:
    clocks = for_agent(desk.item.files.all())
    jobs.release_connection()
    asked = read(desk.item.question, desk.looks, desk.earlier, clocks)
    reader = partial(understand, looks=desk.looks, earlier=desk.earlier)
    suggestions = suggest(asked.question, asked.request, desk.looks, reader)

    def store(item: Item) -> None:
        item.request = REQUEST.dump_python(asked.request, mode="json")
        item.read_as, item.suggestions = asked.question, suggestions

    return store


def _observe(observation: Observation, library: Library) -> Store:
    before = Observation.objects.in_bulk(observation.earlier)
    if unfinished := [key for key in observation.earlier if before[key].result is None]:
        return _observe(before[unfinished[0]], library)
    earlier = [ToolResult.model_validate(before[key].result) for key in observation.earlier]
    jobs.release_connection()
    result = run_tool(observation.tool, observation.input, library, earlier)

    def store(item: Item) -> None:
        item.observations.filter(pk=observation.pk).update(result=result.model_dump(mode="json", exclude_none=True))

    return store


def _draft_step(desk: Desk, path: int, library: Library) -> Store:
    seen = [line.observation for line in desk.sheet.paths[path]]
    episode = replace(desk.episode(desk.sheet.paths[path]), library=library)
    policy = load_in_service()
    jobs.release_connection()
    call = None if episode.over else parse(policy.write(episode))

    def store(item: Item) -> None:
        now = Desk(item)
        if item.drafting != path or [line.observation for line in now.sheet.paths[path]] != seen:
            return
        if call:
            now.sheet.paths[path].append(now.line_for(call, now.sheet.paths[path], episode.objection(call)))
            now.store()
        else:
            item.drafting = None

    return store


HANDLERS = {"advance": Handler(advance, give_up)}
