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


class Palms:
    """The ROI of every frame that shows a palm, and why each of the others does not."""

    def __init__(self, dataset: Dataset, locate: Locate | None = None) -> None:
        def cut(frame: Frame) -> Grey | Unusable:
            crop = crop_of(frame, locate)
            return crop if isinstance(crop, Unusable) else crop.roi()

        self._locate = locate
        self.rois: dict[str, Grey] = {}  # by the frame's name
        self.unusable: dict[str, Unusable] = {}
        results = on_all_cores(cut, dataset.frames, "Finding palms")
        for frame, result in zip(dataset.frames, results, strict=True):
            if isinstance(result, Unusable):
                self.unusable[frame.name] = result
            else:
                self.rois[frame.name] = result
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
