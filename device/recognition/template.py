"""Vein map to template.

A template is *white*: every frequency and every part of the palm has about the same weight. So no
stripe, edge or glint can carry a score alone, and strangers score alike on every sensor, sharp or
blurred. Sizes and bands were chosen on the CASIA, scanner and PolyU validation sets.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from device.recognition.arrays import ROI_PX, Floats, Grey, Records, Spectrum
from device.recognition.filters import (
    cycles,
    filtered,
    image_of,
    median,
    middle,
    smoother,
    spectrum_of,
    taper,
)
from device.recognition.landmarks import Affine

TEMPLATE_VERSION = 7


@dataclass(frozen=True)
class Band:
    cells: int
    low_cycles: float  # per ROI
    high_cycles: float
    contrast_sigma_px: float


GUIDE = Band(36, 5, 13, 5.0)  # broad veins, which align two palms
DETAIL = Band(56, 5.5, 30, 2.5)  # their exact course, which tells two palms apart
KEY_CELLS, KEY_SIGMA_PX = 16, 2.6  # the guide, coarser, for searching many palms at once
SHADING_CELLS, SHADING_SIGMA_PX = 16, 4.0

SUREST = 1 / 256  # the network's step
RIM_PX = 4.0
WHITENING_SIGMA_BINS = 0.8
SPECTRUM_FLOOR = 0.2  # of the median power, which stripes do not raise
CONTRAST_FLOOR = 0.2  # of the mean energy: blank parts stay blank
PALM_CONCENTRATION = 1.1  # against a flat spectrum; real palms measure about 1.12, blinds 1.2
LEVELS = 32  # int8 steps to one standard deviation

RECORD = np.dtype(
    [
        ("key", "i1", (KEY_CELLS**2,)),
        ("guide", "i1", (GUIDE.cells, GUIDE.cells)),
        ("detail", "i1", (DETAIL.cells, DETAIL.cells)),
        ("to_sensor", "<f4", (2, 3)),  # from palm units to the frame's pixels
        ("shading", "<f2", (SHADING_CELLS, SHADING_CELLS)),  # log brightness, less its mean
    ]
)
_UNITS_TO_PIXELS = np.array([[1, 0, 0.99], [0, 1, 0.99], [0, 0, 2 / ROI_PX]]) * ROI_PX / 2


@dataclass(frozen=True, eq=False)
class Template:
    record: Records  # one RECORD, of no dimensions

    def to_bytes(self) -> bytes:
        return self.record.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "Template":
        return cls(np.frombuffer(data, RECORD).reshape(()))


def describe(veins: Floats, roi: Grey, roi_to_frame: Affine) -> Template:
    """`veins` holds probabilities, one for each pixel of `roi`."""
    # Log-odds undo the output's saturation, whose overtones would make broad veins count twice.
    odds = np.log((veins + SUREST) / (1 + SUREST - veins))
    white = _whitened(spectrum_of((odds - odds.mean()) * taper(RIM_PX)))
    guide, detail = _field(white, GUIDE), _field(white, DETAIL)
    key = filtered(guide, smoother(KEY_SIGMA_PX, GUIDE.cells, KEY_CELLS))
    shading = filtered(
        np.log1p(roi, dtype=np.float32), smoother(SHADING_SIGMA_PX, ROI_PX, SHADING_CELLS)
    )
    record = np.zeros((), RECORD)
    record["key"] = _levels(key.ravel() / (key.std() + 1e-6))
    record["guide"] = _levels(guide)
    record["detail"] = _levels(detail * _variety(detail))
    record["to_sensor"] = roi_to_frame @ _UNITS_TO_PIXELS
    record["shading"] = shading - shading.mean()
    return Template(record)


def _whitened(spectrum: Spectrum) -> Spectrum:
    spectrum = middle(spectrum, DETAIL.cells)
    power = _smooth_power(spectrum)
    return spectrum / np.sqrt(power + SPECTRUM_FLOOR * median(power) + 1e-12)


def _smooth_power(spectrum: Spectrum) -> Floats:
    return cv2.GaussianBlur(spectrum.real**2 + spectrum.imag**2, (0, 0), WHITENING_SIGMA_BINS)


def _field(white: Spectrum, band: Band) -> Floats:
    """One band of the spectrum as a picture, with its contrast evened out."""
    field = image_of(middle(white, band.cells) * _passband(band))
    energy = filtered(field * field, smoother(band.contrast_sigma_px, band.cells))
    return field / np.sqrt(energy + CONTRAST_FLOOR * energy.mean() + 1e-12)


@cache
def _passband(band: Band) -> Spectrum:
    radius = cycles(band.cells)
    gain = -np.expm1(-((radius / band.low_cycles) ** 2)) * np.exp(
        -((radius / band.high_cycles) ** 4)
    )
    # The turn of phase moves each sample to the centre of its cell.
    turn = np.exp(
        1j * np.pi * (np.arange(band.cells) - band.cells // 2) * (1 / band.cells - 1 / ROI_PX)
    )
    return (gain * np.outer(turn, turn)).astype(np.complex64)


def _concentration(power: Floats) -> float:
    return float(np.square(power / (power.sum() + 1e-12)).sum())


def _variety(detail: Floats) -> float:
    """1 for a palm; less where whitening left the power in few frequencies.

    Two such fields correlate by chance with a spread of at most the fourth root of the product of
    their concentrations, and this factor takes that spread back to a palm's.
    """
    flat = _concentration(np.abs(_passband(DETAIL)) ** 2)
    found = _concentration(_smooth_power(spectrum_of(detail)))
    return min(1.0, (PALM_CONCENTRATION * flat / (found + 1e-12)) ** 0.25)


def _levels(field: Floats) -> Floats:
    return np.clip(np.rint(field * LEVELS), -127, 127)
