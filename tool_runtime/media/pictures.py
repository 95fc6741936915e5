"""Make the picture that a `PictureRef` describes. No model is involved, so the web process may call this."""

import io
import math

import numpy as np
from PIL import Image, ImageDraw

from tool_runtime.errors import InputError, MediaError
from tool_runtime.media.frames import Frame, frames_at
from tool_runtime.media.source import Media
from tool_runtime.media.upright import Rgb, fitted_wh
from tool_runtime.results import Box, PictureRef

LARGEST_SIDE_PX = 1920
TILE_SIDE_PX = 400
LEAST_SIDE_PX = 384
"""A smaller crop has each pixel repeated, which adds nothing to it."""
BANNER_PX = 28
BANNER_RGB = (255, 200, 0)
FONT_PX = 16
BANNER_WIDTH_PX = 420
QUALITY = 90


def render(media: Media, ref: PictureRef) -> bytes:
    """A JPEG. A contact sheet leaves out damaged frames."""
    is_sheet = len(ref.times_s) > 1
    side_px = TILE_SIDE_PX if is_sheet else LARGEST_SIDE_PX
    tiles = {
        frame.at_s: _tile(part_of(frame, ref.box, side_px), ref)
        for frame in frames_at(media, ref.times_s, None if ref.box else side_px)
    }
    if not tiles:
        raise MediaError(media.name, f"the frame at {ref.times_s[0]:.2f} s is damaged")
    picture = _sheet(tiles) if is_sheet else next(iter(tiles.values()))
    if ref.enhancements:
        picture = _under_banner(picture, f"ENHANCED: {', '.join(ref.enhancements)}")
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=QUALITY)
    return encoded.getvalue()


def within_picture(box: Box, full_wh: tuple[int, int]) -> Box:
    width, height = full_wh
    x1, y1, x2, y2 = max(box[0], 0), max(box[1], 0), min(box[2], width), min(box[3], height)
    if x1 >= x2 or y1 >= y2:
        raise InputError(f"The box {list(box)} holds none of the {width}x{height} picture. Give [x1, y1, x2, y2].")
    return x1, y1, x2, y2


def part_of(frame: Frame, box: Box | None, max_side_px: int = LARGEST_SIDE_PX) -> Rgb:
    """To take a box, the frame must have been decoded at full size."""
    if box is None:
        return frame.rgb
    x1, y1, x2, y2 = within_picture(box, frame.full_wh)
    part = Image.fromarray(frame.rgb[y1:y2, x1:x2])
    return np.asarray(part.resize(fitted_wh(*part.size, max_side_px), Image.Resampling.BILINEAR))


def _tile(rgb: Rgb, ref: PictureRef) -> Image.Image:
    if ref.enhancements:
        from tool_runtime.media.enhancements import enhanced

        rgb = enhanced(rgb, ref.enhancements)
    tile = Image.fromarray(rgb)
    repeats = math.ceil(LEAST_SIDE_PX / max(tile.size)) if ref.box else 1
    return tile.resize((tile.width * repeats, tile.height * repeats), Image.Resampling.NEAREST)


def _sheet(tiles: dict[float, Image.Image]) -> Image.Image:
    """Each moment's time stands under it, so that it covers nothing."""
    width, height = next(iter(tiles.values())).size
    columns = math.ceil(math.sqrt(len(tiles)))
    sheet = Image.new("RGB", (columns * width, math.ceil(len(tiles) / columns) * (height + BANNER_PX)))
    draw = ImageDraw.Draw(sheet)
    for place, (at_s, tile) in enumerate(tiles.items()):
        left, top = place % columns * width, place // columns * (height + BANNER_PX)
        sheet.paste(tile, (left, top))
        draw.text((left + 6, top + height + 4), f"{at_s:.1f} s", "white", font_size=FONT_PX)
    return sheet


def _under_banner(picture: Image.Image, words: str) -> Image.Image:
    marked = Image.new("RGB", (max(picture.width, BANNER_WIDTH_PX), picture.height + BANNER_PX), BANNER_RGB)
    marked.paste(picture, (0, BANNER_PX))
    ImageDraw.Draw(marked).text((6, 4), words, "black", font_size=FONT_PX)
    return marked
