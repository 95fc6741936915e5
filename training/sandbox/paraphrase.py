"""More wording from a served language model. A task's calls stay as they are."""

from dataclasses import replace
from random import Random

from analysis.limits import check_question
from analysis.policies.endpoint import Endpoint
from analysis.questions.spelled_out import times_in
from analysis.wording import plain, quoted
from tool_runtime.errors import InputError
from training.sandbox.phrasings import words
from training.tasks import Task

MOST_TOKENS = 200


def paraphrased(task: Task, endpoint: Endpoint) -> Task:
    """It keeps its question where the new one loses a name, a plate, a time or its meaning."""
    rng, literal = Random(task.id), _literal(task)
    order = f"Reword this question about security footage as {rng.choice(words()['voice'])} would type it."
    order += " Ask for the same things, no more and no fewer, on the same cameras and times."
    order += f" Keep these exactly: {quoted(list(literal))}." if literal else ""
    new = _reply(endpoint, f"{order} Write only the question.\n{quoted(task.episode.question)}", rng, 1.0)
    return replace(task, episode=replace(task.episode, question=new)) if _holds(new, task, endpoint, rng) else task


def _literal(task: Task) -> list[str]:
    """What the calls copy from the question."""
    sought = [value for check in task.episode.request.checks for value in check.arguments.values()]
    typed = task.episode.question.casefold()
    return [value for value in dict.fromkeys([*task.episode.looks, *sought]) if value.casefold() in typed]


def _holds(new: str, task: Task, endpoint: Endpoint, rng: Random) -> bool:
    old, looks = task.episode.question, task.episode.looks
    try:
        check_question(new)
    except InputError:
        return False
    plates = [check.arguments["plate"] for check in task.episode.request.checks if "plate" in check.arguments]
    if any(value.casefold() not in new.casefold() for value in _literal(task)):
        return False
    if any(plate not in "".join(filter(str.isalnum, new.upper())) for plate in plates):
        return False
    if list(times_in(new, looks).values()) != list(times_in(old, looks).values()):
        return False
    test = f"Do these ask for exactly the same checks of the same cameras? Say yes or no.\n{quoted(old)}\n{quoted(new)}"
    return _reply(endpoint, test, rng, 0.0).casefold().startswith("yes")


def _reply(endpoint: Endpoint, prompt: str, rng: Random, temperature: float) -> str:
    sampling = {"temperature": temperature, "seed": rng.getrandbits(31), "max_tokens": MOST_TOKENS}
    return plain(endpoint.complete({"messages": [{"role": "user", "content": prompt}], **sampling})).strip('"')
