"""A person's clothes, hair and build as one vector."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from tool_runtime.cache import Arrays
from tool_runtime.matching import colours
from tool_runtime.matching.vectors import Floats, fitted, joined, stripes, unit
from tool_runtime.models.appearance import Patches, appearance
from tool_runtime.models.base import Picture, resized
from tool_runtime.models.embedder import embedder

SHARES = {"clothing": 1.2, "texture": 0.5, "colour": 0.4, "moments": 0.2}
CENTRED = ("texture", "colour", "moments")
TEXTURE_STRIPES, COLOUR_STRIPES, MOMENT_STRIPES = 4, 12, 8
STRIPE_WEIGHTS = np.interp(np.linspace(0, 1, COLOUR_STRIPES), (0, 0.15, 0.7, 1), (0.4, 1, 1, 0.5))[:, None]
"""Heads and feet are small, so their stripes hold the most background."""
MASK_FLOOR = 0.02
CUTOUT_GREY = 0.5


def describe(crops: Sequence[Picture]) -> Floats:
    weights = fitted("people")
    return combine(measure(crops, patches_of(crops), weights), weights)


def patches_of(crops: Sequence[Picture]) -> Patches:
    """Averaged with the mirror image's, so that it matters less which way someone faces."""
    both = appearance().of_people([*crops, *(crop[:, ::-1] for crop in crops)])
    return (both[: len(crops)] + both[len(crops) :, :, ::-1]) / 2


def measure(crops: Sequence[Picture], patches: Patches, weights: Arrays) -> Arrays:
    """The four cues. The embedder sees each crop as it is, and mirrored without its background."""
    masks = 1 / (1 + np.exp(-(unit(patches) @ weights["body"] + weights["body_bias"]))) + MASK_FLOOR
    pairs = list(zip(crops, masks, strict=True))
    views = embedder().embed_pictures([*crops, *(_cutout(crop, mask)[:, ::-1] for crop, mask in pairs)])
    bands = stripes(TEXTURE_STRIPES, patches.shape[1], overlap=0.5)
    return {
        "clothing": (views[: len(crops)] + views[len(crops) :]) / 2,
        "texture": bands @ (patches * masks[..., None]).sum(axis=2) / (bands @ masks.sum(axis=2)[..., None]),
        "colour": np.array([colours.histograms(crop, mask**3, COLOUR_STRIPES, exposure=1) for crop, mask in pairs]),
        "moments": np.array([colours.moments(crop, mask**2, MOMENT_STRIPES) for crop, mask in pairs]),
    }


def combine(cues: Arrays, weights: Arrays) -> Floats:
    """Each cue along the axes that tell people apart."""
    centred = {name: cues[name] - weights[f"{name}_mean"] for name in CENTRED}
    parts = {
        "clothing": cues["clothing"] @ weights["clothing_axes"],
        "texture": unit(centred["texture"] @ weights["texture_axes"]),
        "colour": unit(centred["colour"]) * STRIPE_WEIGHTS,
        "moments": centred["moments"] @ weights["moments_axes"],
    }
    return joined((share, parts[name]) for name, share in SHARES.items())


def _cutout(crop: Picture, mask: Floats) -> Picture:
    """The person alone on grey, evenly lit and in their own proportions."""
    side_px = embedder().input_px
    width_px, left = side_px // 2, side_px // 4
    upright = resized(crop, width_px, side_px, Image.Resampling.BICUBIC)
    rgb = colours.grey_world(np.asarray(upright / 255, np.float32)).clip(0, 1)
    alpha = (2 * cv2.resize(mask - MASK_FLOOR / 2, (width_px, side_px))).clip(0, 1)
    brightness = np.clip(np.average(rgb.mean(axis=2), weights=alpha), 0.02, 0.98)
    gamma = np.clip(np.log(colours.MID_GREY) / np.log(brightness), 0.5, 1.5) ** 0.6
    square = np.full((side_px, side_px, 3), CUTOUT_GREY)
    square[:, left : left + width_px] += alpha[..., None] * (rgb**gamma - CUTOUT_GREY)
    return np.asarray(255 * square, np.uint8)
