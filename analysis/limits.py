"""Bounds on one investigation."""

MAX_QUESTION_CHARS = 2000
MAX_STEPS = 40
MAX_MISTAKES = 3
"""Malformed or repeated calls in a row, after which a policy is stopped."""
