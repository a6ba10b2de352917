"""Tells a left palm from a right one. With the fingers up, a right thumb is on the right."""

import numpy as np

from device.recognition.locator.edges import Edge
from device.recognition.locator.gaps import GapMap, Tip

SURE = 1.5  # no cue reaches this alone

_THUMB = np.add.outer(1j * np.linspace(0.8, 1.6, 5), np.linspace(1.1, 1.5, 3)).ravel()
_THUMBS = np.array([-_THUMB.conj(), _THUMB])


def rightness(
    gaps: GapMap,
    tips: list[Tip],
    valleys: list[complex],
    edges: tuple[Edge | None, Edge | None],
) -> float:
    """A vote of several cues: positive for a right palm, negative for a left one.

    Each cue is divided by its mean on CASIA and both scanners, and weaker ones count for less.
    """
    first, middle, last = valleys
    origin, span = (first + last) / 2, last - first
    left_skin, right_skin = np.minimum(gaps.light(origin + span * _THUMBS), 0.5).mean(axis=1)
    webs = [(tip.at - origin) / span for tip in tips if tip.doubt < 0.4]
    thumb_webs = [web.real for web in webs if 0.65 < abs(web.real) < 1.4 and 0.55 < web.imag < 1.5]
    cues = [
        (float(right_skin - left_skin) / 0.2, 1.0),
        (sum(thumb_webs), 0.7),
        (((middle - origin) / span).real / 0.03, 0.4),  # the ring finger's valleys lie wider apart
    ]
    left, right = edges
    if left and right:
        # Against the slanting line of the valleys, the little finger's edge bulges.
        cues += [((left.out - right.out) / 0.12, 1.0), ((left.slope - right.slope) / 0.25, 0.6)]
    return sum(weight * min(max(cue, -1), 1) for cue, weight in cues)
