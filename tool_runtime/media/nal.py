"""Cheap checks on the units that H.264 and H.265 packets are made of."""

import re

H264_IDR = 5
BLANK_SECTOR = bytes(512)
_IDR_AFTER_START_CODE = re.compile(rb"\x00\x00\x01[\x25\x45\x65]")


def length_bytes(codec: str, settings: bytes) -> int:
    """The size of the length that opens each unit in MP4 and Matroska; 0 where units have start codes instead."""
    place = {"h264": 4, "hevc": 21}.get(codec)
    return (settings[place] & 3) + 1 if place and len(settings) > place and settings[0] == 1 else 0


def looks_sound(packet: bytes, prefix_bytes: int) -> bool:
    """Its first unit fits in it, and it holds no blank sector: coded pictures never hold runs of zeros."""
    if not prefix_bytes:
        return True
    fits = 0 < int.from_bytes(packet[:prefix_bytes]) <= len(packet) - prefix_bytes
    return fits and BLANK_SECTOR not in packet.rstrip(b"\0")


def is_idr(packet: memoryview, prefix_bytes: int) -> bool:
    """Whether an H.264 key frame is one after which nothing refers back."""
    if not prefix_bytes:
        return _IDR_AFTER_START_CODE.search(packet) is not None
    while len(packet) > prefix_bytes:
        if packet[prefix_bytes] & 0x1F == H264_IDR:
            return True
        packet = packet[prefix_bytes + int.from_bytes(packet[:prefix_bytes]) :]
    return False
