"""A program to run as a child."""

import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from webapp.launcher.account import Account
from webapp.launcher.errors import LaunchError


@dataclass(frozen=True)
class Command:
    name: str
    argv: Sequence[str | Path]
    env: Mapping[str, str] | None = None
    cwd: Path | None = None
    account: Account | None = None
    stdin: str = ""
    """For secrets, which every user could read on a command line."""
    pass_fds: tuple[int, ...] = ()
    stop_signal: signal.Signals = signal.SIGTERM
    grace_s: float = 5.0
    """How long it may take to stop before it is killed."""

    def spawn(self, log: Path | None, stdout: int | None = None) -> subprocess.Popen[bytes]:
        """With a log it leaves our terminal, so that Ctrl-C reaches only us and we can stop things in order."""
        with ExitStack() as stack:
            output = stack.enter_context(log.open("ab")) if log else None
            try:
                process = subprocess.Popen(
                    self.argv,
                    env=self.env,
                    cwd=self.cwd,
                    stdin=subprocess.PIPE if self.stdin else subprocess.DEVNULL,
                    stdout=output if stdout is None else stdout,
                    stderr=output,
                    pass_fds=self.pass_fds,
                    start_new_session=log is not None,
                    user=self.account.uid if self.account else None,
                    group=self.account.gid if self.account else None,
                    extra_groups=[] if self.account else None,
                )
            except OSError as error:
                raise LaunchError(f"Cannot run {self.argv[0]}: {error.strerror}.") from error
        if process.stdin:
            with process.stdin:
                process.stdin.write(self.stdin.encode())
        return process
