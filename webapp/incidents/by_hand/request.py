"""Check a call that an analyst made, and queue it as a run of one step."""

from collections.abc import Mapping

from pydantic import JsonValue, ValidationError

from analysis.wording import listing
from tool_runtime.errors import InputError
from tool_runtime.tools.base import Arguments
from tool_runtime.tools.registry import tools
from webapp.accounts.models import User
from webapp.guard import storable
from webapp.incidents import runs
from webapp.incidents.changes import changing
from webapp.incidents.models import Case, File, Run

POLICY = "by hand"
MOST_FILES_IN_TITLE = 3


def call(case: Case, user: User, tool: str, given: Mapping[str, JsonValue], follows: Run | None = None) -> Run:
    """An argument such as "step 1" names a step of `follows`."""
    arguments = checked(tool, given)
    if follows and (follows.case_id != case.pk or follows.state != Run.State.DONE):
        raise InputError("only a finished run of the same case can lend its steps")
    with changing(case.pk):
        files = [_usable(case, name) for name in arguments.media_names + arguments.query_names]
        run = Run.objects.create(
            case=case,
            asked_by=user,
            question=f"{tool} on {listing(arguments.media_names, MOST_FILES_IN_TITLE)}",
            call={"tool": tool, "input": arguments.model_dump(mode="json", exclude_unset=True, exclude_none=True)},
            policy=POLICY,
            follows=follows,
        )
        run.files.set(files)
        runs.start_those_ready(case.pk)
    run.refresh_from_db()
    return run


def checked(tool: str, given: Mapping[str, JsonValue]) -> Arguments:
    if tool not in tools():
        raise InputError(f"there is no tool named {tool!r}; the tools are {', '.join(tools())}")
    storable.check(given, "an argument")
    try:
        arguments: Arguments = tools()[tool].arguments.model_validate(given)
    except ValidationError as error:
        faults = {fault["loc"][:1]: fault["msg"].removeprefix("Value error, ") for fault in error.errors()}
        raise InputError("; ".join(": ".join(map(str, (*name, fault))) for name, fault in faults.items())) from error
    return arguments


def _usable(case: Case, name: str) -> File:
    file = case.files.filter(name=name).first()
    if file is None:
        raise InputError(f"this case has no file named {name!r}")
    if file.error:
        raise InputError(file.error)
    return file
