"""On the search worker: turn words and boxes into queries, and make the indexes that are wanted."""

from datetime import timedelta

from tool_runtime.search import queries
from tool_runtime.search.build import extend
from tool_runtime.search.shards import index_name
from webapp.casework import indexing
from webapp.casework.models import Indexing, Kind, Search
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work.perform import Handler
from webapp.storage import derived

PAUSE = timedelta(seconds=3)


class _Paused(Exception):
    pass


class _Unwanted(Exception):
    pass


def make_query(job: Job) -> None:
    search = Search.objects.select_related("file").filter(pk=job.subject).first()
    jobs.release_connection()
    made: dict[str, object] = {}
    if search and search.file and search.box:
        kind, view, query = queries.of_box(search.file.media, search.at_s or 0, tuple(search.box), search.kind)
        made = {"kind": kind, "at_s": view.at_s, "box": view.box, "query": query.model_dump()}
    elif search:
        made = {"query": queries.of_words(search.text).model_dump()}
    with jobs.finishing(job):
        if search:
            Search.objects.filter(pk=search.pk).update(**made)


def give_up_query(job: Job, cause: str, bad_input: bool) -> None:
    Search.objects.filter(pk=job.subject).update(error=cause)


def index_a_slice(job: Job) -> None:
    wanted = Indexing.objects.filter(pk=job.subject)

    def give_way() -> None:
        is_wanted, is_busy = wanted.exists(), indexing.must_give_way()
        jobs.release_connection()
        if not is_wanted:
            raise _Unwanted
        if is_busy:
            raise _Paused

    try:
        if row := wanted.select_related("file").first():
            if row.kind != Kind.WORDS:
                give_way()
            jobs.release_connection()
            derived.fetch_shards(index_name(row.kind), [row.file.sha256])
            is_whole = extend(row.file.media, row.kind, give_way)
            derived.publish_shards(row.file.sha256)
            if is_whole:
                wanted.delete()
    except _Unwanted:
        pass
    except _Paused:
        if (following := indexing.next_wanted()) and following.kind != Kind.WORDS:  # frames never wait
            jobs.hand_back(job, PAUSE)
            return
    with jobs.finishing(job):
        indexing.carry_on()


def give_up_index(job: Job, cause: str, bad_input: bool) -> None:
    Indexing.objects.filter(pk=job.subject).update(error=cause)
    indexing.carry_on()


HANDLERS = {"query": Handler(make_query, give_up_query), "index": Handler(index_a_slice, give_up_index)}
