"""The account that Postgres and Redis run as. Postgres refuses root, and Redis has no need of it."""

import os
import pwd
from dataclasses import dataclass
from pathlib import Path

from webapp.launcher.errors import LaunchError


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    def own(self, path: Path) -> None:
        """Hand over a file, or a folder with all that is in it."""
        if path.stat().st_uid != self.uid:
            for each in [*path.rglob("*"), path]:
                os.lchown(each, self.uid, self.gid)


def service_account() -> Account | None:
    """An unprivileged account when we are root. Otherwise none: services run as we do."""
    if os.geteuid() != 0:
        return None
    for name in ("postgres", "nobody"):
        try:
            entry = pwd.getpwnam(name)
        except KeyError:
            continue
        return Account(entry.pw_uid, entry.pw_gid)
    raise LaunchError("Postgres does not run as root, and there is no account for it. Run `useradd --system postgres`.")
