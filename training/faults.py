"""An error's way from one of a job's processes to the one that launched them. torchrun passes on no message."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tool_runtime.cache import replacing
from tool_runtime.errors import InputError, ModelError


@contextmanager
def leaving_fault(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, ModelError) as error:
        print(error, file=sys.stderr)  # first, since the fault may be a full disk
        with replacing(path) as scratch:
            scratch.write_text(json.dumps([isinstance(error, InputError), str(error)]))
        sys.exit(1)


def fault_left(path: Path) -> InputError | ModelError:
    if not path.exists():
        return ModelError("one of the training processes failed; its error is above")
    is_input, cause = json.loads(path.read_bytes())
    return InputError(cause) if is_input else ModelError(cause)
