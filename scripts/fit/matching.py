"""Fit the weights of `match_person` and `match_vehicle`: python scripts/fit/matching.py people|vehicles EVAL_FOLDER

Only rows with may_fit = yes are read. No person's identity is used: the people's weights are means and covariances.
"""

import csv
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tool_runtime.cache import Arrays
from tool_runtime.footage import Footage
from tool_runtime.matching import people, vehicles
from tool_runtime.matching.vectors import WEIGHTS_FOLDER, unit
from tool_runtime.media.source import Media
from tool_runtime.media.stills import read_picture
from tool_runtime.models.appearance import Patches, appearance
from tool_runtime.models.base import Picture
from tool_runtime.models.embedder import embedder
from tool_runtime.vision.detections import PERSON, VEHICLES, detections, whole_pixels

SURE_SCORE = 0.9
FOLDS = 5
BETWEEN_VEHICLES = 0.3
"""How much the spread between vehicles counts in the whitening, beside that between views of one."""
COLOURS = "black,white,grey,red,blue,navy,green,yellow,orange,pink,purple,brown,beige,light blue"
WORN = (
    "blue jeans,a skirt,a dress,a hoodie,a long coat,a suit,a striped shirt,a plaid shirt,a shirt with a logo,"
    "a tank top,a polo shirt,a button-up shirt,long sleeves,short sleeves,a vest,a cap,a hat,a scarf,white sneakers,"
    "black shoes,sandals,boots,a backpack,a red backpack,a blue backpack,a shoulder bag,a handbag,a floral blouse,"
    "track pants,sunglasses,a leather jacket,a denim jacket,khaki pants,cargo shorts,leggings"
)
HAIR = "long black,short black,blonde,brown,grey,curly"
OTHERS = "a bald man,a heavy person,a thin person,a person carrying papers,a person carrying a cup"


def fittable(folder: Path) -> list[dict[str, str]]:
    with (folder / "labels.csv").open(newline="") as file:
        return [row for row in csv.DictReader(file) if row["may_fit"] == "yes"]


def crops_in(folder: Path, labels: Sequence[str], files_per_group: int) -> Iterator[Picture]:
    """What the detector is sure of, one second into each file."""
    taken: Counter[str] = Counter()
    for row in fittable(folder):
        taken[row["group"]] += 1
        if taken[row["group"]] > files_per_group:
            continue
        media = Media.from_path(folder / row["file"])
        footage = Footage(media, (0.0, 0.0), {})
        for frame in footage.frames([1.0]):
            found = detections(footage, [frame.at_s])[frame.at_s].labelled(*labels).above(SURE_SCORE)
            for x1, y1, x2, y2 in map(whole_pixels, found.without_duplicates(0.3).boxes_xyxy_px):
                yield frame.rgb[y1:y2, x1:x2]


def whitening(samples: NDArray[Any], shrinkage: float) -> NDArray[Any]:
    rows = samples.reshape(-1, samples.shape[-1]).astype(float)
    variances, axes = np.linalg.eigh(rows.T @ rows)
    return np.asarray(axes / np.sqrt(variances / variances.mean() + shrinkage))


def clothing_axes() -> NDArray[Any]:
    """The directions in which descriptions of people differ. Viewpoint and background mostly lie outside them."""
    worn = [f"a {colour} {top}" for colour in COLOURS.split(",") for top in ("t-shirt", "jacket", "sweater")]
    worn += [f"{colour} {legs}" for colour in COLOURS.split(",") for legs in ("trousers", "shorts")]
    texts = [f"a person wearing {thing}" for thing in (*worn, *WORN.split(","))]
    texts += [f"a {who} with {hair} hair" for who in ("man", "woman") for hair in HAIR.split(",")]
    vectors = embedder().embed_texts([*texts, *OTHERS.split(",")])
    _, spreads, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return np.asarray(axes.T * spreads / np.hypot(spreads, spreads[40]))


def body_detector(patches: Patches) -> Arrays:
    """Tell the patches at the middle of a crop from those at its corners, which is to tell body from background."""
    truth = np.full(patches.shape[1:3], np.nan)
    truth[2:11, 3] = truth[4:9, 2:5] = 1
    truth[:2, [0, -1]] = truth[11:, [0, -1]] = 0
    known = ~np.isnan(truth)
    features, targets = unit(patches)[:, known].reshape(-1, patches.shape[-1]), np.tile(truth[known], len(patches))
    centred = features - features.mean(axis=0)
    slope = np.linalg.solve(centred.T @ centred + 30 * np.eye(centred.shape[1]), centred.T @ targets)
    bias = targets.mean() - 0.55 - features.mean(axis=0) @ slope
    return {"body": (10 * slope).astype(np.float32), "body_bias": np.array(10 * bias, np.float32)}


def fit_people(folder: Path) -> Arrays:
    found = (crop for name in ("violence", "weapon", "fall") for crop in crops_in(folder / name, [PERSON], 4))
    crops = [crop for crop in found if len(crop) >= max(56, 1.7 * crop.shape[1])]
    print(f"{len(crops)} people")
    patches = people.patches_of(crops)
    body = body_detector(patches)
    cues = people.measure(crops, patches, body)
    return {
        **body,
        **{f"{name}_mean": cues[name].mean(axis=0) for name in people.CENTRED},
        "clothing_axes": clothing_axes(),
        "texture_axes": whitening(cues["texture"] - cues["texture"].mean(axis=0), shrinkage=1),
        "moments_axes": whitening(cues["moments"] - cues["moments"].mean(axis=0), shrinkage=3),
        "models": np.array([appearance().id, embedder().id]),
    }


def vehicle_weights(first: Arrays, second: Arrays, closer: Arrays, others: Arrays, which: NDArray[np.bool_]) -> Arrays:
    """From two cameras' views of the chosen vehicles, tighter crops of the first, and vehicles from other roads."""
    weights = {}
    for name, shrinkage in (("texture", 0.15), ("colour", 3.0)):
        every = np.concatenate([first[name][which], second[name][which], others[name]])
        mean = weights[f"{name}_mean"] = every.mean(axis=0)
        changes = [(first[name] - second[name])[which], 0.5 * (first[name] - closer[name])[which]]
        weights[f"{name}_axes"] = whitening(np.concatenate([*changes, BETWEEN_VEHICLES * (every - mean)]), shrinkage)
    return weights


def fit_vehicles(folder: Path) -> Arrays:
    rows = sorted(fittable(folder / "vehicle_reid"), key=lambda row: (row["group"], row["file"]))
    crops = [np.array(read_picture(Media.from_path(folder / "vehicle_reid" / row["file"]))) for row in rows]
    tighter = [c[len(c) // 10 : -len(c) // 10, c.shape[1] // 10 : -c.shape[1] // 10] for c in crops[::2]]
    elsewhere = [crop for crop in crops_in(folder / "accident", VEHICLES, 3) if min(crop.shape[:2]) >= 24]
    print(f"{len(tighter)} vehicles seen twice, {len(elsewhere)} seen once")
    first, second, closer, others = map(vehicles.measure, (crops[::2], crops[1::2], tighter, elsewhere))

    folds = np.arange(len(tighter)) % FOLDS
    cosines = np.zeros((len(folds), len(folds)))
    for fold in range(FOLDS):
        weights = vehicle_weights(first, second, closer, others, folds != fold)
        cosines[folds == fold] = vehicles.combine(first, weights)[folds == fold] @ vehicles.combine(second, weights).T
    same = np.eye(len(folds), dtype=bool)
    print(f"cross-validated rank-1: {(cosines.argmax(axis=1) == np.arange(len(folds))).sum()} of {len(folds)}")
    for least in np.arange(0.2, 0.75, 0.05):
        matched = cosines >= least
        print(f"cosine {least:.2f}: {matched[same].mean():.2f} of true pairs, {matched[~same].mean():.4f} of others")
    return {**vehicle_weights(first, second, closer, others, folds >= 0), "models": np.array([appearance().id])}


def main(kind: str, folder: Path) -> None:
    weights = {"people": fit_people, "vehicles": fit_vehicles}[kind](folder)
    halved: dict[str, Any] = {
        key: each if key == "models" else each.astype(np.float16) for key, each in weights.items()
    }
    np.savez_compressed(WEIGHTS_FOLDER / f"{kind}.npz", **halved)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
