"""Image files to frames: every common way of saving a picture gives the same grey frame."""

import ctypes
import os
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from device.errors import PalmlatchError
from device.recognition.arrays import Grey

MAX_PIXELS = 25_000_000  # twice the largest Raspberry Pi camera's
FORMATS = ("PNG", "JPEG", "BMP", "TIFF")
SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"}
SENSOR_BITS = (8, 10, 12)  # depths that cameras save unscaled in 16-bit files
SYSTEM_PREFIXES = (".", "__MACOSX", "@eaDir")  # where file managers keep thumbnails
TOO_LARGE = f"the image is larger than {MAX_PIXELS // 1_000_000} megapixels"

# libtiff would print its own line about a damaged file, under a made-up file name.
with suppress(AttributeError):
    ctypes.CDLL(Image.core.__file__).TIFFSetErrorHandler(None)  # type: ignore[attr-defined]


def read_frame(path: Path | str) -> Grey:
    """The picture in grey, or a `PalmlatchError` that names the file and the cause."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                cause = TOO_LARGE
            elif image.mode == "F":
                cause = "floating-point pixels have no fixed range; save it with 8 or 16 bits"
            else:
                ImageOps.exif_transpose(image, in_place=True)
                return _grey(image)
    except Image.DecompressionBombError:
        cause = TOO_LARGE
    except UnidentifiedImageError:
        empty = Path(path).stat().st_size == 0
        cause = "the file is empty" if empty else "not a readable PNG, JPEG, BMP or TIFF image"
    except Exception as error:  # Pillow's decoders raise many kinds on damaged input
        cause = getattr(error, "strerror", None) or "the image is truncated or damaged"
    raise PalmlatchError(f"{path}: {cause}")


def _grey(image: Image.Image) -> Grey:
    if not image.mode.startswith("I"):
        return np.array(image.convert("L"))
    deep = np.asarray(image).clip(0, 0xFFFF)
    brightest = deep.max()
    bits = next((bits for bits in SENSOR_BITS if brightest < 1 << bits), 16)
    return (deep >> (bits - 8)).astype(np.uint8)


def find_images(folder: Path) -> list[Path]:
    """The image files at any depth, in order of name. Hidden and other files are passed over."""
    found: list[Path] = []
    visited = set()  # links are followed, and may loop
    for parent, folders, files in os.walk(folder, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(is_visible, folders))
        paths = (Path(parent, name) for name in filter(is_visible, files))
        found += (path for path in paths if path.suffix.lower() in SUFFIXES)
    return sorted(found)


def is_visible(name: str) -> bool:
    return not name.startswith(SYSTEM_PREFIXES)


def _raise(error: OSError) -> None:
    raise error
