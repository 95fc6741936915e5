"""A round: bring every activity to its middle, let faults strike, and hold the site to what it promises."""

import re

from playwright.sync_api import expect

from tests.faults.activities import Activity, Correction, Ending, Export, Ingest, Run, Training, Upload
from tests.faults.stack import Stack, sha256
from webapp.launcher.readiness import site_fault

PLAIN_CAUSE = re.compile(r"(its worker died|work on it stood still) .*, so it was set aside")


class Drill:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.script_errors: list[str] = []
        stack.browser.on("weberror", lambda error: self.script_errors.append(str(error.error)))
        self.activities: list[Activity] = [kind(stack) for kind in (Run, Correction, Export, Upload, Ingest, Training)]

    def begin(self) -> None:
        self.stack.model.round += 1
        for activity in self.activities:
            activity.begin()
        self.stack.wait_until(lambda: self.in_flight() == self.activities, "all six to be in flight")
        for activity in self.activities:
            activity.gate.tighten()

    def in_flight(self) -> list[Activity]:
        return [activity for activity in self.activities if activity.gate.holding()]

    def check(self, activity: Activity) -> Ending:
        """The invariants of one activity."""
        ending = self.stack.wait_until(activity.ending, f"the {activity.name} to end")
        assert ending.verdict != "clear", "a fire was cleared"
        if ending.cause:
            assert PLAIN_CAUSE.search(ending.cause), ending.cause
            assert len(ending.steps) <= len(ending.planned), "a step appears twice"
            expect(activity.page.get_by_text("so it was set aside").first).to_be_visible()
        else:
            assert ending.steps == ending.planned, f"a step is lost or appears twice: {ending}"
            assert ending.verdict in (None, "incident")
            activity.expect_page(ending)
        return ending

    def check_site(self) -> None:
        """No job is stuck, every process is back, and all that was ever acknowledged is there, by hash."""
        stack = self.stack
        stack.wait_until(lambda: not site_fault(stack.site.home), "the site to be well")
        stack.wait_until(lambda: all(job["kind"] == "retraining.training" for job in stack.jobs() or ()), "no jobs")
        for address, expected in stack.kept.items():
            assert sha256(stack.client.get(address).raise_for_status().content) == expected, f"{address} has changed"
        assert not self.script_errors
