"""A signed-in user, and the workers that do what they ask for."""

from typing import TYPE_CHECKING

from django.test import Client

from webapp.accounts.models import Role, User
from webapp.incidents import jobs
from webapp.incidents.models import Case, File, Run
from webapp.incidents.work.perform import perform

if TYPE_CHECKING:
    from django.test.client import _MonkeyPatchedWSGIResponse as Response

PASSWORD = "a long enough phrase"
FIRE = "Is there a fire?"


class Person(Client):
    def __init__(self, username: str, role: str = Role.ANALYST) -> None:
        super().__init__()
        self.user = User.objects.create_user(username, password=PASSWORD, role=role)
        self.force_login(self.user)

    def send(self, path: str, **body: object) -> "Response":
        return self.post(f"/api{path}", body, content_type="application/json")

    def begin(self, case: Case, name: str, size_bytes: int, fingerprint: str = "") -> File:
        response = self.send(f"/cases/{case.pk}/files", name=name, size_bytes=size_bytes, fingerprint=fingerprint)
        assert response.status_code == 201, response.content
        return File.objects.get(pk=response.json()["id"])

    def chunk(self, file: File, offset: int, content: bytes) -> "Response":
        return self.patch(f"/api/files/{file.pk}?offset={offset}", content)

    def upload(self, case: Case, name: str, content: bytes) -> File:
        file = self.begin(case, name, len(content))
        assert self.chunk(file, 0, content).status_code == 200
        return file

    def ask(self, case: Case, question: str = FIRE, **more: object) -> Run:
        response = self.send(f"/cases/{case.pk}/runs", question=question, **more)
        assert response.status_code == 201, response.content
        return Run.objects.get(pk=response.json()["id"])

    def call(self, case: Case, tool: str, follows: Run | None = None, **given: object) -> Run:
        response = self.send(f"/cases/{case.pk}/calls", tool=tool, input=given, follows=follows and follows.pk)
        assert response.status_code == 201, response.content
        return Run.objects.get(pk=response.json()["id"])


def work(*queues: str) -> None:
    """Do every job on these queues, or on all."""
    for queue in queues or ("ingest", "agent", "proxy"):
        while job := jobs.claim(queue):
            perform(job)
