"""How long a claim takes in a long queue, beside a short one: python -m benchmarks.claiming"""

import os
import statistics
import time

from benchmarks.database import scratch_home

USERS = 50
CLAIMS = 200


def claim_ms(queued: int) -> float:
    from django.db import connection

    from webapp.incidents import jobs
    from webapp.incidents.models import Job

    Job.objects.all().delete()
    rows = (Job(kind="index", queue="ingest", bulk=n % 7 > 0, asker=n % USERS, part=n // 500) for n in range(queued))
    Job.objects.bulk_create(rows, batch_size=5000)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE incidents_job")
    times_s = []
    for _ in range(CLAIMS):
        started = time.perf_counter()
        job = jobs.claim("ingest")
        times_s.append(time.perf_counter() - started)
        assert job
        job.delete()
    return 1000 * statistics.median(times_s)


def main() -> None:
    with scratch_home():
        short_ms, long_ms = claim_ms(500), claim_ms(100_000)
    print(f"Median claim: {short_ms:.1f} ms among 500 jobs, {long_ms:.1f} ms among 100,000 ({long_ms / short_ms:.2f}x)")
    print(f"Load: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
