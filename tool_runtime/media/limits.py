"""The largest files that are accepted. Each limit is checked before any work in proportion to it."""

from tool_runtime.errors import MediaError

MAX_BYTES = 100 * 10**9
MAX_DURATION_S = 48 * 3600
MAX_FRAMES = MAX_DURATION_S * 60
MAX_RATE = 2000
MAX_VIDEO_PIXELS = 8192 * 4608
MAX_PICTURE_PIXELS = 120 * 10**6


def check_size(name: str, size_bytes: int) -> None:
    if size_bytes == 0:
        raise MediaError(name, "the file is empty")
    if size_bytes > MAX_BYTES:
        raise MediaError(name, f"it holds {size_bytes / 10**9:,.1f} GB, and the limit is {MAX_BYTES // 10**9} GB")


def check_duration(name: str, duration_s: float) -> None:
    if duration_s > MAX_DURATION_S:
        raise MediaError(name, f"it lasts {duration_s / 3600:,.1f} hours, and the limit is {MAX_DURATION_S // 3600}")


def check_rate(name: str, frames: int, duration_s: float) -> None:
    if frames > MAX_RATE * duration_s:
        raise MediaError(name, f"its times are damaged, as they give over {MAX_RATE:,} frames a second")


def check_pixels(name: str, width: int, height: int, most: int) -> None:
    if width * height > most:
        raise MediaError(name, f"at {width}x{height} it is over the limit of {most / 10**6:.0f} megapixels")
