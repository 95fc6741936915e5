"""Read media, run models, offer tools.

Importing this package switches off its libraries' telemetry and downloads of code, for this process and its children.
"""

import os
import sys

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", DO_NOT_TRACK="1", YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0")
# On a GPU, transformers would otherwise fetch compiled kernels from the hub as it loads a model, and run them.
os.environ["USE_HUB_KERNELS"] = "0"
# A YOLO file is a pickle. With this, torch builds only tensors and known layers from it.
os.environ["ULTRALYTICS_SAFE_LOAD"] = "1"
# Our matrices are small, and BLAS's threads spin while they wait, which takes the cores from decoders and models.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# OpenVINO and NNCF report through this package, on import already, and their only switch is a file in the user's
# home. Both fall back to a silent stand-in when it cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
