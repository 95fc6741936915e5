"""PP-OCR: one network marks where text is, and another reads a level line of it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tool_runtime.errors import ModelError
from tool_runtime.models.base import Model, Picture, Resident
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.sources import Pin

Floats = NDArray[np.float32]

LINE_HEIGHT_PX = 48
STRIDE_PX = 32


class _OnnxNetwork:
    """It always runs on the CPU, since only OpenVINO reads its file."""

    def __init__(self, path: Path) -> None:
        from tool_runtime.models.on_openvino import Streams, core, throughput_settings

        try:
            model = core().read_model(path)
            self._streams = Streams(core().compile_model(model, "CPU", throughput_settings()))
        except RuntimeError as error:
            raise ModelError(f"OpenVINO cannot load {path}. Choose another with `vto models use`.") from error
        key = ["framework", "character"]
        self.characters: str = model.get_rt_info(key).astype(str) if model.has_rt_info(key) else ""

    def run(self, pictures: Sequence[Picture]) -> list[Floats]:
        planes_bgr = (np.ascontiguousarray(rgb.transpose(2, 0, 1)[None, ::-1], np.float32) for rgb in pictures)
        return [outputs[0][0] for outputs in self._streams.map((planes / 127.5 - 1,) for planes in planes_bgr)]


class TextReader(Model):
    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        self._detector = Lazy(lambda: _OnnxNetwork(min(pin.path.glob("*det*.onnx"))))
        self._recogniser = Lazy(lambda: _OnnxNetwork(min(pin.path.glob("*rec*.onnx"))))
        self.alphabet = Lazy(self._load_alphabet)
        """The character of each column that `read` gives. The first, which is empty, parts the others."""

    def ink(self, pictures: Sequence[Picture]) -> list[Floats]:
        """For each pixel, the chance that it lies in the core of a line of text."""
        padded = [
            np.pad(picture, [(0, -picture.shape[0] % STRIDE_PX), (0, -picture.shape[1] % STRIDE_PX), (0, 0)])
            for picture in pictures
        ]
        maps = zip(self._detector().run(padded), pictures, strict=True)
        return [planes[0, : picture.shape[0], : picture.shape[1]] for planes, picture in maps]

    def read(self, strips: Sequence[Picture]) -> list[Floats]:
        """For each strip, `LINE_HEIGHT_PX` high: a row of chances for each step from left to right."""
        return self._recogniser().run(strips)

    def warm_up(self) -> None:
        blank = np.zeros((LINE_HEIGHT_PX, 160, 3), np.uint8)
        self.ink([blank])
        self.read([blank])

    def _load_alphabet(self) -> tuple[str, ...]:
        if not (characters := self._recogniser().characters):
            raise ModelError(f"The recogniser in {self.pin.name} does not list its characters, as RapidOCR's files do.")
        return ("", *characters.removesuffix("\n").split("\n"), " ")


text_reader = Resident("plates", TextReader)
