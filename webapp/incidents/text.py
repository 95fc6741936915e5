"""Patterns for what users type. Postgres cannot store a NUL."""

ANY_TEXT = r"^[^\x00]*$"
SOME_TEXT = r"^[^\x00]*[^\x00\s][^\x00]*$"
