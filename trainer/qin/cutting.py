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


def cut_rois(
    dataset: Dataset, cut: Callable[[Frame], Grey | Unusable]
) -> tuple[dict[str, Grey], dict[str, Unusable]]:
    """By the frame's name: its ROI, or why it has none."""
    names = [frame.name for frame in dataset.frames]
    results = dict(zip(names, on_all_cores(cut, dataset.frames, "Cutting ROIs"), strict=True))
    unusable = {name: why for name, why in results.items() if isinstance(why, Unusable)}
    return {name: roi for name, roi in results.items() if not isinstance(roi, Unusable)}, unusable


class Palms:
    """A data set, with the palm found in every frame that shows one."""

    def __init__(self, dataset: Dataset, locate: Locate | None = None) -> None:
        def cut(frame: Frame) -> Grey | Unusable:
            crop = crop_of(frame, locate)
            return crop if isinstance(crop, Unusable) else crop.roi()

        self._locate = locate
        self.rois, self.unusable = cut_rois(dataset, cut)
        self.usable = replace(
            dataset, frames=tuple(f for f in dataset.frames if f.name in self.rois)
        )

    def rois_of(self, part: Dataset) -> list[Grey]:
        return [self.rois[frame.name] for frame in part.frames]

    def crops_of(self, part: Dataset) -> Dataset:
        """The frames as a reader stores them: ten times a ROI's size, so only for small parts."""

        def stored(frame: Frame) -> Frame:
            crop = crop_of(frame, self._locate)
            assert isinstance(crop, Crop)
            return replace(frame, source=crop.to_bytes())

        return replace(part, frames=tuple(on_all_cores(stored, part.frames, "Cutting crops")))
