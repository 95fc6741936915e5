"""Import Ultralytics without its side effects."""

import os
import tempfile
from types import ModuleType

from PIL import Image

from tool_runtime.models.lazy import Lazy


def _import() -> ModuleType:
    """It neither reads nor writes the user's own settings, and leaves Pillow as it was."""
    open_image = Image.open
    with tempfile.TemporaryDirectory() as settings:
        switches = {"YOLO_CONFIG_DIR": settings, "YOLO_VERBOSE": "0"}
        before = {name: os.environ.get(name) for name in (*switches, "OMP_NUM_THREADS")}  # it sets the last to 1
        os.environ.update(switches)
        try:
            import ultralytics

            ultralytics.settings.update(sync=False)  # type: ignore[no-untyped-call]
        finally:
            Image.open = open_image
            for name, value in before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value
    return ultralytics


quiet_ultralytics = Lazy(_import)
