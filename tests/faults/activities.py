"""Six things that people do. Each can be brought to its middle, held there, and asked how it ended."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import Request, expect

from tests.e2e import pages
from tests.faults.gates import Gate
from tests.faults.model_server import FILE, TOOLS
from tests.faults.stack import Stack, sha256

QUESTION = "Is there a fire?"
TRAINING_STEPS = 24


@dataclass
class Ending:
    cause: str | None
    """Why it was not finished, if it was not."""
    steps: list[object] = field(default_factory=list)
    planned: list[object] = field(default_factory=list)
    """The steps of the same work when nothing disturbs it."""
    verdict: str | None = None
    """On footage of a fire."""


class Activity(ABC):
    role: str
    """Whose process does the work."""
    gate: Gate

    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.name = type(self).__name__.lower()
        self.page = stack.browser.new_page()

    @abstractmethod
    def begin(self) -> None:
        """Shut a gate in its way, start it, and open its page."""

    def let_go(self) -> None:
        self.gate.open()

    @abstractmethod
    def ending(self) -> Ending | None:
        """None until it has ended."""

    @abstractmethod
    def expect_page(self, ending: Ending) -> None:
        """Wait for the page, which no one has touched, to show that it is finished."""

    def _case_of_a_fire(self) -> None:
        content = self.stack.clip("fire")
        self.case, self.cached = self.stack.open_case(self.name), rf"{sha256(content)}/\w+-result\.json"
        self.file = self.stack.upload(self.case, FILE, content)
        self.stack.wait_until(lambda: self.stack.get(f"/files/{self.file}")["state"] == "ready", "the fire's footage")


class Ingest(Activity):
    role = "ingest"

    def begin(self) -> None:
        self.case, self.content = self.stack.open_case(self.name), self.stack.clip("calm")
        self.gate = self.stack.gate(self.role, rf"{sha256(self.content)}/\w+-index-0\.npz")
        self.stack.upload(self.case, "calm.mp4", self.content)
        self.page.goto(f"/cases/{self.case}/")

    def ending(self) -> Ending | None:
        (file,) = self.stack.get(f"/cases/{self.case}")["files"]
        if file["state"] in ("uploading", "indexing"):
            return None
        self.stack.kept[f"/files/{file['id']}/original"] = sha256(self.content)
        assert file["error"] or file["sha256"] == sha256(self.content)
        return Ending(file["error"], list(range(file["parts_done"])), list(range(file["part_count"])))

    def expect_page(self, ending: Ending) -> None:
        expect(pages.file_entry(self.page, "calm.mp4")).to_have_attribute("data-state", "ready")


class Upload(Ingest):
    """By the page's own script, and held at its second chunk."""

    role = "web"

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self.offsets: list[int] = []
        self.page.on("request", self._note_chunk)

    def _note_chunk(self, request: Request) -> None:
        if request.method == "PATCH":
            self.offsets.append(int(request.url.partition("offset=")[2]))

    def begin(self) -> None:
        self.case, self.content = self.stack.open_case(self.name), self.stack.clip("calm", padding=3 * 2**19)
        self.gate = self.stack.gate(self.role, f"originals/{self.case}/", begun=True)
        (path := self.stack.folder / "calm.mp4").write_bytes(self.content)
        self.page.goto(f"/cases/{self.case}/")
        self.offsets.clear()
        pages.add_files(self.page, path)

    def expect_page(self, ending: Ending) -> None:
        super().expect_page(ending)
        assert 0 == self.offsets[0] < self.offsets[1], "no chunk had been acknowledged"
        assert self.offsets == sorted(self.offsets), "the server asked again for bytes that it had acknowledged"


class Run(Activity):
    """Held in its second step."""

    role = "agent"

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self._case_of_a_fire()

    def begin(self) -> None:
        self.gate = self.stack.gate(self.role, self.cached, skip=1)
        self.run = self.stack.send("POST", f"/cases/{self.case}/runs", question=QUESTION)["id"]
        self.page.goto(f"/cases/{self.case}/?run={self.run}")
        expect(self.page.locator("#steps > li")).to_have_count(1)

    def ending(self) -> Ending | None:
        run = self.stack.get(f"/runs/{self.run}")
        if run["state"] not in ("done", "failed"):
            return None
        return Ending(run.get("error"), _calls(run["steps"]), _planned(self.stack), run.get("verdict", "none"))

    def expect_page(self, ending: Ending) -> None:
        expect(self.page.locator(".report.incident")).to_be_visible()
        shown = self.page.locator("#steps > li").evaluate_all("(steps) => steps.map((step) => step.dataset.tool)")
        assert shown == TOOLS


class Correction(Activity):
    """Two edits are saved: a new step, in whose tool it is held, and that the policy is to draft the rest."""

    role = "agent"

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self._case_of_a_fire()
        stack.send("POST", f"/cases/{self.case}/review/open")
        self.path = ""

    def begin(self) -> None:
        send = self.stack.send
        if self.path:
            send("POST", f"{self.path}/drop")  # no one may hold more than ten
        self.gate = self.stack.gate(self.role, self.cached)
        (item,) = send("POST", "/review/items", case=self.case, files=[self.file], questions=[QUESTION], drafted=False)
        self.path = f"/review/items/{item['id']}"
        send("POST", f"{self.path}/take")
        self.stack.wait_until(lambda: not self.stack.get(self.path)["busy"], "the question to be read")
        self.version = self.stack.get(self.path)["version"]
        for edit in ({"op": "insert", **self.stack.model.call(0).model_dump()}, {"op": "continue", "after": 1}):
            self.version = send("POST", f"{self.path}/edits", version=self.version, edit=edit)["version"]
        self.page.goto(f"{self.path}/")

    def ending(self) -> Ending | None:
        item = self.stack.get(self.path)
        if item["busy"] and not item["problem"]:
            return None
        steps = item["paths"][0]["steps"]
        assert (item["version"], steps[0]["accepted"]) == (self.version, True), "an edit that was saved is lost"
        return Ending(item["problem"] or None, _calls(steps), _planned(self.stack), item["verdict"] or "none")

    def expect_page(self, ending: Ending) -> None:
        expect(self.page.get_by_role("heading", name="Final answer")).to_be_visible()
        expect(self.page.locator(".entry li.step")).to_have_count(len(TOOLS))
        expect(self.page.locator("#conflict")).to_be_hidden()


class Export(Activity):
    """A signed bundle, held as it reads the footage."""

    role = "proxy"

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self._case_of_a_fire()
        self.path = ""
        run = stack.send("POST", f"/cases/{self.case}/runs", question=QUESTION)["id"]
        stack.wait_until(lambda: stack.get(f"/runs/{run}")["state"] == "done", "a finding to export")

    def begin(self) -> None:
        self.gate = self.stack.gate(self.role, f"originals/{self.case}/")
        self.path = f"/cases/{self.case}/exports"
        self.path += "/" + self.stack.send("POST", self.path, kind="bundle")["id"]
        self.page.goto(f"/cases/{self.case}/exports/")

    def ending(self) -> Ending | None:
        export = self.stack.get(self.path)
        if export["state"] == "done":
            self.stack.kept[f"{self.path}/download"] = export["sha256"]
            assert not export["warnings"]
        return Ending(export["error"] or None) if export["state"] in ("done", "failed") else None

    def expect_page(self, ending: Ending) -> None:
        expect(self.page.locator(f"a[href$='{self.path}/download']")).to_be_visible()


class Training(Activity):
    """One job lasts several rounds, since each start takes long. A round ends when it has taken a further step."""

    role = "training"

    def __init__(self, stack: Stack) -> None:
        from tests.analysis.tiny_policies import tiny_llama

        super().__init__(stack)
        stack.send("POST", "/policies", name="tiny", spec=str(tiny_llama(stack.folder / "tiny", small=True)))
        self.gate, self.path = self._next_gate(), ""

    def _next_gate(self) -> Gate:
        return self.stack.gate("trainer", r"progress\.jsonl", skip=1)

    def begin(self) -> None:
        state = self.path and self.stack.get(self.path)["state"]
        if state == "failed":
            self.stack.send("POST", f"{self.path}/resume")
        elif state != "running":
            settings = {"sft": {"batch": 1, "micro_batch": 1}, "launch": {"checkpoint_minutes": 0}}
            plan = {"start_from": "tiny", "dataset": "none", "sft_steps": TRAINING_STEPS, "grpo_steps": 0}
            self.number = self.stack.send("POST", "/training/jobs", **plan, settings=settings)["id"]
            self.path = f"/training/jobs/{self.number}"
        self.stack.wait_until(self.gate.holding, "the trainer")
        self.before = self._steps()
        self.page.goto(f"/training/{self.number}/")

    def let_go(self) -> None:
        """To its next stop, or to the end if that is near."""
        gate, self.gate = self.gate, self._next_gate()
        if len(self.before) > TRAINING_STEPS - 6:
            self.gate.open()
        gate.open()

    def ending(self) -> Ending | None:
        job, steps = self.stack.get(self.path), self._steps()
        is_further = job["state"] == "running" and self.gate.holding() and len(steps) > len(self.before)
        if not (is_further or job["state"] in ("done", "failed")):
            return None
        if not self.gate.is_shut:
            self.gate = self._next_gate()
        if job["state"] == "done":
            assert [each["name"] for each in self.stack.get("/policies")].count(f"policy-{self.number}") == 1
            for comparison in self.stack.sql("SELECT id FROM retraining_comparison WHERE finished_at IS NULL"):
                self.stack.send("POST", f"/policies/comparisons/{comparison['id']}/cancel")
        planned = TRAINING_STEPS if job["state"] == "done" else len(steps)
        return Ending(job["error"] or None, [*steps], list(range(1, planned + 1)))

    def expect_page(self, ending: Ending) -> None:
        expect(self.page.get_by_text(f"Step {len(ending.steps)} of {TRAINING_STEPS}")).to_be_visible()

    def _steps(self) -> list[int]:
        return [each["step"] for each in self.stack.get(f"{self.path}/progress")["steps"]]


def _calls(steps: list[dict[str, Any]]) -> list[object]:
    return [(step["tool"], step["input"], (step["result"] or {}).get("status")) for step in steps]


def _planned(stack: Stack) -> list[object]:
    return [(call.tool, call.input, "found") for call in map(stack.model.call, range(len(TOOLS)))]
