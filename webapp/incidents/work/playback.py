"""The copy of a file that browsers play."""

from tool_runtime.media.proxy import make_proxy
from webapp.incidents import jobs
from webapp.incidents.models import File, Job
from webapp.storage import derived


def prepare(job: Job) -> None:
    file = jobs.file_of(job)
    if not derived.find_proxy(file.proxy_path, file.path):
        make_proxy(file.media, file.proxy_path)
        derived.publish_proxy(file.proxy_path, file.path)
    with jobs.finishing(job):
        File.objects.filter(pk=file.pk).update(proxy=File.Proxy.READY)


def give_up(job: Job, cause: str, bad_input: bool) -> None:
    """The analysis does not need it, and the player falls back on stills."""
    File.objects.filter(pk=str(job.file_id)).update(proxy=File.Proxy.FAILED)
