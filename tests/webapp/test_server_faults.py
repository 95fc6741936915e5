import io
import logging
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.db import connection
from django.test import Client

from tests.webapp.people import Person
from tool_runtime.results import Hint
from webapp.accounts.models import Link
from webapp.incidents import jobs
from webapp.incidents.models import Case, File, Job
from webapp.incidents.work import ingest
from webapp.incidents.work.perform import perform

PATIENCE_S = 120


def test_fault_on_a_one_time_link_is_logged_without_its_secret(monkeypatch: pytest.MonkeyPatch) -> None:
    secret = Link.issue(Link.Purpose.INVITE, role="analyst").split("/")[-2]
    console = next(handler for handler in logging.getLogger().handlers if handler.name == "console")
    monkeypatch.setattr(console, "stream", log := io.StringIO())
    monkeypatch.setattr(Link, "unexpired", lambda: 1 / 0)
    assert Client(raise_request_exception=False).get(f"/link/{secret}/").status_code == 500
    assert Client(enforce_csrf_checks=True).post(f"/link/{secret}/").status_code == 403
    assert log.getvalue().count("/link/[secret]/") == 2
    assert secret not in log.getvalue()


def test_more_threads_than_connections_can_index_at_once(
    analyst: Person, case: Case, monkeypatch: pytest.MonkeyPatch
) -> None:
    threads = settings.DATABASES["default"]["OPTIONS"]["pool"]["max_size"] + 4
    file = analyst.begin(case, "long.mp4", 10)
    jobs.enqueue(Job.Kind.INDEX, file, range(threads))
    all_indexing = threading.Barrier(threads, timeout=PATIENCE_S)

    def index_part(*_: object) -> list[Hint]:
        all_indexing.wait()
        return []

    def worker(_: int) -> None:
        try:
            job = jobs.claim("ingest")
            assert job
            perform(job)
        finally:
            connection.close()

    monkeypatch.setattr(ingest, "index_part", index_part)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(worker, range(threads)))
    assert File.objects.get().parts_done == threads


def test_web_process_lists_the_tools_without_loading_a_model_runtime() -> None:
    """The registry finds its modules as it runs, where import-linter cannot follow."""
    program = "import sys, webapp.asgi, webapp.urls, tool_runtime.tools.registry as r; r.tools(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "tool_runtime.tools.count_crowd" in loaded
    assert not {"openvino", "torch", "torchvision", "transformers", "ultralytics"} & set(loaded)
