"""Read pictures, upright."""

from functools import lru_cache
from itertools import islice

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.Image import open as open_image  # Ultralytics swaps `Image.open` while another thread imports it

from tool_runtime.errors import MediaError
from tool_runtime.media.container import open_video
from tool_runtime.media.demux import packets_of
from tool_runtime.media.limits import MAX_PICTURE_PIXELS, check_pixels
from tool_runtime.media.source import Media

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "BMP", "TIFF", "GIF")
MOST_JPEGS_IN_A_PHOTO = 4
"""Phones append previews, depth maps and gain maps. More pictures than this are a Motion JPEG stream."""

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `check_pixels` refuses instead, and names the file


@lru_cache(maxsize=4096)
def is_picture(media: Media) -> bool:
    """Judged by content. Animations are video, since their later frames must be examined too."""
    try:
        with open_image(media.path, formats=FORMATS) as image:
            check_pixels(media.name, *image.size, MAX_PICTURE_PIXELS)
            if image.format == "JPEG":
                return not _is_jpeg_stream(media)
            several = image.format != "MPO" and image.format != "HEIF" and getattr(image, "is_animated", False)
            if several and image.format in ("WEBP", "TIFF"):
                raise MediaError(media.name, "it holds several pictures; save it as a video, or each one on its own")
            return not several
    except UnidentifiedImageError:
        return False
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise _damaged(media, error) from error


def read_picture(media: Media) -> Image.Image:
    try:
        with open_image(media.path, formats=FORMATS) as image:
            upright = ImageOps.exif_transpose(image)
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise _damaged(media, error) from error
    if upright.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        return Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8)).convert("RGB")
    return upright.convert("RGB")


def _damaged(media: Media, error: Exception) -> MediaError:
    return MediaError(media.name, f"the picture is damaged or cut short ({str(error).strip()})")


def _is_jpeg_stream(media: Media) -> bool:
    try:
        with open_video(media) as (container, stream):
            packets = islice(packets_of(container, stream), MOST_JPEGS_IN_A_PHOTO + 1)
            jpegs = sum(packet is not None and b"\xff\xd8\xff" in bytes(packet)[:1024] for packet in packets)
    except MediaError:
        return False
    return jpegs > MOST_JPEGS_IN_A_PHOTO
