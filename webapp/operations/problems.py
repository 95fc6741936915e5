"""What is wrong with the site, what follows from it, and what to do."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from django.template.defaultfilters import filesizeformat, pluralize

from webapp.operations.presence import LOW_DISK_BYTES
from webapp.operations.status import Status

LOW_DISK_SHARE = 0.05
OLD_BACKUP = timedelta(days=2)
LONG_WAIT_S = {"agent": 600, "ingest": 3600, "proxy": 3600}
"""Indexing for search and training give way to other work by design, so no wait of theirs is a fault."""
WITHOUT = {
    "ingest": "uploads are not indexed, and alerts get no footage",
    "agent": "questions are not answered",
    "search": "searches do not finish",
    "proxy": "playback copies and exports are not made",
    "training": "training jobs do not start",
    "beat": "interrupted work is not resumed, retention is not applied, and a dead watcher raises no alert",
}


def problems(status: Status) -> list[str]:
    """The gravest first."""
    return [each for find in (_cameras, _roles, _disks, _queues, _backup, _differences) for each in find(status)]


def _cameras(status: Status) -> Iterator[str]:
    if count := status.cameras.get("faulty", 0) + status.cameras.get("strained", 0):
        yield f"{count} camera{pluralize(count, ' is,s are')} not being judged in full. The Live page says why."


def _roles(status: Status) -> Iterator[str]:
    if not status.redis_is_up:
        yield "Redis does not answer, so no new work starts and pages do not update. Start it; nothing is lost."
        return
    for role, effect in WITHOUT.items():
        states = {each.state for each in status.processes if each.role == role}
        if "up" not in states:
            advice = "One is loading its models." if "loading" in states else f"Start one: vto serve --only {role}"
            yield f"No {role} process is ready, so {effect}. {advice}"
    for each in status.processes:
        if each.state == "failed":
            yield f"The {each.role} worker on {each.machine} could not load its models. Its log has the cause."
        elif each.state == "silent":
            yield f"The {each.role} process on {each.machine} has gone silent. Check that machine and its log."


def _disks(status: Status) -> Iterator[str]:
    for disk in status.disks:
        if disk.free_bytes < max(LOW_DISK_BYTES, LOW_DISK_SHARE * disk.size_bytes):
            free = filesizeformat(disk.free_bytes)
            yield f"Only {free} is free for {disk.home} on {disk.machine}. Add space, or delete old cases."


def _queues(status: Status) -> Iterator[str]:
    for queue in status.queues:
        if queue.held_up:
            jobs = f"{queue.held_up} {queue.name} job{pluralize(queue.held_up, ' is,s are')}"
            yield f"{jobs} put off by a fault, such as a full disk or a server that is down. The worker's log names it."
        elif queue.workers and queue.oldest_s > LONG_WAIT_S.get(queue.name, float("inf")):
            yield f"The {queue.name} queue is {queue.oldest_s / 60:.0f} minutes behind. Run that role on more machines."


def _backup(status: Status) -> Iterator[str]:
    if status.backup is None:
        if status.evidence_bytes:
            yield "The site has never been backed up. Run vto backup each night."
        return
    if count := status.backup.faults:
        yield f"The last backup found {count} file{pluralize(count)} lost or changed. Its output names which."
    if (age := status.at - status.backup.at) > OLD_BACKUP:
        yield f"The last backup is {age.days} days old. Run vto backup each night."


def _differences(status: Status) -> Iterator[str]:
    releases = sorted({each.release for each in status.processes if each.state != "silent"})
    if len(releases) > 1:
        yield f"Machines run different releases ({', '.join(releases)}). Install the same one on all."
    for role, count in Counter(model.role for model in status.models).items():
        if count > 1:
            yield f"Machines use different models as the {role}, so results depend on which does the work."
