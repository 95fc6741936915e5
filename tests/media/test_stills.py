import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.media.numbered import HEIGHT, WIDTH, number_on, picture
from tool_runtime.errors import MediaError
from tool_runtime.index.probe import probe_of
from tool_runtime.media.frames import frames_at
from tool_runtime.media.source import Media


def read(path, max_side_px=None):
    (frame,) = frames_at(Media.from_path(path), [0.0], max_side_px)
    return frame


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF"])
def test_a_picture_stored_on_its_side_is_read_upright_whatever_its_name(tmp_path, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(picture(77))).save(tmp_path / "still.mp4", kind, exif=exif.tobytes())
    probe = probe_of(Media.from_path(tmp_path / "still.mp4"))
    assert (probe.kind, probe.width, probe.height) == ("picture", WIDTH, HEIGHT)
    assert number_on(read(tmp_path / "still.mp4").rgb) == 77


@pytest.mark.parametrize("mode, kind", [("CMYK", "JPEG"), ("RGBA", "PNG"), ("P", "PNG"), ("P", "GIF"), ("RGB", "BMP")])
def test_other_colour_modes_give_the_same_picture(tmp_path, mode, kind):
    Image.fromarray(picture(77)).convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / "still", kind)
    assert number_on(read(tmp_path / "still").rgb) == 77


def test_sixteen_bit_grey_is_not_clipped_to_white(tmp_path):
    Image.fromarray(np.full((8, 8), 0x8000, np.uint16)).save(tmp_path / "thermal.png")
    assert (read(tmp_path / "thermal.png").rgb == 128).all()


def test_a_photo_with_an_appended_preview_is_still_a_picture(tmp_path):
    photo = Image.fromarray(picture(77))
    photo.save(tmp_path / "phone.jpg", "MPO", save_all=True, append_images=[photo.reduce(4)])
    assert probe_of(Media.from_path(tmp_path / "phone.jpg")).kind == "picture"


def test_half_a_picture_is_refused(tmp_path):
    Image.fromarray(picture(77)).save(tmp_path / "still.jpg", quality=100)
    content = (tmp_path / "still.jpg").read_bytes()
    (tmp_path / "still.jpg").write_bytes(content[: len(content) // 2])
    with pytest.raises(MediaError, match="damaged or cut short"):
        read(tmp_path / "still.jpg")


def test_a_box_on_a_smaller_copy_comes_out_in_full_pixels(tmp_path):
    Image.fromarray(picture(77)).save(tmp_path / "still.png")
    assert read(tmp_path / "still.png", WIDTH // 2).box((10, -5, 50, 500)) == (20, 0, 100, HEIGHT)
