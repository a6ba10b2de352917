import numpy as np
import pytest
from PIL import Image

from device.errors import PalmlatchError
from device.images import find_images, read_frame

FRAME = np.random.default_rng(0).integers(0, 256, (96, 128), dtype=np.uint8)
DEEP = FRAME.astype(np.uint16)


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [(suffix, mode) for suffix in ("png", "bmp", "tif") for mode in ("L", "RGB", "RGBA", "P")]
    + [("png", "LA"), ("tif", "CMYK")],
)
def test_lossless_copies_give_the_same_frame(tmp_path, suffix, mode):
    Image.fromarray(FRAME).convert(mode).save(path := tmp_path / f"frame.{suffix}")
    assert np.array_equal(read_frame(path), FRAME)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("factor", [257, 256, 16, 4, 1])
def test_any_sensor_depth_in_a_16_bit_file_gives_the_same_frame(tmp_path, suffix, factor):
    Image.fromarray(DEEP * factor).save(path := tmp_path / f"frame.{suffix}")
    assert np.array_equal(read_frame(path), FRAME)


def test_a_jpeg_is_turned_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(FRAME)).save(path := tmp_path / "frame.jpg", quality=100, exif=exif)
    assert np.abs(read_frame(path) - FRAME.astype(int)).max() <= 2


@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp", "tif"])
@pytest.mark.parametrize("kept", [0.002, 0.5, 0.95])
def test_a_truncated_file_is_an_error(tmp_path, suffix, kept):
    Image.fromarray(FRAME).save(path := tmp_path / f"frame.{suffix}")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(PalmlatchError, match=rf"frame\.{suffix}: .*(truncated|not a readable)"):
        read_frame(path)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("a shopping list"), "not a readable PNG"),
        (lambda path: path.mkdir(), "Is a directory"),
        (lambda path: Image.new("F", (9, 9)).save(path, "TIFF"), "floating-point"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, make, cause):
    make(path := tmp_path / "bad.png")
    with pytest.raises(PalmlatchError, match=rf"bad\.png: .*{cause}"):
        read_frame(path)


def test_a_damaged_tiff_prints_nothing_by_itself(tmp_path, capfd):
    Image.fromarray(FRAME).save(path := tmp_path / "frame.tif", compression="tiff_lzw")
    path.write_bytes(path.read_bytes()[:500] + b"\xff" * 500 + path.read_bytes()[1000:])
    with pytest.raises(PalmlatchError, match="damaged"):
        read_frame(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("side", [5001, 14000])
def test_size_is_checked_before_decoding(tmp_path, side):
    Image.new("1", (side, side)).save(path := tmp_path / "huge.png")
    path.write_bytes(path.read_bytes()[:200])  # decoding would report this instead
    with pytest.raises(PalmlatchError, match="larger than 25 megapixels"):
        read_frame(path)


def test_stray_files_and_link_loops_are_passed_over(tmp_path):
    for name in ["b/2.JPG", "a.png", "notes.txt", "._a.png", ".cache/x.png", "__MACOSX/x.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    assert find_images(tmp_path) == [tmp_path / "a.png", tmp_path / "b/2.JPG"]
