"""One part of one frame, as it was recorded or enhanced."""

import re
from dataclasses import replace

import numpy as np

from tool_runtime.errors import MediaError
from tool_runtime.footage import Footage
from tool_runtime.media.enhancements import BRIGHTENED_LEVEL, UPSCALED_SIDE_PX, noise_level
from tool_runtime.media.pictures import part_of, within_picture
from tool_runtime.media.upright import Rgb
from tool_runtime.navigation.arguments import BoxArguments
from tool_runtime.navigation.find import nothing_found, search_for
from tool_runtime.navigation.look import Look
from tool_runtime.navigation.overview import key_moments
from tool_runtime.results import Box, Enhancement, Finding, PictureRef
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.crops import square_around
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.findings import FOUND_SCORE
from tool_runtime.vision.grounded import grounded
from tool_runtime.vision.regions import Region, area, around

SURROUNDINGS = 1.3
LOOSE_SURROUNDINGS = 1.8
"""A box that is not the detector's may cut through its subject."""
CENTRE: Region = (0.25, 0.25, 0.75, 0.75)
PART_OF_PICTURE = re.compile(
    r"(?=.*(?:top|upper|bottom|lower|left|right|middle|cent))"
    r"(?:\b(?:the|top|upper|bottom|lower|left|right|middle|centre|center|corner|side|of|picture|frame)\b\W*)+"
)
LARGEST_CHANGE_AREA = 0.4
LEAST_ZOOM_SIDE = 0.25
DARK_LEVEL = 90
GRAINY_LEVEL = 2.0


def zoom(footage: Footage, arguments: BoxArguments) -> Evidence:
    name = footage.media.name
    if (pointed := _pointed_at(footage, arguments)) or not arguments.text:
        look, what = pointed or _busiest(footage)
        crop, label, remark, only_at_s = look.box, "zoomed view", None, [look.at_s]
    else:
        sought = _sought(footage, arguments.text)
        if isinstance(sought, Evidence):
            return sought
        look, label = sought
        crop, what = _with_surroundings(footage, look), f'the best match for "{label}"'
        remark, only_at_s = f"matched by appearance alone (score {look.score:.2f})", None
    reason = f"the picture shows {what}, in {f'the box {list(look.box)}' if look.box else 'the whole frame'}"
    picture = PictureRef(media=name, times_s=[look.at_s], box=crop, caption=f"Zoom on {what}")
    finding = _finding(name, label, look, reason)
    return Evidence(look.score, [finding], pictures=[picture], remark=remark, only_at_s=only_at_s)


def enhance(footage: Footage, arguments: BoxArguments) -> Evidence:
    """Where the words match nothing, the likeliest frame is enhanced whole: poor footage is why it was asked for."""
    name, remark = footage.media.name, None
    if pointed := _pointed_at(footage, arguments):
        look = pointed[0]
    elif arguments.text and not isinstance(sought := _sought(footage, arguments.text), Evidence):
        look = Look(sought[0].at_s, 1.0, _with_surroundings(footage, sought[0]))
    else:
        look = Look(key_moments(footage, arguments.text, 1)[0], 1.0)
        remark = arguments.text and f'"{arguments.text}" could not be made out, so this is a whole frame'
    frame = next(footage.frames([look.at_s]), None)
    if frame is None:
        raise MediaError(name, f"the frame at {look.at_s:.2f} s is damaged")
    needed = _needs(part_of(frame, look.box))
    original = PictureRef(media=name, times_s=[look.at_s], box=look.box, caption="As recorded")
    better = original.model_copy(update={"enhancements": needed, "caption": f"Enhanced: {', '.join(needed)}"})
    finding = _finding(name, "enhanced picture", look, f"processed ({', '.join(needed)}), so not the original")
    return Evidence(1.0, [finding], pictures=[better, original], remark=remark, only_at_s=[look.at_s])


def _needs(rgb: Rgb) -> list[Enhancement]:
    """Brightening lifts the grain too, and sharpening would make either worse."""
    is_dark = bool(rgb.mean() < DARK_LEVEL)
    is_grainy = noise_level(rgb) > GRAINY_LEVEL
    wanted: dict[Enhancement, bool] = {
        "brighten": bool(rgb.mean() < BRIGHTENED_LEVEL),
        "denoise": is_dark or is_grainy,
        "upscale": max(rgb.shape[:2]) < UPSCALED_SIDE_PX,
        "sharpen": not is_grainy,
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]


def _pointed_at(footage: Footage, arguments: BoxArguments) -> tuple[Look, str] | None:
    """By a box, or by words such as "top left corner"."""
    full_wh, words = (footage.probe.width, footage.probe.height), (arguments.text or "").strip().lower()
    if arguments.box:
        box = within_picture(whole_pixels(arguments.box), full_wh)
    elif PART_OF_PICTURE.fullmatch(words):
        left = 0.0 if "left" in words else 0.5 if "right" in words else 0.25
        top = 0.0 if re.search("top|upper", words) else 0.5 if re.search("bottom|lower", words) else 0.25
        box = whole_pixels(np.multiply((left, top, left + 0.5, top + 0.5), full_wh * 2))
    else:
        return None
    return Look(footage.snap(footage.span[:1])[0], 1.0, box), "the part asked for"


def _busiest(footage: Footage) -> tuple[Look, str]:
    at_s, samples = key_moments(footage, None, 1)[0], footage.samples
    x1, y1, x2, y2 = samples.changed_xyxy_norm[np.abs(samples.times_s - at_s).argmin()].tolist()
    moves = 0 < area((x1, y1, x2, y2)) <= LARGEST_CHANGE_AREA
    region = around((x1, y1, x2, y2), 1.0, LEAST_ZOOM_SIDE) if moves else CENTRE
    box = whole_pixels(np.multiply(region, (footage.probe.width, footage.probe.height) * 2))
    return Look(at_s, 1.0, box), "what moves most" if moves else "the middle of the frame"


def _sought(footage: Footage, text: str) -> tuple[Look, str] | Evidence:
    """The best view and its name, or the evidence that there is none. The grounding model narrows a loose box."""
    search = search_for(footage, text)
    if not (look := search.best()):
        return nothing_found(search)
    words = search.query.words
    for spotted in grounded(footage, [] if look.is_tight else [look.at_s], [words]):
        if spotted.score >= FOUND_SCORE:
            look = replace(look, box=spotted.box)
    return look, words


def _with_surroundings(footage: Footage, look: Look) -> Box | None:
    full_wh = (footage.probe.width, footage.probe.height)
    grow = SURROUNDINGS if look.is_tight else LOOSE_SURROUNDINGS
    return look.box and whole_pixels(square_around(np.array(look.box, np.float32), grow, full_wh))


def _finding(media: str, label: str, look: Look, reason: str) -> Finding:
    at_s, score = look.at_s, round(look.score, 4)
    return Finding(
        label=label, score=score, media=media, start_s=at_s, end_s=at_s, at_s=at_s, box=look.box, reason=reason
    )
