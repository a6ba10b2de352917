"""Frames to templates, and every probe against every enrolled palm, as the reader scores them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from device.recognition.arrays import Floats, Grey
from device.recognition.crop import Crop
from device.recognition.gallery import Gallery
from device.recognition.pipeline import Recogniser, Sample
from device.recognition.template import Template
from device.recognition.unusable import Unusable
from device.storage.palms import MAX_FRAMES
from trainer.datasets import Dataset, Frame
from trainer.metrics import NO_SCORE, Trials
from trainer.parallel import on_all_cores


@dataclass(frozen=True)
class Reading:
    """What evaluation keeps of a frame: a tenth of a `Sample`, so that large sets fit in memory."""

    palm: str
    name: str
    template: Template | None = None
    roi: Grey | None = None
    unusable: Unusable | None = None

    @classmethod
    def of(cls, palm: str, name: str, result: Sample | Unusable) -> "Reading":
        if isinstance(result, Unusable):
            return cls(palm, name, unusable=result)
        return cls(palm, name, result.template, result.roi)


@dataclass(frozen=True)
class Scored:
    enrolment: Sequence[Reading]  # the columns of `by_frame`
    probes: Sequence[Reading]  # the rows of both
    by_palm: Trials  # a palm's score is the best over its frames
    by_frame: Trials

    @property
    def unusable(self) -> list[Reading]:
        return [frame for frame in (*self.enrolment, *self.probes) if frame.unusable]


def read_frames(frames: Sequence[Frame], recogniser: Recogniser, cropped: bool) -> list[Reading]:
    def read(frame: Frame) -> Reading:
        picture = frame.read()
        if isinstance(picture, Crop):
            return Reading(frame.palm, frame.name, recogniser.reread(picture), picture.roi())
        return Reading.of(frame.palm, frame.name, recogniser.read(picture, cropped=cropped))

    return list(on_all_cores(read, frames, "Reading palms"))


def score(enrolment: Sequence[Reading], probes: Sequence[Reading]) -> Scored:
    """Score exhaustively. The two may come from different sets, read by one recogniser.

    As on a reader, a palm holds a bounded number of frames: its first usable ones.
    """
    kept: list[Reading] = []
    columns: dict[str, list[int]] = {reading.palm: [] for reading in enrolment}
    templates: dict[str, list[Template]] = {palm: [] for palm in columns}
    for reading in enrolment:
        if len(templates[reading.palm]) < MAX_FRAMES:
            if reading.template is not None:
                columns[reading.palm].append(len(kept))
                templates[reading.palm].append(reading.template)
            kept.append(reading)
    enrolled = [palm for palm in columns if columns[palm]]
    gallery = Gallery()
    for palm in enrolled:
        gallery.add(palm, templates[palm])
    filled = np.array([column for palm in enrolled for column in columns[palm]], np.intp)

    def score_row(probe: Reading) -> Floats:
        row = np.full(len(kept), NO_SCORE, np.float32)
        if probe.template is not None and enrolled:
            scores = gallery.frame_scores(probe.template)
            row[filled] = np.concatenate([scores[palm] for palm in enrolled])
        return row

    by_frame = np.empty((len(probes), len(kept)), np.float32)
    for index, row in enumerate(on_all_cores(score_row, probes, "Matching")):
        by_frame[index] = row
    by_palm = np.column_stack(
        [by_frame[:, frames].max(axis=1, initial=NO_SCORE) for frames in columns.values()]
    )
    probe_palms = np.array([probe.palm for probe in probes])
    return Scored(
        kept,
        probes,
        Trials(by_palm, probe_palms, np.array(list(columns))),
        Trials(by_frame, probe_palms, np.array([reading.palm for reading in kept])),
    )


def score_dataset(dataset: Dataset, recogniser: Recogniser, cropped: bool) -> Scored:
    """The usual protocol: enrol the first visit, and probe with each frame of the later ones."""
    return score(
        read_frames(dataset.enrolment, recogniser, cropped),
        read_frames(dataset.probes, recogniser, cropped),
    )
