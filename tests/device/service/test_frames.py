from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from device.errors import PalmlatchError
from device.hardware.camera import Exposure
from device.recognition.landmarks import Landmarks
from device.service.frames import WELL_EXPOSED, Pair, Photographer
from device.service.messages import Switched
from device.settings import Settings
from device.simulation.rig import Rig
from tests.device.service.people import ADA

PALM = Landmarks((410, 310), 0, 100)


def flat(grey):
    return np.full((576, 768), grey, np.uint8)


def scripted(frames, lasted=True):
    frames = iter(frames)
    camera = SimpleNamespace(capture=lambda: Exposure(*next(frames)))
    return Photographer(camera, lambda on: Switched(0, on or lasted))


def test_ambient_light_is_subtracted_as_light_not_as_grey():
    own, ambient = np.random.default_rng(0).integers(80, 170, (2, 576, 768))
    pair = Pair(np.hypot(own, ambient).round().astype(np.uint8), ambient.astype(np.uint8), 4000)
    assert np.abs(pair.own_light - own).max() <= 1


@pytest.mark.parametrize("greys", [(150, 150, 150), (0, 150, 150), (150, 150, 0), (150, 158, 150)])
def test_a_screen_reflects_nothing_even_as_it_turns_on_or_off(greys):
    assert scripted((flat(grey), 4000) for grey in greys).take().reflecting.size == 0


@pytest.mark.parametrize(
    ("lit", "unlit", "swamped"), [(180, 120, False), (180, 170, True), (255, 120, True)]
)
def test_light_that_cannot_be_subtracted_is_not_read(lit, unlit, swamped):
    assert Pair(flat(lit), flat(unlit), 4000).swamped(PALM) == swamped


def test_a_pair_is_dropped_if_its_exposure_changed_or_its_light_was_cut():
    assert scripted((flat(0), it) for it in (4000, 5000, 5000)).take() is None
    photographer = scripted(iter(lambda: (flat(0), 4000), None), lasted=False)
    assert photographer.take() is None
    with pytest.raises(PalmlatchError, match="too slowly"):
        for _ in range(100):
            photographer.take()


@pytest.mark.parametrize("reflectance", [0.3, 20])
def test_the_exposure_follows_the_palm(tmp_path, reflectance):
    rig = Rig(tmp_path)
    rig.scene = replace(ADA, reflectance=reflectance)
    photographer = Photographer(
        rig.camera(Settings()), lambda on: rig.drive(27, on) or Switched(0, True)
    )
    for _ in range(4):
        photographer.meter(pair := photographer.take(), PALM, hand=True)
    assert WELL_EXPOSED[0] <= pair.lit[280:340, 380:440].mean() <= WELL_EXPOSED[1]
