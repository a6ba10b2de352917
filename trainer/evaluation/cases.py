"""The worst cases of an evaluation, as pictures with captions."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from device.recognition.arrays import Grey
from device.recognition.crop import Crop
from trainer.evaluation.evaluation import Evaluation
from trainer.evaluation.scoring import Reading, Scored
from trainer.metrics import NO_SCORE, best_scores

MOST_PAIRS = 6
MOST_FRAMES = 12
THUMBNAIL_PX = 240


@dataclass(frozen=True)
class Case:
    caption: str
    pictures: list[tuple[str, Grey]]  # each with its frame's name
    wrong: bool = False  # the door would have decided wrongly


def worst_cases(evaluation: Evaluation) -> dict[str, list[Case]]:
    """By heading; some may be empty."""
    scored, threshold = evaluation.scored, evaluation.measures.threshold
    return {
        "Seem filed under the wrong palm": _misfiled(evaluation),
        "Owners' lowest scores": _closest_calls(scored, threshold, own_palm=True),
        "Strangers' highest scores": _closest_calls(scored, threshold, own_palm=False),
        "Unusable frames": _unusable(evaluation),
    }


def _closest_calls(scored: Scored, threshold: float, own_palm: bool) -> list[Case]:
    """One for each probe's palm, so that a single bad palm does not fill the page."""
    own, other = best_scores(scored.by_palm)
    scores = own if own_palm else other
    cases: dict[str, Case] = {}
    for row in np.argsort(scores if own_palm else -scores):
        probe = scored.probes[row]
        if scores[row] == NO_SCORE or probe.palm in cases:
            continue
        frame_scores = scored.by_frame.scores[row]
        eligible = scored.by_frame.same_palm[row] == own_palm
        best = scored.enrolment[int(np.where(eligible, frame_scores, NO_SCORE).argmax())]
        accepted = bool(scores[row] >= threshold)
        caption = f"Score {scores[row]:.3f}: {'accepted' if accepted else 'refused'}"
        cases[probe.palm] = Case(caption, _rois([probe, best]), wrong=accepted != own_palm)
        if len(cases) == MOST_PAIRS:
            break
    return list(cases.values())


def _misfiled(evaluation: Evaluation) -> list[Case]:
    scored = evaluation.scored
    cases = []
    for doubt in evaluation.doubts[:MOST_FRAMES]:
        frame = doubt.frame
        judges = scored.enrolment if any(frame is p for p in scored.probes) else scored.probes
        examples = {each.palm: each for each in judges if each.roi is not None}
        caption = f"Filed under {frame.palm}, but resembles {doubt.resembles}"
        cases.append(Case(caption, _rois([frame, examples[frame.palm], examples[doubt.resembles]])))
    return cases


def _unusable(evaluation: Evaluation) -> list[Case]:
    frames = {frame.name: frame for frame in evaluation.dataset.frames}
    cases = []
    for reading in evaluation.scored.unusable[:MOST_FRAMES]:
        picture = frames[reading.name].read()
        pixels = picture.pixels if isinstance(picture, Crop) else picture
        size = [max(1, side * THUMBNAIL_PX // max(pixels.shape)) for side in pixels.shape[::-1]]
        small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
        cases.append(Case(str(reading.unusable), [(reading.name, small)]))
    return cases


def _rois(readings: Sequence[Reading]) -> list[tuple[str, Grey]]:
    """With the contrast raised, since veins are faint to the eye."""
    stretch = cv2.createCLAHE(clipLimit=4, tileGridSize=(3, 3))
    return [(each.name, stretch.apply(each.roi)) for each in readings]
