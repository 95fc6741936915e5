"""Decode on an NVIDIA GPU where there is one."""

from functools import cache

import av
from av.codec.hwaccel import HWAccel

from tool_runtime.models.runtime import device


@cache
def hardware_decoder() -> HWAccel | None:
    """None without a GPU, or where its driver offers no video decoding, as in many containers."""
    if not device().startswith("cuda"):
        return None
    decoder = HWAccel("cuda", device().partition(":")[2] or None, allow_software_fallback=True)
    try:
        decoder.create(av.Codec("h264", "r"))
    except (av.FFmpegError, NotImplementedError):
        return None
    return decoder
