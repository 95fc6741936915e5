"""The ways in which disks, networks and recorders damage a file."""

import re
import struct
from collections.abc import Callable
from random import Random

FIELDS = {
    "sizes": rb"tkhd|avc1|hvc1|hev1|pasp|ispe|clap|avcC|hvcC|strf|vprp|IHDR|fcTL|\xff[\xc0\xc2]\x00|GIF8|VP8[ LX]|^BM"
    rb"|^II\*|\xb0\x81|\x54\xb0|width|\x00\x00\x01[\x67\x42\xb3\x20]|Exif",
    "durations": rb"mvhd|mdhd|elst|avih|strh|acTL|\x44\x89|duration|\xa1\xdc\xab\x8c",
    "rates": rb"stts|tfhd|trex|strh|\x2a\xd7\xb1|\x23\xe3\x83|framerate|\x21\xf9\x04|fcTL|\x00\x00\x01\xb3",
    "stamps": rb"ctts|stts|tfdt|\x1f\x43\xb6\x75|\x00\x00\x01[\xe0\xba]|DHAV|OggS|\x09\x00[\x00-\x0f]",
    "tables": rb"stsz|stco|stsc|stss|trun|iloc|idx1|00dc|moof|mdat|\x1c\x53\xbb\x6b|IDAT|fdAT",
}
"""What stands just before such fields, in one format or another."""
LIES = (0, 1, 2, 0x7F, 0xFF, 0x1000, 0x7FFF, 0xFFFF, 10**6, 10**8, 2**31 - 1, 2**31, 2**32 - 1)

Harm = Callable[[bytearray, Random], None]


def _block(content: bytearray, rng: Random) -> slice:
    size = max(1, min(rng.choice((16, 188, 512, 4096, len(content) // 3)), len(content) // 3))
    start = rng.randrange(len(content) - size + 1)
    return slice(start, start + size)


def cut_end(content: bytearray, rng: Random) -> None:
    del content[rng.randrange(len(content)) :]


def cut_start(content: bytearray, rng: Random) -> None:
    del content[: rng.randrange(1, len(content) // 2)]


def cut_middle(content: bytearray, rng: Random) -> None:
    del content[_block(content, rng)]


def zeroed_end(content: bytearray, rng: Random) -> None:
    start = rng.randrange(len(content))
    content[start:] = bytes(len(content) - start)


def zeroed_block(content: bytearray, rng: Random) -> None:
    block = _block(content, rng)
    content[block] = bytes(len(content[block]))


def foreign_block(content: bytearray, rng: Random) -> None:
    block = _block(content, rng)
    content[block] = rng.randbytes(len(content[block]))


def repeated_block(content: bytearray, rng: Random) -> None:
    block = _block(content, rng)
    content[block] = content[block] * rng.choice((2, 5))


def swapped_blocks(content: bytearray, rng: Random) -> None:
    block = _block(content, rng)
    size = len(content[block])
    start = rng.randrange(len(content) - size + 1)
    content[block], content[start : start + size] = content[start : start + size], content[block]


def flipped_bits(content: bytearray, rng: Random) -> None:
    for _ in range(rng.choice((1, 4, 30, 200))):
        content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)


def flipped_header(content: bytearray, rng: Random) -> None:
    """Headers lie at either end."""
    for _ in range(rng.choice((1, 3, 10))):
        content[rng.randrange(min(len(content), 600)) * rng.choice((1, -1))] ^= 1 << rng.randrange(8)


def _lying(subject: str) -> Harm:
    def harm(content: bytearray, rng: Random) -> None:
        marks = [match.end() for match in re.finditer(FIELDS[subject], bytes(content))] or [0]
        for _ in range(rng.choice((1, 2, 4))):
            width = rng.choice((1, 2, 4, 4))
            lie = struct.pack(">I", rng.choice(LIES))[-width:][:: rng.choice((1, -1))]
            start = rng.choice(marks) + width * rng.randrange(rng.choice((4, 12, 24)))
            content[start : start + width] = lie

    return harm


_BLIND = (cut_end, cut_start, cut_middle, zeroed_end, zeroed_block, foreign_block, repeated_block, swapped_blocks)
HARMS: dict[str, Harm] = {
    **{harm.__name__: harm for harm in (*_BLIND, flipped_bits, flipped_header)},
    **{f"lying_{subject}": _lying(subject) for subject in FIELDS},
}
