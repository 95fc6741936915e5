"""Bounds on one investigation."""

from tool_runtime.errors import InputError

MAX_QUESTION_CHARS = 2000
MAX_STEPS = 40
MAX_MISTAKES = 3
"""Malformed or repeated calls in a row, after which a policy is stopped."""


def check_question(question: str) -> None:
    if not question.strip():
        raise InputError("the question is empty")
    if len(question) > MAX_QUESTION_CHARS:
        raise InputError(f"the question has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARS:,}")
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in question):
        raise InputError("the question holds bytes that are not text")
