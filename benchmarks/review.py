"""How long the review pages take as the queue grows: python -m benchmarks.review [ITEMS]

The baseline is the same request with 200 items. Requests go through all of Django to a real Postgres, with no socket.
"""

import os
import sys
from collections.abc import Callable

from benchmarks.database import scratch_home, timed_ms
from tests.training.reviewed import fight

BASELINE_ITEMS = 200
REPEATS = 9

# Six in ten wait to be corrected, one to be approved, and three are approved. Each has observations of its own.
FILL = """
CREATE TEMP TABLE fresh AS SELECT n, gen_random_uuid() AS id FROM generate_series(%(start)s, %(stop)s - 1) n;
INSERT INTO annotations_observation (id, item_id, tool, input, earlier, result)
SELECT n * 10 + o.id, fresh.id, tool, input, '{}', result FROM fresh, annotations_observation o WHERE o.id < 10;
INSERT INTO annotations_item
SELECT made.* FROM fresh, annotations_item i, jsonb_populate_record(i, jsonb_build_object(
    'id', fresh.id, 'reason', 1 + n / 10 %% 8, 'question', 'Was there a fight at gate ' || n || '?',
    'created_at', now() - n * interval '1 minute',
    'state', CASE WHEN n %% 10 < 6 THEN 'open' WHEN n %% 10 = 6 THEN 'submitted' ELSE 'approved' END,
    'submitted_at', CASE WHEN n %% 10 >= 6 THEN now() - n * interval '1 minute' END,
    'editors', CASE WHEN n %% 10 >= 6 THEN ARRAY[%(author)s] ELSE '{}' END,
    'edited', CASE WHEN n %% 10 >= 6 THEN n %% 3 = 0 END,
    'sheet', replace(i.sheet::text, '"observation": ', '"observation": ' || n)::jsonb,
    'draft', replace(i.draft::text, '"observation": ', '"observation": ' || n)::jsonb
)) made WHERE i.id = %(model)s;
INSERT INTO annotations_item_files (item_id, file_id) SELECT id, %(file)s FROM fresh;
DROP TABLE fresh;
"""


def measure(count: int) -> None:
    from django.db import connection, transaction
    from django.test import Client

    from webapp.accounts.models import User
    from webapp.annotations import intake
    from webapp.annotations.models import Item
    from webapp.incidents.models import Case

    author, approver = (User.objects.create(username=name, role="annotator") for name in ("author", "approver"))
    case, example = Case.objects.create(title="Gates", owner=author), fight("example")
    look = example.sources[0].look.model_dump()
    file = case.files.create(uploaded_by=author, name=look["media"], size_bytes=1, probe=look["probe"], state="ready")
    sources = [source.model_dump() for source in example.sources]
    model = Item.objects.create(case=case, reason=1, state="dropped", sources=sources, request={}, sheet={})
    intake.lay_out(model, example.steps)

    def requests_of(user: User) -> dict[str, Callable[[], object]]:
        client = Client(headers={"host": "localhost"})
        client.force_login(user)

        def get(path: str) -> None:
            assert client.get(path).status_code == 200, path

        def next_item() -> None:
            item_id = client.post("/api/review/next").json()["id"]
            assert b'id="workbench"' in client.get(f"/review/items/{item_id}/").content
            client.post(f"/api/review/items/{item_id}/skip")

        if user == approver:
            return {"next item to approve: lease, editor page, release": next_item}
        return {
            "queue": lambda: get("/review/"),
            "queue, last page": lambda: get("/review/?page=99999"),
            "queue, searched for a word": lambda: get("/review/?words=gate+777"),
            "queue, approved": lambda: get("/review/?state=approved"),
            "next item to correct: lease, editor page, release": next_item,
            "quality, 30 days": lambda: get("/review/quality/"),
        }

    requests, timings = requests_of(author) | requests_of(approver), []
    for start, stop in ((1, BASELINE_ITEMS + 1), (BASELINE_ITEMS + 1, count + 1)):
        given = {"start": start, "stop": stop, "author": author.pk, "model": model.pk, "file": file.pk}
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(FILL, given)
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")
        timings.append({name: timed_ms(request, REPEATS) for name, request in requests.items()})
    print(f"{count:,} items; median of {REPEATS}; load {os.getloadavg()[0]:.1f}")
    for name in requests:
        (_, baseline_ms), (wait_ms, cpu_ms) = (timing[name] for timing in timings)
        print(f"{name:52}{wait_ms:6.0f} ms; {cpu_ms:4.0f} ms of CPU, {cpu_ms / baseline_ms:.1f} times the baseline's")


def main(count: int) -> None:
    with scratch_home():
        measure(count)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
