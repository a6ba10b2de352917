"""Which of the frames offered for enrolment show one and the same palm."""

from collections.abc import Sequence

from device.recognition.calibration import Calibration
from device.recognition.gallery import Gallery
from device.recognition.template import Template

# Frames that agree by chance would enrol a stray picture; an administrator chose them, so this
# need not be as rare as a false accept at the door.
CHANCE_AGREEMENT = 1e-4


def agreeing(templates: Sequence[Template], calibration: Calibration) -> list[int]:
    """Indices of the largest group of frames linked by matches; the earliest group if tied."""
    threshold = calibration.threshold(CHANCE_AGREEMENT, palms=len(templates), frames_tried=1)
    earlier = Gallery()
    groups: list[set[int]] = []
    for index, template in enumerate(templates):
        scores = earlier.scores(template)
        linked = {int(other) for other, score in scores.items() if score >= threshold}
        joined = {index}.union(*(group for group in groups if group & linked))
        groups = [group for group in groups if not group & linked] + [joined]
        earlier.add(str(index), [template])
    return sorted(max(groups, key=lambda group: (len(group), -min(group)), default=()))
