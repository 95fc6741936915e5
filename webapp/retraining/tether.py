"""Run a command at the lowest priority for as long as standard input stays open: python -m ...tether LOCK COMMAND...

A worker holds the other end of the pipe, so the command is stopped however the worker ends. The lock keeps a resumed
job waiting until its earlier self has written a checkpoint and gone.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

GRACE_S = 120


def main(lock: str, command: list[str]) -> int:
    """Call it as the leader of a session."""
    niceness = os.nice(int(os.environ.get("VTO_TRAINING_NICE") or 19))
    with suppress(OSError):  # where Linux shares the processors out by session, a process's own priority does nothing
        Path("/proc/self/autogroup").write_text(str(niceness))
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # or its threads spin while one of them gives way
    with FileLock(lock):
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        threading.Thread(target=_stop_when_let_go, args=[child], daemon=True).start()
        status = child.wait()
    return status if status >= 0 else 128 - status


def _stop_when_let_go(child: subprocess.Popen[bytes]) -> None:
    os.read(0, 1)
    child.terminate()
    threading.Event().wait(GRACE_S)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
