"""The sheet that `identify --explain` draws: a strip for each image, from frame to verdict."""

import unicodedata
from pathlib import Path

import cv2
import numpy as np

from device.diagnosis import drawing
from device.diagnosis.drawing import AMBER, NIGHT, TEAL, WHITE, Colour, Picture
from device.errors import PalmlatchError
from device.files import replacing
from device.identification import Decision, Identifier
from device.recognition.arrays import Grey
from device.recognition.crop import Crop
from device.recognition.gallery import Match
from device.recognition.pipeline import Sample, find_crop
from device.recognition.veins import VeinNetwork

MOST_STRIPS = 40

_TILE, _GAP = 216, 16
_WIDTH, _HEIGHT = 5 * _TILE + 6 * _GAP, 396
_TILES_TOP, _BAR_TOP = 72, 352
_PAPER: Colour = (44, 33, 24)
_DIM: Colour = (178, 163, 148)
_TRACK: Colour = (78, 62, 48)
_RED: Colour = (113, 113, 248)
_FONT = cv2.FONT_HERSHEY_DUPLEX


class Sheet:
    def __init__(self, path: Path, images: int) -> None:
        if path.suffix.lower() != ".png":
            raise PalmlatchError(f"--explain writes a PNG file, and {path} does not end in .png")
        if images > MOST_STRIPS:
            raise PalmlatchError(f"--explain draws at most {MOST_STRIPS} images at a time")
        # `identify --explain *.png` would otherwise draw over the first hand.
        if path.exists() and path.stat().st_size and not _is_sheet(path):
            raise PalmlatchError(f"{path} is not an earlier explanation; give --explain a new name")
        self._path = path
        self._strips: list[Picture] = []

    def add(
        self, image: str, frame: Grey, cropped: bool, decision: Decision, identifier: Identifier
    ) -> None:
        strip = np.full((_HEIGHT, _WIDTH, 3), _PAPER, np.uint8)
        colour = TEAL if decision.admitted else _RED if decision.sample else AMBER
        _write(strip, _verdict(decision), _GAP, 32, colour, 0.72)
        _write(strip, image[-100:], _GAP, 56, _DIM)
        for index, (caption, tile) in enumerate(_stages(frame, cropped, decision, identifier)):
            left = _GAP + index * (_TILE + _GAP)
            _place(strip, tile, left)
            _write(strip, f"{index + 1}  {caption}"[:27], left, _TILES_TOP + _TILE + 20, WHITE)
        if decision.score is not None and decision.threshold is not None:
            _draw_score(strip, decision.score, decision.threshold, colour)
        self._strips.append(strip)

    def save(self) -> None:
        """Private, since it shows palms. Nothing is written if no image could be read."""
        if self._strips:
            with replacing(self._path) as file:
                sheet = np.vstack(self._strips)
                file.write(cv2.imencode(".png", sheet, [cv2.IMWRITE_PNG_COMPRESSION, 4])[1])


def _is_sheet(path: Path) -> bool:
    picture = cv2.imread(str(path))
    return picture is not None and picture.shape[1] == _WIDTH and tuple(picture[0, 0]) == _PAPER


def _verdict(decision: Decision) -> str:
    if decision.person:
        name = decision.person.name
        return f"Admitted: {name}" if decision.admitted else f"Refused: {name}, {decision.reason}"
    return f"{'Refused' if decision.sample else 'Unusable'}: {decision.reason}"


def _stages(
    frame: Grey, cropped: bool, decision: Decision, identifier: Identifier
) -> list[tuple[str, Picture | None]]:
    sample, match = decision.sample, decision.match
    # Found anew, since the decision holds no ROI that was located and then refused.
    crop = find_crop(frame, cropped)
    palm = crop.landmarks if isinstance(crop, Crop) and not cropped else None
    return [
        ("Frame", drawing.marked_frame(frame, palm, _TILE)),
        ("Key points", drawing.key_points(frame, palm, _TILE) if palm else None),
        ("ROI", drawing.roi_picture(crop.roi(), _TILE) if isinstance(crop, Crop) else None),
        ("Veins", drawing.vein_picture(sample.veins, _TILE) if sample else None),
        _closest(sample, match, identifier) if sample and match else ("Best match", None),
    ]


def _closest(sample: Sample, match: Match, identifier: Identifier) -> tuple[str, Picture | None]:
    store = identifier.store
    with store.vault.reading():
        palm = store.palms.get(match.palm_id)
        person = store.people.get(palm.person_id) if palm else None
        frames = store.palms.frames(palm) if palm else []
    if not person or match.frame >= len(frames):  # removed meanwhile
        return "Best match", None
    roi = Crop.from_bytes(frames[match.frame].crop).relocated().roi()
    enrolled = VeinNetwork(identifier.model.weights)(roi)
    return f"Closest: {person.name}", drawing.overlay(
        sample.veins, enrolled, match.alignment, _TILE
    )


def _place(strip: Picture, tile: Picture | None, left: int) -> None:
    strip[_TILES_TOP : _TILES_TOP + _TILE, left : left + _TILE] = NIGHT
    if tile is None:
        _write(strip, "none", left + _TILE // 2 - 18, _TILES_TOP + _TILE // 2 + 5, _DIM)
        return
    height, width, _ = tile.shape
    top, left = _TILES_TOP + (_TILE - height) // 2, left + (_TILE - width) // 2
    strip[top : top + height, left : left + width] = tile


def _draw_score(strip: Picture, score: float, threshold: float, colour: Colour) -> None:
    full_scale = max(4 * threshold, 1.15 * score)
    left, right = _GAP + 5, _WIDTH - _GAP - 5
    score_x, threshold_x = (
        round(left + (right - left) * max(value, 0) / full_scale) for value in (score, threshold)
    )
    cv2.line(strip, (left, _BAR_TOP), (right, _BAR_TOP), _TRACK, 10, cv2.LINE_AA)
    cv2.line(strip, (left, _BAR_TOP), (score_x, _BAR_TOP), colour, 10, cv2.LINE_AA)
    cv2.line(strip, (threshold_x, _BAR_TOP - 10), (threshold_x, _BAR_TOP + 12), WHITE, 2)
    _write(strip, f"score {score:.3f}", max(_GAP, score_x - 45), _BAR_TOP - 16, colour)
    _write(strip, f"threshold {threshold:.3f}", max(_GAP, threshold_x - 60), _BAR_TOP + 30, WHITE)


def _write(strip: Picture, text: str, x: int, y: int, colour: Colour, size: float = 0.46) -> None:
    """OpenCV's font has only ASCII: accents are dropped, and other letters become `?`."""
    bare = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    ascii_text = "".join(bare).encode("ascii", "replace").decode()
    cv2.putText(strip, ascii_text, (x, y), _FONT, size, colour, 1, cv2.LINE_AA)
