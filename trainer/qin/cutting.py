"""A data set's frames cut down to their palms, once, for the many passes that training makes."""

from collections.abc import Callable
from dataclasses import replace

from device.recognition.arrays import Grey
from device.recognition.crop import Crop, crop_from_roi, cut_crop
from device.recognition.landmarks import Landmarks
from device.recognition.unusable import Unusable
from trainer.datasets import Dataset, Frame
from trainer.parallel import on_all_cores

Locate = Callable[[Grey], Landmarks | Unusable]


def crop_of(frame: Frame, locate: Locate | None) -> Crop | Unusable:
    """With no locator, the picture is a ROI already."""
    picture = frame.read()
    if isinstance(picture, Crop):
        return picture
    if locate is None:
        return crop_from_roi(picture)
    landmarks = locate(picture)
    return landmarks if isinstance(landmarks, Unusable) else cut_crop(picture, landmarks)


def cut_palms(dataset: Dataset, locate: Locate | None) -> tuple[Dataset, dict[str, Unusable]]:
    """The frames that show a palm, now held as crops, and why each of the others does not."""

    def cut(frame: Frame) -> Frame | Unusable:
        crop = crop_of(frame, locate)
        return crop if isinstance(crop, Unusable) else replace(frame, source=crop.to_bytes())

    results = list(
        zip(dataset.frames, on_all_cores(cut, dataset.frames, "Finding palms"), strict=True)
    )
    usable = tuple(result for _, result in results if isinstance(result, Frame))
    reasons = {frame.name: result for frame, result in results if isinstance(result, Unusable)}
    return replace(dataset, frames=usable), reasons


def read_rois(dataset: Dataset, locate: Locate | None = None) -> list[Grey | None]:
    """Each frame's ROI, or None where no palm is found."""

    def read(frame: Frame) -> Grey | None:
        crop = crop_of(frame, locate)
        return None if isinstance(crop, Unusable) else crop.roi()

    return list(on_all_cores(read, dataset.frames, "Cutting ROIs"))
