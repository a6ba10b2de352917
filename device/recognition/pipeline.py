"""Frame to template: the whole path on one screen."""

from collections.abc import Callable
from dataclasses import dataclass

from device.recognition.arrays import Floats, Grey
from device.recognition.crop import Crop, crop_from_roi, cut_crop
from device.recognition.filters import median
from device.recognition.locator import LOCATOR_VERSION, locate_palm
from device.recognition.model import Model
from device.recognition.quality import flaw
from device.recognition.stripes import without_stripes
from device.recognition.template import TEMPLATE_VERSION, Template, describe
from device.recognition.unusable import Unusable
from device.recognition.veins import VeinNetwork


@dataclass(frozen=True)
class Sample:
    """One usable frame, with what each stage made of it."""

    crop: Crop
    roi: Grey
    veins: Floats
    template: Template

    @property
    def side(self) -> str | None:
        return self.crop.landmarks.side


def recogniser_id(model_id: str) -> str:
    """Templates made under different ids must never be compared."""
    return f"{model_id}-{LOCATOR_VERSION}-{TEMPLATE_VERSION}"


def find_crop(
    frame: Grey, cropped: bool = False, exposure_us: int | None = None
) -> Crop | Unusable:
    """The palm, even if it is too poor to be matched. `cropped` says that the frame is a ROI."""
    if cropped:
        return crop_from_roi(frame)
    palm = locate_palm(frame)
    return palm if isinstance(palm, Unusable) else cut_crop(frame, palm, exposure_us)


class Recogniser:
    def __init__(self, segment: Callable[[Grey], Floats], name: str) -> None:
        self._segment = segment
        self.id = recogniser_id(name)

    @classmethod
    def for_model(cls, model: Model) -> "Recogniser":
        return cls(VeinNetwork(model.weights), model.id)

    def read(
        self, frame: Grey, cropped: bool = False, exposure_us: int | None = None
    ) -> Sample | Unusable:
        if isinstance(crop := find_crop(frame, cropped, exposure_us), Unusable):
            return crop
        roi = crop.roi()
        return flaw(roi) or self._sample(crop, roi)

    def reread(self, crop: Crop) -> Template:
        """The template of a stored crop. It passed the checks when enrolled, so none is refused."""
        crop = crop.relocated()
        return self._sample(crop, crop.roi()).template

    def _sample(self, crop: Crop, roi: Grey) -> Sample:
        veins = self._segment(without_stripes(roi))
        # The streaks that fill a ROI past the frame's edge would look alike in any two hands.
        if (unseen := crop.unseen()).any() and not unseen.all():
            veins[unseen] = median(veins[~unseen])
        return Sample(crop, roi, veins, describe(veins, roi, crop.roi_to_frame()))
