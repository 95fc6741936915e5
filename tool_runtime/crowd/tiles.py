"""A picture cut into quarters, and those again. Each person belongs to the tile that holds their head."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tool_runtime.vision.regions import Region, around

VIEW_GROWTH = 1.2
CUT_MARGIN = 0.01
"""A box that starts this near the top of a view, as a share of its height, has lost its head."""


@dataclass(frozen=True)
class Tile:
    """The default is the whole picture."""

    level: int = 0
    column: int = 0
    row: int = 0

    @property
    def side(self) -> float:
        return 0.5**self.level

    @property
    def cell(self) -> Region:
        return self.column * self.side, self.row * self.side, (self.column + 1) * self.side, (self.row + 1) * self.side

    @property
    def view(self) -> Region:
        """What the detector is shown."""
        return around(self.cell, VIEW_GROWTH, 0)

    def quarters(self) -> list["Tile"]:
        return [Tile(self.level + 1, 2 * self.column + x, 2 * self.row + y) for y in (0, 1) for x in (0, 1)]

    def owns(self, boxes_xyxy_norm: NDArray[np.float32]) -> NDArray[np.bool_]:
        """Which of the boxes found in its view are its own."""
        x, y = boxes_xyxy_norm[:, ::2].mean(axis=1), boxes_xyxy_norm[:, 1]
        left, top, right, bottom = self.cell
        _, view_top, _, view_bottom = self.view
        has_head = y > view_top + CUT_MARGIN * (view_bottom - view_top)
        return np.asarray((left <= x) & (x < right) & (top <= y) & (y < bottom) & has_head)
