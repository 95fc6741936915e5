"""Run the agent once at set-up, so that no user's first question waits for our prompts to be embedded."""

import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import av
import numpy as np
from PIL import Image

from analysis.agent import investigate
from analysis.policies.playbook import Playbook
from tool_runtime.media.source import library_of
from tool_runtime.models.lock import pinned
from tool_runtime.models.text_cache import shared_store, sharing

STREET = "ultralytics/assets/bus.jpg"
FRAMES, RATE, PAN_PX = 16, 8, 12


def rehearse() -> None:
    if shared_store(pinned("embedder")).exists():
        return
    print("Preparing the tools' prompts, once.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder, sharing():
        library = library_of([_street_clip(Path(folder, "street.mp4"))])
        list(investigate("Is anything wrong here?", library, Playbook()))


def _street_clip(path: Path) -> Path:
    """A pan over people, since tools skip most of their work where nobody is and nothing moves."""
    source = str(distribution("ultralytics-opencv-headless").locate_file(STREET))
    with Image.open(source) as street, av.open(path, "w") as clip:
        stream = clip.add_stream("libx264", RATE, width=600, height=800)
        for number in range(FRAMES):
            view = street.crop((number * PAN_PX, 200, number * PAN_PX + 600, 1000))
            clip.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(view), "rgb24")))
        clip.mux(stream.encode(None))
    return path
