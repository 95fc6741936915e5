"""Networks converted for OpenVINO. They lie beside the Hugging Face cache, and every site shares them."""

import hashlib
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from tool_runtime.errors import ModelError
from tool_runtime.models.runtime import Graph
from tool_runtime.models.sources import Pin, hub_cache

HERE = Path(__file__).parent


def derived_folder(pin: Pin) -> Path:
    return hub_cache().parent / "vto" / pin.id.replace("/", "--")


@cache
def _versions() -> str:
    return hashlib.sha256(repr([version("openvino"), version("transformers")]).encode()).hexdigest()[:12]


def converted_path(pin: Pin, graph: Graph) -> Path:
    return derived_folder(pin) / f"{graph.builder.partition(':')[2]}-{graph.recipe}-{_versions()}" / "network.xml"


def converted(pin: Pin, graph: Graph) -> Path:
    """Convert unless that is done. Another process does the work, so that this one stays free of torch."""
    path = converted_path(pin, graph)
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name("lock")):
        if not path.exists():
            print(f"Preparing {pin.id} ({graph.builder}) for this processor, once.", file=sys.stderr)
            command = [sys.executable, "-m", "tool_runtime.models.convert", graph.builder, str(pin.path), str(path)]
            done = subprocess.run(command, cwd=HERE.parents[1], capture_output=True, text=True, check=False)
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2] if done.returncode > 0 else "killed; out of memory?"
                raise ModelError(
                    f"{pin.name} cannot be converted ({cause}). Check its files and the free space in "
                    f"{derived_folder(pin).parent}, or choose another model with `vto models use`."
                )
    return path
