"""The stock pipeline: OpenCV reads every frame, and one a second goes through SigLIP 2 in transformers.

python -m benchmarks.stock VIDEO SECONDS prints how long that much takes, leaving out imports and loading.
"""

import sys
import time

import cv2
import torch
from transformers import AutoModel, AutoProcessor

from tool_runtime.models.embedder import embedder


def main(path: str, seconds: float) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    pin = embedder().pin
    processor = AutoProcessor.from_pretrained(pin.name, revision=pin.revision)
    model = AutoModel.from_pretrained(pin.path).to(device)
    video = cv2.VideoCapture(path)
    rate = round(video.get(cv2.CAP_PROP_FPS))
    start_s = time.perf_counter()
    for number in range(round(seconds * rate)):
        read, bgr = video.read()
        if read and number % rate == 0:
            inputs = processor(images=cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), return_tensors="pt").to(device)
            with torch.inference_mode():
                model.get_image_features(**inputs).pooler_output.cpu()
    print(time.perf_counter() - start_s)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
