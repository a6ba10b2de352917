"""The paper's experiments on one set of ROIs: binary vein maps, its matcher, and who meets whom."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.recognition.arrays import ROI_PX, Grey
from trainer.datasets import Dataset
from trainer.metrics import NO_SCORE, ErrorCurve, Scores, Trials, error_curve
from trainer.parallel import on_all_cores
from trainer.qin.cutting import Locate, Palms
from trainer.qin.labellers import Segment
from trainer.qin.matcher import AS_PRINTED, Matcher, VeinMaps

# As in the paper, strangers meet only within groups; its groups hold 10 or 25 palms.
GROUP_PALMS = 25


@dataclass(frozen=True)
class Verification:
    across_visits: Trials  # Table 4: each later frame against each palm's best first-visit frame
    own_pairs: Scores  # Table 5's genuine scores: every pair of a palm's frames
    strangers_pairs: Scores  # its impostor scores: single frames, across visits

    @property
    def mixed(self) -> ErrorCurve:
        return error_curve(self.own_pairs, self.strangers_pairs)


@dataclass(frozen=True)
class RoiSet:
    rois: list[Grey | None]  # None where no palm was found, which counts as a miss
    palms: NDArray[np.str_]
    enrolled: NDArray[np.bool_]

    @classmethod
    def read(cls, dataset: Dataset, locate: Locate | None = None) -> "RoiSet":
        palms = np.array([frame.palm for frame in dataset.frames])
        enrolled = np.array([frame.visit == 1 for frame in dataset.frames])
        rois = Palms(dataset, locate).rois
        return cls([rois.get(frame.name) for frame in dataset.frames], palms, enrolled)

    @property
    def usable(self) -> list[Grey]:
        return [roi for roi in self.rois if roi is not None]

    def vein_maps(self, segment: Segment) -> VeinMaps:
        def binarise(roi: Grey | None) -> VeinMaps:
            return np.zeros((ROI_PX, ROI_PX), bool) if roi is None else segment(roi) > 0.5

        return np.array(list(on_all_cores(binarise, self.rois, "Segmenting")))

    def eer(self, segment: Segment) -> float:
        return self.verify(self.vein_maps(segment)).across_visits.curve.eer

    def verify(self, maps: VeinMaps, matcher: Matcher = AS_PRINTED) -> Verification:
        """Scores are minus the paper's distances, so that higher is closer."""
        names = np.array(list(dict.fromkeys(self.palms)))
        found = np.array([roi is not None for roi in self.rois])

        groups = np.array_split(names, -(-len(names) // GROUP_PALMS))
        by_palm = np.full((len(maps), len(names)), NO_SCORE)
        own_pairs, strangers_pairs = [], []
        for group in groups:
            members = np.flatnonzero(np.isin(self.palms, group))
            palms, enrolled = self.palms[members], self.enrolled[members]
            same = palms[:, None] == palms
            # A palm's first visit comes first, so the upper triangle has it as the enrolment.
            wanted = np.where(same, np.triu(same, 1), enrolled[:, None] & ~enrolled)
            wanted &= found[members, None] & found[members]
            scores = np.full(wanted.shape, NO_SCORE)
            scores[wanted] = -matcher.distances(maps[members], np.argwhere(wanted))
            own_pairs.append(scores[np.triu(same, 1)])
            strangers_pairs.append(scores[~same & (scores > NO_SCORE)])
            for column in np.flatnonzero(np.isin(names, group)):
                rows = enrolled & (palms == names[column])
                by_palm[members, column] = scores[rows].max(axis=0, initial=NO_SCORE)
        trials = Trials(by_palm[~self.enrolled], self.palms[~self.enrolled], names)
        return Verification(trials, np.concatenate(own_pairs), np.concatenate(strangers_pairs))
