"""One tiny clip and one picture, saved in each format and codec."""

import re
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image

from tests.media.numbered import HDR, RECIPES, X264, as_dahua, ffmpeg
from tool_runtime.media.upright import Rgb

WIDTH, HEIGHT, RATE, FRAMES = 128, 96, 5, 40
VIDEOS = {
    **{name: options for name, options in RECIPES.items() if not name.startswith("half_width")},
    "indexed.mp4": "-c copy -movflags faststart",
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8 -g 25",
    "hevc.ts": "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=25",
    "hlg.mov": f"{HDR} -color_trc arib-std-b67 -g 25",
    "prores.mov": "-c:v prores -profile:v 0",
    "ffv1.mkv": "-c:v ffv1 -level 3 -g 25",
    "h263.3gp": "-c:v h263 -q:v 3 -g 25",
    "vp8.ogv": "-c:v libvpx -b:v 500k -g 25",
    "animation.png": "-f apng",
    "dahua.dav": f"{X264} -bf 0 -f h264",
}
PICTURES = {
    "photo.jpg": {},
    "progressive.jpg": {"progressive": True},
    "photo.png": {},
    "photo.webp": {},
    "lossless.webp": {"lossless": True},
    "photo.heic": {},
    "photo.avif": {},
    "photo.bmp": {},
    "photo.tiff": {},
    "packed.tiff": {"compression": "tiff_lzw"},
    "photo.gif": {},
}
NAMES = [*VIDEOS, *PICTURES]


def picture(number: int) -> Rgb:
    """A still scene, with grain that tells frames apart. The index embeds only one of them, which saves time."""
    scene = Image.fromarray(np.random.default_rng(0).integers(30, 226, (6, 8, 3), np.uint8)).resize((WIDTH, HEIGHT))
    grain = np.random.default_rng(number).integers(-3, 4, (HEIGHT // 8, WIDTH // 8, 1)).repeat(8, 0).repeat(8, 1)
    rgb: Rgb = (np.asarray(scene) + grain).clip(0, 255).astype(np.uint8)
    return rgb


def original(folder: Path, name: str) -> Path:
    path, master = folder / name, folder / "master.mp4"
    if path.exists():
        return path
    if name in PICTURES:
        pillow_heif.register_heif_opener()
        exif = Image.Exif()
        exif.update({0x0112: 1, 0x0132: "2025:06:01 12:00:00"})
        Image.fromarray(picture(0)).save(path, exif=exif.tobytes(), **PICTURES[name])
        return path
    if not master.exists():
        (folder / "master.rgb").write_bytes(b"".join(picture(number).tobytes() for number in range(FRAMES)))
        source = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {RATE} -i".split()
        ffmpeg(*source, folder / "master.rgb", *_words(f"{X264} -crf 18 -pix_fmt yuv420p"), master)
    ffmpeg("-i", master, *_words(VIDEOS[name]), path)
    if name == "dahua.dav":
        path.write_bytes(as_dahua(path, RATE))
    return path


def _words(options: str) -> list[str]:
    """A key frame each second at this rate too, and the same bytes each time."""
    return [*re.sub(r"(-g |keyint=)25", rf"\g<1>{RATE}", options).split(), "-threads", "1", "-fflags", "+bitexact"]
