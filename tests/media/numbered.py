"""One clip whose every frame shows its own number, saved in the ways that recorders save video."""

import struct
import subprocess
from functools import cache, partial
from pathlib import Path

import av
import numpy as np

WIDTH, HEIGHT, RATE, FRAMES, BITS = 320, 180, 25, 200, 8
X264 = "-c:v libx264 -preset veryfast -g 25 -sc_threshold 0"
ANNEX_B = "-bsf:v h264_mp4toannexb"
TONE = "-f lavfi -i sine=r=8000:d=8"
HDR = "-c:v libx265 -preset ultrafast -x265-params log-level=none -pix_fmt yuv420p10le"

RECIPES = {
    "plain.mp4": "-c copy",
    "fragmented.mp4": "-c copy -movflags frag_keyframe+empty_moov",
    "quicktime.mov": "-c copy",
    "matroska.mkv": "-c copy",
    "no_cues.mkv": "-c copy -live 1",
    "flash.flv": "-c copy",
    "late_clock.ts": "-c copy -output_ts_offset 36000",
    "wrapping_clock.ts": "-c copy -output_ts_offset 95440",
    "b_frames.avi": f"-c copy {ANNEX_B}",
    "raw.h264": f"-c copy {ANNEX_B}",
    "program_stream.mp4": f"{X264} -bf 0 -f vob",
    "program_stream_b_frames.mpg": f"{X264} -f vob",
    "open_gop.mp4": f"{X264} -x264-params open-gop=1:b-adapt=0",
    "intra_refresh.mp4": f"{X264} -bf 0 -intra-refresh 1",
    "one_key_frame.mp4": f"{X264} -g 999",
    "hevc.mp4": "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=25",
    "raw.hevc": "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=25:open-gop=0",
    "vp8.webm": "-c:v libvpx -deadline realtime -g 25 -b:v 500k",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 25",
    "interlaced.mpg": "-c:v mpeg2video -flags +ilme+ildct -bf 2 -q:v 3",
    "mpeg4.avi": "-c:v mpeg4 -bf 2 -q:v 3",
    "windows.wmv": "-c:v wmv2 -q:v 3",
    "motion_jpeg.avi": "-c:v mjpeg -q:v 5",
    "motion_jpeg_stream.jpg": "-c:v mjpeg -q:v 5 -f mjpeg",
    "animation.gif": "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse",
    "half_width.mp4": f"-vf scale=160:180,setsar=2 {X264}",
    "half_width.mkv": f"-vf scale=160:180,setsar=1 {X264} -aspect 16:9",
    "full_chroma.mkv": f"-vf format=yuv444p {X264}",
    "g711.mkv": f"{TONE} -c:v copy -c:a pcm_mulaw",
    "aac.ts": f"{TONE} -c:v copy -c:a aac",
    "aac.mp4": f"{TONE} -c:v copy -c:a aac",
}


def ffmpeg(*words):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


def picture(number):
    """Bars that spell the number, over red on the left and blue on the right."""
    rgb = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    rgb[:, : WIDTH // 2], rgb[:, WIDTH // 2 :] = (200, 40, 40), (40, 40, 200)
    bits = (number >> np.arange(BITS)) & 1
    rgb[: HEIGHT // 2] = np.repeat(bits * 220 + 15, WIDTH // BITS)[:, None]
    return rgb


def number_on(rgb):
    height, width = rgb.shape[:2]
    left, right = rgb[height * 3 // 4, width // 4].astype(int), rgb[height * 3 // 4, width * 3 // 4].astype(int)
    assert left[0] - left[2] > 110 and right[2] - right[0] > 110, f"not upright, or washed out: {left}, {right}"
    bars = rgb[height // 4, ((np.arange(BITS) + 0.5) * width / BITS).astype(int), 1] > 110
    return int((bars << np.arange(BITS)).sum())


@cache
def master(folder: Path):
    raw = folder / "master.rgb"
    raw.write_bytes(b"".join(picture(number).tobytes() for number in range(FRAMES)))
    source = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {RATE} -i".split()
    ffmpeg(*source, raw, *X264.split(), "-pix_fmt", "yuv420p", "-x264-params", "b-adapt=0", folder / "master.mp4")
    return folder / "master.mp4"


def saved_as(folder, name, options=None):
    if not (folder / name).exists():
        ffmpeg("-i", master(folder), *(RECIPES[name] if options is None else options).split(), folder / name)
    return folder / name


def rotated(folder):
    sideways = saved_as(folder, "sideways.mp4", f"-vf transpose=clock {X264}")
    with av.open(sideways) as source, av.open(folder / "rotated.mp4", "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(90)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    return folder / "rotated.mp4"


def joined(folder):
    """Two recordings end to end, so that the clock jumps back, and the second is larger."""
    first = saved_as(folder, "first.ts", f"-t 4 {X264} -output_ts_offset 500")
    second = saved_as(folder, "second.ts", f"-ss 4 -s 480x270 {X264}")
    (folder / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    return folder / "joined.ts"


def dahua(folder):
    (folder / "dahua.dav").write_bytes(as_dahua(saved_as(folder, "for_dahua.h264", f"{X264} -bf 0"), RATE))
    return folder / "dahua.dav"


def as_dahua(h264: Path, rate: int) -> bytes:
    """ffmpeg reads this recorder format but cannot write it."""
    chunks = []
    with av.open(h264) as source:
        width, height = source.streams.video[0].width, source.streams.video[0].height
        for number, packet in enumerate(packet for packet in source.demux() if packet.size):
            extension = bytes([0x80, 0, width // 8, height // 8, 0x81, 0, 0x08, rate])
            length = 24 + len(extension) + packet.size + 8
            date = (25 << 26) | (6 << 22) | (1 << 17) | (12 << 12) | (number // rate)
            kind, milliseconds = 0xFD if packet.is_keyframe else 0xFC, (63_000 + number * 1000 // rate) % 65536
            head = struct.pack("<4sB3xIIIHBx", b"DHAV", kind, number, length, date, milliseconds, len(extension))
            chunks.append(head + extension + bytes(packet) + struct.pack("<4sI", b"dhav", length))
    return b"".join(chunks)


def hlg_signal(nits):
    scene = (nits / 1000) ** (1 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


def pq_signal(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def high_range(name, transfer, signal_of, folder):
    """Converted here, with white at 150 nits, since not every build of ffmpeg has a filter for it."""
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    with (folder / "high.rgb").open("wb") as raw:
        for number in range(FRAMES):
            rows = picture(number)[[0, -1]]
            signal = signal_of(150 * (rows / 255) ** 2.4 @ to_bt2020.T)
            raw.write(np.repeat((signal * 65535).astype("<u2"), HEIGHT // 2, axis=0).tobytes())
    source = f"-f rawvideo -pix_fmt rgb48le -s {WIDTH}x{HEIGHT} -r {RATE} -i".split()
    tags = f"setparams=color_primaries=bt2020:color_trc={transfer}:colorspace=bt2020nc"
    convert = f"scale=out_color_matrix=bt2020,format=yuv420p10le,{tags}"
    ffmpeg(*source, folder / "high.rgb", "-vf", convert, *HDR.split(), "-color_trc", transfer, folder / name)
    return folder / name


MAKERS = {
    "rotated.mp4": rotated,
    "joined.ts": joined,
    "dahua.dav": dahua,
    "hlg.mov": partial(high_range, "hlg.mov", "arib-std-b67", hlg_signal),
    "pq.mkv": partial(high_range, "pq.mkv", "smpte2084", pq_signal),
}
VARIANTS = [*RECIPES, *MAKERS]


def variant(folder, name):
    return saved_as(folder, name) if name in RECIPES else MAKERS[name](folder)
