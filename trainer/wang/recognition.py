"""The paper's experiment: learn from some frames of each hand, and name the others."""

from collections.abc import Sequence
from dataclasses import dataclass

from device.errors import PalmlatchError
from device.recognition.arrays import Grey
from device.recognition.crop import Crop
from device.recognition.locator import locate_palm
from device.recognition.unusable import Unusable
from trainer.datasets import LAYOUT_HELP, Dataset, Frame
from trainer.metrics import Rate, rate_by_palm
from trainer.qin.cutting import crop_of, cut_rois
from trainer.wang.classifier import Classifier, train_classifier
from trainer.wang.dorsal import dorsal_roi
from trainer.wang.settings import Settings, View

# Table 1: the share named correctly, by patch side and number of features.
PUBLISHED = {
    (8, 400): 0.8719, (8, 800): 0.9276, (8, 1000): 0.9721,
    (12, 400): 0.8758, (12, 800): 0.9391, (12, 1000): 0.9763,
    (16, 400): 0.8786, (16, 800): 0.9657, (16, 1000): 0.9834,
}  # fmt: skip


def cut_roi(frame: Frame, view: View) -> Grey | Unusable:
    if view == "dorsal":
        picture = frame.read()
        return picture.roi() if isinstance(picture, Crop) else dorsal_roi(picture)
    crop = crop_of(frame, None if view == "cropped" else locate_palm)
    return crop if isinstance(crop, Unusable) else crop.roi()


@dataclass(frozen=True)
class Outcome:
    classifier: Classifier
    recognised: Rate  # of every test frame: one that shows no hand is a miss
    misnamed: dict[str, str]  # the palm named instead, by frame


class Experiment:
    """First visits train, and later ones test. Test frames do not even shape the dictionary."""

    def __init__(self, dataset: Dataset, view: View) -> None:
        self._view = view
        self._rois, self.unusable = cut_rois(dataset, lambda frame: cut_roi(frame, view))
        self.training, self.test = self._usable(dataset.enrolment), dataset.probes
        if len({frame.palm for frame in self.training}) < 2 or not self.test:
            remedy = "backs of hands need --dorsal, and ROIs --cropped"
            raise PalmlatchError(
                f"{dataset.name}: needs two hands to learn from and a further frame to name, and "
                f"{len(self._rois)} of its {len(dataset.frames)} images show a hand; "
                f"{remedy if self.unusable else LAYOUT_HELP}"
            )

    def run(self, settings: Settings) -> Outcome:
        palms = [frame.palm for frame in self.training]
        classifier = train_classifier(self._rois_of(self.training), palms, self._view, settings)
        usable = self._usable(self.test)
        named = zip(usable, classifier.name(self._rois_of(usable)), strict=True)
        misnamed = {frame.name: found.palm for frame, found in named if found.palm != frame.palm}
        right = [frame.name in self._rois and frame.name not in misnamed for frame in self.test]
        return Outcome(classifier, rate_by_palm(right, [f.palm for f in self.test]), misnamed)

    def _usable(self, frames: Sequence[Frame]) -> list[Frame]:
        return [frame for frame in frames if frame.name in self._rois]

    def _rois_of(self, frames: Sequence[Frame]) -> list[Grey]:
        return [self._rois[frame.name] for frame in frames]


def table_one(dataset: Dataset, seed: int = 0) -> dict[tuple[int, int], Rate]:
    """Our rate for each cell of `PUBLISHED`, on backs of hands."""
    experiment = Experiment(dataset, "dorsal")
    return {cell: experiment.run(Settings(*cell, seed=seed)).recognised for cell in PUBLISHED}
