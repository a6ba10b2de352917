"""Which of the frames offered for enrolment show one and the same palm."""

from collections.abc import Sequence

import numpy as np

from device.recognition.calibration import Calibration
from device.recognition.matcher import Matcher
from device.recognition.template import Template

# Frames that agree by chance would enrol a stray picture; an administrator chose them, so this
# need not be as rare as a false accept at the door.
CHANCE_AGREEMENT = 1e-4
STEADY, COPIED = 0.15, 0.5  # PolyU's still hands measure 0.19 to 0.39, and copies about 0.6


def agreeing(templates: Sequence[Template], calibration: Calibration) -> list[int]:
    """Indices of the largest group of frames linked by matches; the earliest group if tied."""
    threshold = calibration.threshold(CHANCE_AGREEMENT, palms=len(templates), frames_tried=1)
    records = np.array([template.record for template in templates])
    groups = [{0}] if templates else []
    for index in range(1, len(templates)):
        scores = Matcher(templates[index]).scores(records[:index])
        linked = set(np.flatnonzero(scores >= threshold).tolist())
        joined = {index}.union(*(group for group in groups if group & linked))
        groups = [group for group in groups if not group & linked] + [joined]
    return sorted(max(groups, key=lambda group: (len(group), -min(group)), default=()))


def held_still(one: Template, other: Template) -> bool:
    """Whether two frames may fail to agree only because the hand cancels itself, as dirt does.

    Dirt can make two people's frames look so too, so this gives neither frame any rights.
    """
    return _steadiness(one, other) >= STEADY


def same_picture(one: Template, other: Template) -> bool:
    """Whether one is the other, saved again in whatever format."""
    return _steadiness(one, other) >= COPIED


def _steadiness(one: Template, other: Template) -> float:
    return float(Matcher(one).steadiness(other.record[None])[0])
