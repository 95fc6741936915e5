"""Runs that need correcting, and annotators who correct them through the API."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from analysis import records
from analysis.agent import investigate
from analysis.policies.playbook import Playbook
from tests.analysis.world import Scripted
from tests.webapp.people import FIRE, Person, work
from webapp.accounts.models import Role
from webapp.annotations.models import Item
from webapp.incidents.models import Case, Run
from webapp.incidents.work.investigation import store

if TYPE_CHECKING:
    from tests.webapp.people import Response


class Annotator(Person):
    """`item` is the item in hand, as the API last gave it."""

    def __init__(self, username: str, role: str = Role.ANNOTATOR) -> None:
        super().__init__(username, role)
        self.item: dict[str, Any] = {}

    def act(self, verb: str, **body: object) -> "Response":
        return self.send(f"/review/items/{self.item['id']}/{verb}", **{"version": self.item.get("version"), **body})

    def take(self, item: Item | None = None) -> dict[str, Any]:
        return self._keep(self.send(f"/review/items/{item.pk}/take" if item else "/review/next"))

    def edit(self, op: str, **given: object) -> dict[str, Any]:
        return self._keep(self.act("edits", edit={"op": op, **given}))

    def refusal(self, op: str, **given: object) -> str:
        response = self.act("edits", edit={"op": op, **given})
        assert response.status_code in (409, 422), response.content
        return str(response.json()["detail"])

    def wait(self) -> dict[str, Any]:
        """Until the worker has done all that the item needs."""
        work("agent")
        return self._keep(self.get(f"/api/review/items/{self.item['id']}"))

    def finish(self, verb: str = "submit", **body: object) -> str:
        """Returns the item's new state."""
        response = self.act(verb, **body)
        assert response.status_code == 200, response.content
        return str(response.json()["state"])

    def follow_every_lead(self) -> None:
        while self.wait()["paths"][0]["leads"]:
            self.edit("follow")

    @property
    def steps(self) -> list[dict[str, Any]]:
        return list(self.item["paths"][0]["steps"])

    def _keep(self, response: "Response") -> dict[str, Any]:
        assert response.status_code == 200, response.content
        self.item = response.json()
        return self.item


def scripted_run(analyst: Person, case: Case, turns: Sequence[str] | None, question: str = FIRE) -> Run:
    """A run with real tools, whose policy writes these turns and stops. Without turns, the playbook decides."""
    work("ingest")
    run = analyst.ask(case, question)
    library = {file.name: file.media for file in run.files.all()}
    for event in investigate(question, library, Playbook() if turns is None else Scripted(turns)):
        if not isinstance(event, records.Decision):
            store(run, event)
    return run


def sent(analyst: Person, run: Run) -> Item:
    response = analyst.send(f"/runs/{run.pk}/review")
    assert response.status_code == 200, response.content
    work("agent")
    return run.review_items.get(original=None)


def approved_correction(analyst: Person, run: Run, author: Annotator, approver: Annotator) -> Item:
    item = sent(analyst, run)
    author.take(item)
    author.follow_every_lead()
    author.finish()
    approver.take(item)
    approver.finish("approve")
    return Item.objects.get(pk=item.pk)
