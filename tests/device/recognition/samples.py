from functools import cache

from device.model_files import load_model
from device.recognition.gallery import Gallery
from device.recognition.pipeline import Recogniser
from device.simulation.hands import render_hand, synthetic_roi

MODEL = load_model()
RECOGNISER = Recogniser.for_model(MODEL)
# With one palm enrolled the threshold is at its lowest.
THRESHOLD = MODEL.calibration.default_threshold(1)

frame = cache(render_hand)


@cache
def template(identity, shot):
    return RECOGNISER.read(synthetic_roi(identity, shot), cropped=True).template


def score(enrolled, probe):
    gallery = Gallery()
    gallery.add("palm", [enrolled])
    return gallery.scores(probe)["palm"]
