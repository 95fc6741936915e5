"""From a whole upload to its first look: open it, index its parts side by side, then join them."""

from tool_runtime.index.look import first_look
from tool_runtime.index.parts import count_parts, index_part
from tool_runtime.media.created import created_at
from tool_runtime.media.proxy import can_repackage
from tool_runtime.media.source import sha256_of
from tool_runtime.media.stills import is_picture
from tool_runtime.media.track import track_of
from tool_runtime.results import Probe
from tool_runtime.search.build import extend
from webapp.casework import clocks, indexing
from webapp.incidents import jobs, runs
from webapp.incidents.models import File, Job
from webapp.storage import derived, originals


def open_file(job: Job) -> None:
    file = jobs.file_of(job)
    originals.join(file)
    jobs.release_connection()
    originals.fetch(file).chmod(0o400)
    if not file.sha256:
        file.sha256 = sha256_of(file.path)
        with jobs.committing(job):
            file.save(update_fields=["sha256"])
    file.part_count = count_parts(file.media)
    created = None
    if not is_picture(file.media):
        track = track_of(file.media)
        width, height = track.size_wh
        claimed = Probe(kind="video", duration_s=track.duration_s, width=width, height=height, frames=len(track.shown))
        file.probe, created = claimed.model_dump(), created_at(file.media)
    repackage = file.probe is not None and can_repackage(file.media)
    with jobs.finishing(job):
        file.save(update_fields=["part_count", "probe"])
        clocks.find_start(file, created)
        jobs.enqueue(Job.Kind.INDEX, file, range(file.part_count))
        if repackage:
            jobs.enqueue(Job.Kind.REPACKAGE, file)


def index(job: Job) -> None:
    file = jobs.file_of(job)
    hints = index_part(file.media, job.part)
    derived.publish_part(file.sha256, job.part)
    with jobs.finishing(job):
        file.refresh_from_db()
        file.hints += [hint.model_dump() for hint in hints]
        file.parts_done += 1
        file.save(update_fields=["hints", "parts_done"])
        if file.parts_done == file.part_count:
            jobs.enqueue(Job.Kind.FINISH, file)


def finish(job: Job) -> None:
    file = jobs.file_of(job)
    derived.fetch_parts(file.sha256)
    look = first_look(file.media).model_dump()
    extend(file.media, "words")
    derived.publish_shards(file.sha256)
    proxy_job = Job.Kind.REPACKAGE if can_repackage(file.media) else Job.Kind.TRANSCODE
    with jobs.finishing(job):
        file.refresh_from_db()
        file.first_look, file.probe, file.hints, file.unseen = look, look["probe"], look["hints"], look["unseen"]
        file.state = File.State.READY
        file.save()
        runs.start_those_ready(file.case_id)
        indexing.on_arrival(file)
        if file.proxy == File.Proxy.PENDING and not file.jobs.exists():
            jobs.enqueue(proxy_job, file)


def give_up(job: Job, cause: str, bad_input: bool) -> None:
    file = File.objects.get(pk=str(job.file_id))
    file.state, file.cause = File.State.REFUSED if bad_input else File.State.FAILED, cause
    file.save()
    file.jobs.all().delete()
    runs.start_those_ready(file.case_id)
