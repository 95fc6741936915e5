"""Run the agent, storing each step as it comes. A job that is taken over goes on from the last step stored."""

from analysis import records
from analysis.agent import investigate
from analysis.caveats import naming_dropped_rules
from tool_runtime.results import Unexamined
from webapp.casework.clocks import for_agent
from webapp.incidents import jobs, runs
from webapp.incidents.models import Job, Run
from webapp.retraining import serving


def run_agent(job: Job) -> None:
    with jobs.committing(job):
        run = Run.objects.get(jobs=job)
        registered = serving.pinned(run)
        policy = serving.entrant_of(registered).load()
        run.state, run.policy = Run.State.RUNNING, serving.name_of(registered, policy)
        run.save()
    files = list(run.files.all())
    library = {file.name: file.media for file in files}
    done, earlier, clocks = run.step_records(), run.earlier_records(), for_agent(files)
    jobs.release_connection()
    for event in investigate(run.question, library, policy, done=done, earlier=earlier, clocks=clocks):
        with jobs.committing(job):
            store(run, event)
            if isinstance(event, records.Step):
                jobs.forgive(job)


def give_up(job: Job, cause: str, bad_input: bool) -> None:
    run = Run.objects.get(pk=str(job.run_id))
    during = f" (during {run.decision['tool']})" if run.decision and not run.by_hand else ""
    runs.end(run, Run.State.FAILED, cause + during)


def store(run: Run, event: records.Decision | records.Step | records.Run) -> None:
    match event:
        case records.Decision():
            run.decision = event.model_dump()
            run.save()
        case records.Step():
            run.decision, run.step_count = None, run.step_count + 1
            run.steps.create(number=run.step_count, **event.model_dump(exclude_none=True))
            run.save()
        case records.Run():
            report = _owning_up(naming_dropped_rules(event), [Unexamined(**gap) for gap in run.left_out])
            run.verdict, run.answer = report.verdict, report.answer
            run.findings = [finding.model_dump(exclude_none=True) for finding in report.findings]
            run.not_examined = [gap.model_dump() for gap in report.not_examined]
            runs.end(run, Run.State.DONE)


def _owning_up(report: records.Run, left_out: list[Unexamined]) -> records.Run:
    """The agent knows only the files that could be read. Nothing is settled while others were asked about too."""
    if not left_out:
        return report
    names = "; ".join(f"{gap.media} ({gap.why})" for gap in left_out)
    caveat = f"Not examined at all: {names}."
    answer = f"{report.answer} {caveat}" if report.verdict == "incident" else f"{caveat} Of the rest: {report.answer}"
    return report.model_copy(
        update={
            "verdict": "incident" if report.verdict == "incident" else "inconclusive",
            "answer": answer,
            "not_examined": [*left_out, *report.not_examined],
        }
    )
