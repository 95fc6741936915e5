"""Tell open pages that alerts or cameras changed. They read what from Postgres."""

from webapp import announcing

GROUP = "watching"


def announce() -> None:
    announcing.announce(GROUP)
