"""Run one tool as an analyst called it. The step and the report are stored together, so a takeover starts afresh."""

from analysis import records
from tool_runtime.errors import InputError
from tool_runtime.results import FirstLook
from tool_runtime.tools.registry import tools
from tool_runtime.tools.runner import run_tool
from webapp.incidents import jobs, runs
from webapp.incidents.by_hand.report import report
from webapp.incidents.models import Job, Run
from webapp.incidents.work.investigation import store


def run_call(job: Job) -> None:
    with jobs.committing(job):
        run = Run.objects.get(jobs=job)
        if run.left_out:
            raise InputError("; ".join(f"{gap['media']}: {gap['why']}" for gap in run.left_out))
        call = records.Decision.model_validate({"thought": "", **(run.call or {})})
        run.state = Run.State.RUNNING
        store(run, call)
        files = {file.name: file for file in run.files.defer(None)}
        earlier = [step.result for step in run.follows.step_records()] if run.follows else []
    result = run_tool(call.tool, call.input, {name: file.media for name, file in files.items()}, earlier)
    step = records.Step(**call.model_dump(), result=result)
    with jobs.committing(job):
        store(run, step)
        if result.status == "failed":
            runs.end(run, Run.State.FAILED, result.summary)
        else:
            looks = {name: FirstLook.model_validate(files[name].first_look) for name in result.examined}
            store(run, report(run.question, step, looks, tools()))
