"""The driver over the real picamera2. Only libcamera, the DMA heap and encoders are stand-ins."""

import importlib
import importlib.util
import json
import os
import sys
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from device.errors import PalmlatchError
from device.hardware import camera as driver
from device.hardware.camera import PiCamera, same_exposure
from device.settings import SENSORS, CameraSettings, Settings
from device.simulation.rig import CameraState, Rig, Scene
from tests.device.hardware import fake_libcamera as libcamera

UNUSED = "prctl piexif simplejpeg pidng pidng.camdefs pidng.core av pykms kms"

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


class MemoryHeap:
    def alloc(self, name, size):
        file = os.memfd_create(name)
        os.ftruncate(file, size)
        return SimpleNamespace(get=lambda: file, isValid=lambda: True)

    def close(self):
        pass


@pytest.fixture(scope="module")
def picamera2():
    if not importlib.util.find_spec("picamera2"):
        pytest.skip("pip install --no-deps picamera2 videodev2")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "libcamera", libcamera)
        for name in UNUSED.split():
            patch.setitem(sys.modules, name, MagicMock(__spec__=None))
        package = importlib.import_module("picamera2")
        patch.setattr("picamera2.allocators.dmaallocator.DmaHeap", MemoryHeap)
        patch.setattr("picamera2.allocators.dmaallocator.fcntl", MagicMock(ioctl=lambda *_: 0))
        yield package
    for name in [name for name in sys.modules if name.startswith("picamera2")]:
        del sys.modules[name]


@pytest.fixture
def attach(picamera2, monkeypatch, tmp_path):
    monkeypatch.setattr(driver, "TIMEOUT_S", 60)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LIBCAMERA_RPI_TUNING_FILE", "")
    tunings = tmp_path / "libcamera/src/ipa/rpi/vc4/data"
    tunings.mkdir(parents=True)
    for sensor in SENSORS.values():
        contrast = {"rpi.contrast": {"ce_enable": 1, "gamma_curve": [0, 0, 65535, 65535]}}
        (tunings / sensor.tuning).write_text(json.dumps({"version": 2, "algorithms": [contrast]}))

    def attach(*sensors):
        cameras = [libcamera.Camera(*sensor) for sensor in sensors]
        libcamera.CameraManager.current = libcamera.CameraManager(*cameras)
        picamera2.Picamera2._cm._cms = None
        return cameras and cameras[0]

    return attach


@pytest.fixture
def pi(attach):
    sensor = attach(libcamera.IMX708)
    with closing(PiCamera(CameraSettings())) as camera:
        yield SimpleNamespace(
            camera=camera,
            sensor=sensor,
            light=sensor.light,
            unplug=lambda: setattr(sensor, "plugged_in", False),
        )


@pytest.fixture
def simulated(tmp_path):
    rig = Rig(tmp_path)
    rig.scene = Scene(1, on_screen=True)
    return SimpleNamespace(
        camera=rig.camera(Settings()),
        light=lambda on: rig.drive(Settings().pins.infrared, on),
        unplug=lambda: setattr(rig.wires, "camera", CameraState.UNPLUGGED),
    )


@pytest.fixture(params=["pi", "simulated"])
def either(request):
    return request.getfixturevalue(request.param)


def test_each_frame_is_exposed_wholly_after_the_switch(either):
    """https://github.com/raspberrypi/picamera2/issues/849"""
    greys = []
    for on in [False, True] * 6:
        either.light(on)
        greys.append(either.camera.capture().pixels.mean())
    assert greys == greys[:2] * 6 and greys[0] < greys[1]


def test_the_fake_does_give_stale_frames_to_a_plain_capture(pi):
    stale = 0
    for on in [True, False] * 10:
        pi.light(on)
        stale += pi.camera._camera.capture_array()[0, 0] != libcamera.LIT_GREY * on
    assert stale


def test_a_new_exposure_holds_from_the_next_frame(either):
    """https://github.com/raspberrypi/picamera2/issues/1278"""
    for exposure_us in (1000, 8000):
        either.camera.set_exposure(exposure_us)
        assert same_exposure(either.camera.capture().exposure_us, exposure_us)


def test_a_loose_cable_is_a_fault_and_the_camera_still_closes(either, monkeypatch):
    """https://github.com/raspberrypi/picamera2/issues/1264"""
    monkeypatch.setattr(driver, "TIMEOUT_S", 0.1)
    either.unplug()
    with pytest.raises(PalmlatchError, match="camera"):
        for _ in range(3):
            either.camera.capture()
    either.camera.close()


def test_frames_lose_their_padding(pi):
    pi.light(True)
    pixels = pi.camera.capture().pixels
    assert (pixels.shape, pixels.dtype) == ((576, 768), np.uint8)
    assert (pixels == libcamera.LIT_GREY).all()


def test_the_sensor_gives_its_whole_view(pi):
    """https://github.com/raspberrypi/picamera2/issues/558"""
    assert pi.sensor.configuration.sensor_config.output_size.to_tuple() == (2304, 1296)


def test_nothing_adapts_to_the_scene_and_squares_are_linear(pi):
    wanted = {"ExposureTime": 4000, "AnalogueGain": 2, "NoiseReductionMode": 0, "AfMode": 0}
    assert pi.sensor.started_with.items() >= (wanted | {"LensPosition": 100 / 12}).items()
    contrast = libcamera.CameraManager.current.tuning["algorithms"][0]["rpi.contrast"]
    light, grey = np.reshape(contrast["gamma_curve"], (-1, 2)).T / 65535
    assert contrast["ce_enable"] == 0 and grey**2 == pytest.approx(light, abs=1e-4)


def test_a_mono_sensor_is_given_no_colour_or_focus_controls(attach):
    attach(libcamera.OV9281)
    with closing(PiCamera(CameraSettings(sensor="ov9281"))) as camera:
        assert camera.capture().pixels.shape == (576, 768)


def test_the_wrong_sensor_is_named_and_released(attach):
    sensor = attach(libcamera.OV9281)
    with pytest.raises(PalmlatchError, match=r"is an ov9281, but \[camera\] sensor is imx708_wide"):
        PiCamera(CameraSettings())
    assert not sensor.acquired


def test_no_camera_is_a_fault_with_a_remedy(attach):
    attach()
    with pytest.raises(PalmlatchError, match="check its cable"):
        PiCamera(CameraSettings())


def test_a_numpy_that_breaks_picamera2_is_named(monkeypatch, tmp_path):
    """https://github.com/raspberrypi/picamera2/issues/1211"""
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "picamera2", raising=False)
    with pytest.raises(PalmlatchError, match="does not fit this numpy"):
        PiCamera(CameraSettings())
