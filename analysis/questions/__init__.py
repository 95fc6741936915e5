"""From free wording to the checks that answer it."""
