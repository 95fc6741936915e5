"""The site's side of `tests.faults.gates`, which makes the opening of a chosen file slow, endless or deadly.

It also has workers load models on first use, since loading them all would be most of each restart.
"""

import json
import os
import re
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tool_runtime import pulse
from tool_runtime.models import warm

GATES = Path(os.environ["FAULT_GATES"])
HOME = os.environ["VTO_HOME"]
ROLES = r"--queues=(?P<queue>\w+)|-m uvicorn (?P<web>)|^(?!.*tether).*-m training\.run "
passed: Counter[Path] = Counter()


def on_event(event: str, arguments: tuple[object, ...]) -> None:
    if event != "open" or not (path := str(arguments[0])).startswith(HOME):
        return
    for gate in GATES.glob(f"{role}-*.gate"):
        with suppress(FileNotFoundError):
            terms = json.loads(gate.read_bytes())
            if re.search(terms["pattern"], path) and (not terms["begun"] or Path(path).stat().st_size):
                passed[gate] += 1
                if passed[gate] > terms["skip"]:
                    hold(gate, Path(path).with_name("stop"), terms["kills"])


def hold(gate: Path, trainers_stop_file: Path, kills: bool) -> None:
    mark = gate.with_suffix(f".{os.getpid()}.{threading.get_native_id()}.held")
    mark.touch()
    if kills:
        os.kill(os.getpid(), signal.SIGKILL)
    while gate.exists() and mark.exists() and not trainers_stop_file.exists():
        pulse.beat()
        time.sleep(0.05)
    if not mark.exists():
        threading.Event().wait()
    mark.unlink()


def clock() -> float:
    """The time by which hangs are judged. A test puts it forward, as no short limit would hold on a busy machine."""
    ahead = GATES / f"{os.getpid()}.clock"
    return time.monotonic() + (float(ahead.read_text()) if ahead.exists() else 0)


if found := re.search(ROLES, " ".join(sys.orig_argv)):
    role = found["queue"] or found.lastgroup or "trainer"
    pulse.monotonic = clock
    warm.warm_up = lambda *_: None
    sys.addaudithook(on_event)
