"""From a false-accept rate to a threshold, through the tail of strangers' scores."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

DEFAULT_FALSE_ACCEPT_RATE = 1e-5  # per stranger's presentation
FRAMES_PER_PRESENTATION = 3  # the most that are matched; unusable frames do not count
TAIL_SHARE = 0.01
LEAST_STRANGERS = 300  # fewer scores show no tail to fit


@dataclass(frozen=True)
class Calibration:
    """One stranger's frame in a hundred scores over `tail_start` against a given palm, and each
    further `tail_scale` makes that e times rarer."""

    tail_start: float
    tail_scale: float

    def threshold(self, false_accept_rate: float, palms: int, frames_tried: int) -> float:
        """The least score that admits. Every palm and frame counts as a further chance."""
        per_comparison = false_accept_rate / (max(palms, 1) * frames_tried)
        return self.tail_start + self.tail_scale * math.log(TAIL_SHARE / per_comparison)

    def default_threshold(self, palms: int) -> float:
        """That of a reader with this many palms and default settings."""
        return self.threshold(DEFAULT_FALSE_ACCEPT_RATE, palms, FRAMES_PER_PRESENTATION)

    def stricter(self, other: "Calibration") -> "Calibration":
        """A calibration whose threshold is nowhere below either one's."""
        return Calibration(
            max(self.tail_start, other.tail_start), max(self.tail_scale, other.tail_scale)
        )


# At or above the fit on every real sensor; see docs/figures.md.
REFERENCE = Calibration(tail_start=0.074, tail_scale=0.0052)


def fit_calibration(stranger_scores: Iterable[float]) -> Calibration:
    """Fit the tail to scores of frames against other people's palms; at least `LEAST_STRANGERS`."""
    scores = sorted(map(float, stranger_scores), reverse=True)
    count = max(1, round(len(scores) * TAIL_SHARE))
    start = scores[min(count, len(scores) - 1)]
    return Calibration(start, sum(scores[:count]) / count - start)
