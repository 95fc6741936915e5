"""A walk's steps, and its gait energy image: the mean of its silhouettes."""

from dataclasses import dataclass

import cv2
import numpy as np

from tool_runtime.matching.silhouettes import HEIGHT_PX, WIDTH_PX
from tool_runtime.matching.vectors import Floats

RATE_HZ = 25
LEAST_STEPS = 3
STRIDE_S = (0.75, 1.7)
"""The shortest and longest time for two steps."""
LEAST_OVERLAP_S = 0.3
LEGS_FROM_PX = 40
LEAST_RHYTHM = 0.6
"""How much more the legs must resemble themselves a stride later than in between, as a difference of correlations."""
LEAST_SWING = 0.17
"""How much the legs must move, against their area."""
AREA_TOLERANCE = 0.4
LEAST_INTACT = 0.5
ROW_WEIGHTS = np.interp(np.arange(HEIGHT_PX), (36, 46), (1, 0.5))[:, None]
"""The legs count for less, since shadows and the choice of frames change them most."""
SHARPEN, SHARPEN_PX = 0.7, 2.0
LEAST_DISTANCE = 0.005


@dataclass(frozen=True)
class Gait:
    template: Floats
    steps: int
    """0 where the legs show no rhythm."""

    @classmethod
    def of(cls, silhouettes: Floats) -> "Gait":
        """From aligned silhouettes at `RATE_HZ`. One whose area is odd is cut off or merged with something else."""
        areas = silhouettes.sum(axis=(1, 2))
        if not areas.any():
            return cls(np.zeros((HEIGHT_PX, WIDTH_PX), np.float32), 0)
        usual = np.percentile(areas[areas > 0], 50, method="nearest")
        intact = np.flatnonzero(np.abs(areas / usual - 1) < AREA_TOLERANCE)
        mended = silhouettes[intact[np.searchsorted(intact, np.arange(intact[0], intact[-1] + 1))]]
        stride = _stride_frames(mended) if len(intact) >= LEAST_INTACT * len(mended) else None
        energy = _upright(silhouettes[intact].mean(axis=0))
        template = (energy - SHARPEN * cv2.GaussianBlur(energy, (0, 0), SHARPEN_PX)) * ROW_WEIGHTS
        return cls(template.astype(np.float32), round(2 * len(intact) / stride) if stride else 0)

    @property
    def is_enough(self) -> bool:
        return self.steps >= LEAST_STEPS

    def likeness(self, other: "Gait") -> float:
        """Minus the logarithm of the distance, whichever way the two are walking."""
        squared = min(float(np.mean((self.template - way) ** 2)) for way in (other.template, other.template[:, ::-1]))
        return -0.5 * float(np.log(squared + LEAST_DISTANCE**2))


def _upright(energy: Floats) -> Floats:
    """Under a camera that looks down, people lean outward by how far they are from the middle of the picture."""
    masses = energy.sum(axis=1)
    centres_px = energy @ np.arange(WIDTH_PX) / (masses + 1e-6)
    lean, top_px = np.polyfit(np.arange(HEIGHT_PX), centres_px, 1, w=np.sqrt(masses) + 1e-3)
    shear = np.array([[1, -lean, (WIDTH_PX - 1) / 2 - top_px], [0, 1, 0]])
    return np.asarray(cv2.warpAffine(energy, shear, (WIDTH_PX, HEIGHT_PX)), np.float32)


def _stride_frames(silhouettes: Floats) -> int | None:
    """The delay at which the legs best repeat themselves. Seen from the front they swing little, but just as evenly."""
    legs = silhouettes[:, LEGS_FROM_PX:].reshape(len(silhouettes), -1)
    swing = _smoothed(legs, 0.05) - _smoothed(legs, 0.4)
    products = swing @ swing.T
    power = products.diagonal()
    if power.mean() <= LEAST_SWING**2 * legs.sum(axis=1).mean():
        return None
    delays = range(min(round(STRIDE_S[1] * RATE_HZ), len(legs) - round(LEAST_OVERLAP_S * RATE_HZ)))
    alike = [products.trace(d) / np.sqrt(power[d:].sum() * power[: len(legs) - d].sum() + 1e-9) for d in delays]
    peaks = [d for d in delays[round(STRIDE_S[0] * RATE_HZ) : -1] if alike[d - 1] <= alike[d] >= alike[d + 1]]
    best = max(peaks, key=alike.__getitem__, default=None)
    return best if best and alike[best] - min(alike[:best]) >= LEAST_RHYTHM else None


def _smoothed(rows: Floats, over_s: float) -> Floats:
    sigma = over_s * RATE_HZ
    return np.asarray(cv2.GaussianBlur(rows, (1, 2 * round(3 * sigma) + 1), sigmaX=0, sigmaY=sigma), np.float32)
