"""The part of a frame that is kept at enrolment, and from which every template is derived.

Crop bytes must open for ever: a format byte, a header, the valleys, then a PNG. To change the
layout, add a format number and go on reading this one.
"""

import math
import struct
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from device.errors import PalmlatchError
from device.recognition.arrays import ROI_PX, Grey
from device.recognition.landmarks import Affine, Landmarks, Side
from device.recognition.locator import LOCATOR_VERSION, locate_palm

NOT_LOCATED = 0  # the locator version of an image that came as an ROI

# The window in ROI pixels: a disc holding the finger roots, both edges of the palm and its heel.
_WINDOW_CENTRE = (49.5, 42.0, 1.0)
_WINDOW_RADIUS = 84
# Pixels are binned while the ROI keeps this many a side: finer ones show noise, not veins.
_FINE_ENOUGH_PX = 150

_FORMAT = 1
# Format, locator version, frame size, origin, binning, exposure, centre, angle, size, side, valleys
_HEADER = struct.Struct("<BH2I2IHq4dBB")
_VALLEY = struct.Struct("<2d")
_SIDES: tuple[Side | None, ...] = (None, "left", "right")


@dataclass(frozen=True, eq=False)
class Crop:
    """An upright window of the frame; each of its pixels is the mean of `binning`² frame pixels."""

    pixels: Grey
    origin: tuple[int, int]  # (x, y) of the window's first frame pixel
    binning: int
    frame_size: tuple[int, int]  # (width, height)
    landmarks: Landmarks  # in frame pixels
    locator_version: int
    exposure_us: int | None = None

    def roi_to_frame(self, margin: int = 0) -> Affine:
        return self.landmarks.roi_to_frame(margin)

    def roi(self, margin: int = 0) -> Grey:
        """The palm, fingers at the top, 100 + 2 × `margin` pixels a side.

        Past the window's edge, the last pixel repeats.
        """
        side = ROI_PX + 2 * margin
        to_pixels = self.roi_to_frame(margin)
        to_pixels[:, 2] -= self._first_pixel
        to_pixels /= self.binning
        # Sampling about as finely as the source, then averaging, keeps noise from aliasing.
        fine = math.ceil(0.8 * self.landmarks.size_px / self.binning / ROI_PX)
        shift = (1 / fine - 1) / 2
        sampled = cv2.warpAffine(
            self.pixels,
            to_pixels @ np.array([[1 / fine, 0, shift], [0, 1 / fine, shift], [0, 0, 1]]),
            (side * fine, side * fine),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return cv2.resize(sampled, (side, side), interpolation=cv2.INTER_AREA)

    def relocated(self) -> "Crop":
        """This crop as today's locator sees it; unchanged if that loses the palm or jumps away."""
        if self.locator_version in (NOT_LOCATED, LOCATOR_VERSION):
            return self
        found = locate_palm(self.pixels)
        if not isinstance(found, Landmarks):
            return self
        old = self.landmarks
        centre, *valleys = (
            tuple(np.multiply(point, self.binning) + self._first_pixel)
            for point in (found.centre, *found.valleys)
        )
        if math.dist(centre, old.centre) > old.size_px / 4:
            return self
        size_px = found.size_px * self.binning
        # The whole frame showed the thumb, so its verdict on the side stands.
        marks = Landmarks(centre, found.angle_rad, size_px, tuple(valleys), old.side or found.side)
        return replace(self, landmarks=marks, locator_version=LOCATOR_VERSION)

    @property
    def _first_pixel(self) -> NDArray[np.float64]:
        """Where the middle of the window's first pixel lies in the frame."""
        return np.add(self.origin, (self.binning - 1) / 2)

    def unseen(self) -> NDArray[np.bool_]:
        """The ROI's pixels that lie beyond the frame's edge."""
        along = np.arange(ROI_PX, dtype=np.float32)
        x, y = (np.add.outer(b * along + c, a * along) for a, b, c in self.roi_to_frame().tolist())
        width, height = self.frame_size
        return (x < -1) | (x > width) | (y < -1) | (y > height)

    def to_bytes(self) -> bytes:
        marks = self.landmarks
        header = _HEADER.pack(
            _FORMAT,
            self.locator_version,
            *self.frame_size,
            *self.origin,
            self.binning,
            -1 if self.exposure_us is None else self.exposure_us,
            *marks.centre,
            marks.angle_rad,
            marks.size_px,
            _SIDES.index(marks.side),
            len(marks.valleys),
        )
        valleys = b"".join(_VALLEY.pack(*valley) for valley in marks.valleys)
        return header + valleys + cv2.imencode(".png", self.pixels)[1].tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Crop":
        if len(data) <= _HEADER.size:
            raise PalmlatchError("a stored palm is cut short; restore a backup")
        if data[0] != _FORMAT:
            raise PalmlatchError(
                f"a stored palm has the unknown format {data[0]}; upgrade palmlatch"
            )
        _, version, width, height, left, top, binning, exposure_us, *marks = _HEADER.unpack_from(
            data
        )
        x, y, angle_rad, size_px, side, valley_count = marks
        png_at = _HEADER.size + valley_count * _VALLEY.size
        png = np.frombuffer(data[png_at:], np.uint8)
        pixels = cv2.imdecode(png, cv2.IMREAD_GRAYSCALE) if png.size else None
        if pixels is None:
            raise PalmlatchError("a stored palm is damaged; restore a backup")
        valleys = tuple(_VALLEY.iter_unpack(data[_HEADER.size : png_at]))
        return cls(
            pixels,
            (left, top),
            binning,
            (width, height),
            Landmarks((x, y), angle_rad, size_px, valleys, _SIDES[side]),
            version,
            None if exposure_us < 0 else exposure_us,
        )


def cut_crop(frame: Grey, landmarks: Landmarks, exposure_us: int | None = None) -> Crop:
    """Copies the window about a located palm, so that the frame can be dropped."""
    height, width = frame.shape
    middle = landmarks.roi_to_frame() @ _WINDOW_CENTRE
    radius = landmarks.size_px * _WINDOW_RADIUS / ROI_PX
    left, top = (max(0, math.floor(at - radius)) for at in middle)
    right, bottom = (math.ceil(at + radius) for at in middle)
    binning = max(1, int(landmarks.size_px // _FINE_ENOUGH_PX))
    window = frame[top:bottom, left:right]
    rows, columns = window.shape[0] // binning, window.shape[1] // binning
    pixels = cv2.resize(
        window[: rows * binning, : columns * binning], (columns, rows), interpolation=cv2.INTER_AREA
    )
    return Crop(
        pixels, (left, top), binning, (width, height), landmarks, LOCATOR_VERSION, exposure_us
    )


def crop_from_roi(image: Grey) -> Crop:
    """Takes a whole image as the ROI, stretching it if it is not square."""
    side = min(*image.shape, 2 * _FINE_ENOUGH_PX)
    pixels = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    middle = (side - 1) / 2
    return Crop(
        pixels, (0, 0), 1, (side, side), Landmarks((middle, middle), 0.0, side), NOT_LOCATED
    )
