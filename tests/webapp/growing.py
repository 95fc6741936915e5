"""Make a filled site large, and one of its cases as large as a case may be."""

from django.db import connection
from django.utils import timezone

from analysis.limits import MAX_STEPS
from tests.webapp import copies
from tests.webapp.filled import Filled, add_cases, step_on
from webapp.accounts.models import User
from webapp.annotations.models import Opening
from webapp.casework.models import Recording
from webapp.casework.subjects import MAX_SIGHTINGS_PER_CASE, MAX_SUBJECTS_PER_CASE
from webapp.evidence.exports import MOST_PER_CASE
from webapp.evidence.reviewing import MAX_OWN_FINDINGS
from webapp.evidence.routes.redaction import MAX_BOXES
from webapp.incidents.models import Case, File, Run
from webapp.incidents.uploads import MAX_FILES_PER_CASE
from webapp.incidents.work.investigation import store

PEOPLE = 200
RUNS_AT_LIMITS = 200
"""Runs and log entries have no limit."""
ENTRIES_AT_LIMITS = 5000
ROOM = 3
"""Left under each limit, so that a request to add one more is not refused."""


def to_many_cases(site: Filled, count: int, runs_each: int = 10, steps_each: int = 10) -> None:
    """The owner and the admin are in them all. A fifth are open to review."""
    add_cases([site.owner, site.admin], site.source, count, runs_each, steps_each)
    User.objects.bulk_create(User(username=f"analyst-{number}") for number in range(PEOPLE))
    opened = Case.objects.filter(opening=None, files__isnull=False).values_list("pk", flat=True)[: count // 5]
    Opening.objects.bulk_create(Opening(case_id=key, drawn_until=timezone.now()) for key in opened)


def to_its_limits(site: Filled, share: float = 1.0) -> None:
    def more(limit: int) -> int:
        return max(1, round(limit * share) - ROOM)

    case, file, run = site.case, site.file, Run.objects.get(pk=site.run.pk)
    while run.step_count < MAX_STEPS:
        store(run, step_on(file, run.step_count, finds=False))
    rows = [File.objects.filter(pk=file.pk), Recording.objects.filter(file=file)]
    copies.multiply(rows, more(MAX_FILES_PER_CASE), name="n || name", camera="camera || mod(n, 20)")
    copies.multiply(copies.with_all_of(case.runs.filter(pk=run.pk)), more(RUNS_AT_LIMITS))
    sightings = site.subject.sightings.all()
    copies.multiply([sightings], MAX_SIGHTINGS_PER_CASE // MAX_SUBJECTS_PER_CASE - 1, state="'confirmed'")
    copies.multiply([case.subjects.all(), sightings], more(MAX_SUBJECTS_PER_CASE), name="name || n")
    copies.multiply([case.reviews.filter(own__isnull=False)], more(MAX_OWN_FINDINGS))
    copies.multiply([type(site.box).objects.filter(pk=site.box.pk)], more(MAX_BOXES))
    copies.multiply([case.exports.all()], more(MOST_PER_CASE))
    copies.log_views([case.pk] * more(ENTRIES_AT_LIMITS), site.owner.username)


def settle() -> None:
    """What Postgres does by itself as a site grows, done now so that it disturbs no timing."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")
