"""Finds the palm's two edges, which give its size.

The span grows by a tenth as the fingers spread. The palm's width, taken below the finger roots and
above the thumb, repeats twice as well between visits.
"""

from typing import NamedTuple

import cv2
import numpy as np

from device.recognition.arrays import Floats
from device.recognition.locator.pyramid import Pyramid
from device.recognition.locator.refine import peak_centre

USUAL_EDGE = 0.92  # spans from the middle; the mean on CASIA and both scanners

_DEPTH = 0.5  # spans below the valleys
_SPAN_PX = 48
_ROWS = 18
_HALF_PX = 68
_FAINTEST = 0.33  # an edge against a dark background gives 0.5 or more

# Every straight line that an edge may follow, as indices into half of the band.
_SLOPES = np.linspace(-0.5, 0.5, 9)
_OUTS = np.arange(30, 62)
_LINES = (
    np.arange(_ROWS)[:, None, None] * (_HALF_PX - 1)
    + np.outer(np.arange(_ROWS) - (_ROWS - 1) / 2, _SLOPES).round().astype(int)[..., None]
    + (_OUTS - 1)
)
_LIKELY = np.exp(-(((_OUTS / _SPAN_PX - USUAL_EDGE) / 0.3) ** 2) / 2)


class Edge(NamedTuple):
    out: float  # spans from the middle
    slope: float  # positive if it runs outward toward the wrist


def palm_edges(
    pyramid: Pyramid, origin: complex, span: complex, black: int
) -> tuple[Edge | None, Edge | None]:
    """The left and right edges; None for one that cannot be seen."""
    step = span / _SPAN_PX
    corner = origin + span * _DEPTH * 1j - step * complex(_HALF_PX, (_ROWS - 1) / 2)
    view = pyramid.view(corner, step, 2 * _HALF_PX + 1, _ROWS)
    band = cv2.subtract(cv2.blur(view, (3, 3)), black).astype(np.float32)
    floor = 0.15 * float(band[:, _HALF_PX].mean()) + 1
    return _edge(band[:, _HALF_PX::-1], floor), _edge(band[:, _HALF_PX:], floor)


def _edge(outward: Floats, floor: float) -> Edge | None:
    inner, outer = outward[:, :-2], outward[:, 2:]
    # The root favours an edge that holds all along over one that is strong in places.
    # A rise counts too, though for less: the background may be the brighter.
    falls = np.sqrt(np.maximum(inner - outer, 0.6 * (outer - inner)) / (inner + outer + floor))
    lines = falls.take(_LINES).sum(axis=0) / _ROWS
    slope, out = divmod(int((lines * _LIKELY).argmax()), len(_OUTS))
    if lines[slope, out] < _FAINTEST:
        return None
    centre = peak_centre(lines[slope] ** 2, out)
    return Edge(float(_OUTS[0] + centre) / _SPAN_PX, float(_SLOPES[slope]))
