"""Whose job is next."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from redis import Redis

from tests.webapp.people import Person
from webapp.incidents import jobs
from webapp.incidents.access import open_case
from webapp.incidents.models import Case, File, Job
from webapp.incidents.turns import BULK_EVERY


def uploads(person: Person, count: int) -> list[File]:
    case = open_case(person.user, "Uploads")
    return [person.upload(case, f"{number}.mp4", b"bytes") for number in range(count)]


def order_of(queue: str = "ingest") -> list[Job]:
    return list(iter(lambda: jobs.claim(queue), None))


def place_of(file: File) -> int:
    return [job.file_id for job in order_of()].index(file.pk)


def test_one_upload_does_not_wait_for_anothers_many(analyst: Person, outsider: Person) -> None:
    uploads(analyst, 12)
    assert place_of(*uploads(outsider, 1)) <= 1


def test_file_that_a_question_waits_for_goes_ahead_of_everyones_bulk(analyst: Person, outsider: Person) -> None:
    order_of()
    uploads(outsider, 3)
    *_, last = uploads(analyst, 3)
    analyst.ask(last.case, files=[last.pk])
    assert place_of(last) == 0


def test_file_that_ends_its_upload_after_the_question_goes_ahead_too(analyst: Person, case: Case) -> None:
    order_of()
    uploads(analyst, 3)
    file = analyst.begin(case, "late.mp4", 5)
    analyst.ask(case)
    analyst.chunk(file, 0, b"bytes")
    assert place_of(file) == 0


def test_cancelled_question_gives_its_place_back(analyst: Person) -> None:
    *_, last = uploads(analyst, 3)
    analyst.send(f"/runs/{analyst.ask(last.case, files=[last.pk]).pk}/cancel")
    assert place_of(last) == 2


def test_question_about_many_files_does_not_starve_anothers_upload(analyst: Person, outsider: Person) -> None:
    analyst.ask(uploads(analyst, 12)[0].case)
    assert place_of(*uploads(outsider, 1)) < BULK_EVERY


def test_users_take_turns_at_questions(analyst: Person, outsider: Person) -> None:
    for person, questions in ((analyst, 4), (outsider, 2)):
        (file,) = uploads(person, 1)
        File.objects.update(state=File.State.READY)
        for _ in range(questions):
            person.ask(file.case)
    askers = [job.run.asked_by.username for job in order_of("agent")]
    assert sorted(askers[:2]) == sorted(askers[2:4]) == ["analyst", "outsider"]


def test_an_alerts_question_does_not_wait_behind_its_owners_others(analyst: Person) -> None:
    (file,), (clip,) = uploads(analyst, 1), uploads(analyst, 1)
    File.objects.update(state=File.State.READY)
    clip.case.excerpts.create(source_name="Yard", since=timezone.now(), until=timezone.now())
    for case in [file.case] * 4 + [clip.case]:
        analyst.ask(case)
    assert clip.case_id in [job.case_id for job in order_of("agent")[:2]]


def test_many_jobs_leave_one_message_in_the_way_of_periodic_tasks(analyst: Person, redis_url: str) -> None:
    uploads(analyst, 5)
    with Redis.from_url(redis_url) as broker:
        assert broker.llen("ingest") == 1


def test_claim_reads_an_index_and_sorts_nothing_however_long_the_queue() -> None:
    with connection.cursor() as cursor:
        Job.objects.bulk_create(Job(kind="index", queue="ingest", bulk=True, asker=n % 5, part=n) for n in range(5000))
        cursor.execute("ANALYZE incidents_job")
        with CaptureQueriesContext(connection) as queries:
            assert jobs.claim("ingest")
        selects = [query["sql"] for query in queries if query["sql"].startswith("SELECT")]
        plans = [str(cursor.execute(f"EXPLAIN {select}").fetchall()) for select in selects]
    assert plans
    assert all("job_order" in plan and "Sort" not in plan for plan in plans), plans
