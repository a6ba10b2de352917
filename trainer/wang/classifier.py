"""The trained classifier and its file.

It names one of its training hands for any input, and holds those people's biometrics. So it
stays on the workstation and never admits anyone.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from device.errors import PalmlatchError
from device.files import replacing
from device.recognition.arrays import ROI_PX, Grey
from trainer.wang.features import Dictionary, learn_dictionary
from trainer.wang.settings import VIEWS, Settings, View
from trainer.wang.svm import Svm, fit_svm

FORMAT = 1


class Naming(NamedTuple):
    palm: str
    margin: float  # about 1 for a training frame; under 0, no SVM claims the image


@dataclass(frozen=True)
class Classifier:
    view: View  # how its ROIs are cut
    dictionary: Dictionary
    svm: Svm

    def name(self, rois: Sequence[Grey]) -> list[Naming]:
        if not rois:
            return []
        margins = self.svm.margins(self.dictionary.describe_all(rois))
        return [Naming(str(self.svm.palms[row.argmax()]), float(row.max())) for row in margins]


def train_classifier(
    rois: Sequence[Grey], palms: Sequence[str], view: View, settings: Settings
) -> Classifier:
    dictionary = learn_dictionary(rois, settings)
    return Classifier(view, dictionary, fit_svm(dictionary.describe_all(rois), palms))


def save_classifier(classifier: Classifier, card: dict[str, Any], path: Path) -> None:
    """One .npz file of plain arrays, readable by its owner alone, with the card inside as JSON."""
    dictionary, svm = classifier.dictionary, classifier.svm
    needed = {"format": FORMAT, "view": classifier.view, "image_px": dictionary.image_px}
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        np.savez(
            file,
            card=json.dumps(card | needed),
            filters=dictionary.filters,
            bias=dictionary.bias,
            palms=svm.palms,
            weights=svm.weights,
            offsets=svm.offsets,
        )


def load_classifier(path: Path) -> Classifier:
    with path.open("rb") as file:
        try:
            arrays = np.load(file, allow_pickle=False)
            if sum(member.file_size for member in arrays.zip.filelist) > path.stat().st_size:
                raise ValueError("compressed, so of any size once unpacked")
            card = json.loads(arrays["card"].item())
            dictionary = Dictionary(arrays["filters"], arrays["bias"], card["image_px"])
            svm = Svm(arrays["palms"], arrays["weights"], arrays["offsets"])
            if card["format"] != FORMAT or card["view"] not in VIEWS or card["image_px"] > ROI_PX:
                raise ValueError("another format")
            # Describing a blank proves that the arrays fit each other.
            margins = svm.margins(dictionary.describe(np.zeros((ROI_PX, ROI_PX), np.uint8)))
            if margins.shape != svm.palms.shape or not np.isfinite(margins).all():
                raise ValueError("mismatched arrays")
        except Exception as error:  # zipfile and numpy raise many kinds on damaged input
            raise PalmlatchError(
                f"{path}: damaged, or not a classifier that `kmeans --out` wrote"
            ) from error
    return Classifier(card["view"], dictionary, svm)
