"""A Raspberry Pi camera, through picamera2, with everything automatic turned off."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from device.errors import PalmlatchError
from device.recognition.arrays import Grey
from device.settings import SENSORS, CameraSettings

FRAME_SIZE = (768, 576)
FRAME_US = 25_000  # every listed mode reaches 40 frames a second
FIRST_EXPOSURE_US = 4000  # a guess for the reference build
TIMEOUT_S = 1.0
# A new exposure arrives after the queued buffers and the sensor's own delay.
SETTLING_FRAMES = 12
FULL_SCALE = 65535


class Exposure(NamedTuple):
    pixels: Grey  # the square root of the light, so that squaring makes it linear
    exposure_us: int


class Camera(Protocol):
    def capture(self) -> Exposure:
        """A frame whose exposure began after this call did. Faults are `PalmlatchError`s."""

    def set_exposure(self, exposure_us: int) -> None:
        """Returns once frames have it, or as near as the sensor allows."""

    def close(self) -> None: ...


class PiCamera:
    def __init__(self, settings: CameraSettings) -> None:
        try:
            from picamera2 import Picamera2
        except ImportError as error:
            raise PalmlatchError(
                f"no camera driver ({error}); install python3-picamera2"
            ) from error
        except ValueError as error:
            raise PalmlatchError(
                f"picamera2 does not fit this numpy ({error}); run the installer again"
            ) from error
        try:
            self._camera = Picamera2(tuning=_tuning(Picamera2, SENSORS[settings.sensor].tuning))
        except (IndexError, RuntimeError) as error:
            raise PalmlatchError(f"cannot open the camera ({error}); check its cable") from error
        try:
            self._start(settings)
        except BaseException:
            self.close()
            raise

    def _start(self, settings: CameraSettings) -> None:
        camera = self._camera
        model = camera.camera_properties["Model"].removesuffix("_noir")
        if model != settings.sensor:
            raise PalmlatchError(
                f"the camera is an {model}, but [camera] sensor is {settings.sensor}; "
                f"choose from {', '.join(SENSORS)}"
            )
        controls = {
            "ExposureTime": FIRST_EXPOSURE_US,
            "AnalogueGain": float(settings.gain),
            "FrameDurationLimits": (FRAME_US, FRAME_US),
            "ColourGains": (1.0, 1.0),
            "Sharpness": 0.0,
            "NoiseReductionMode": 0,  # any other blends lit frames with unlit ones on a Pi 5
            "AfMode": 0,
            "LensPosition": 100 / settings.focus_cm,
        }
        camera.configure(
            camera.create_preview_configuration(
                main={"format": "YUV420", "size": FRAME_SIZE},
                sensor={"output_size": SENSORS[settings.sensor].full_view},
                controls={key: it for key, it in controls.items() if key in camera.camera_controls},
                queue=False,
            )
        )
        camera.start()

    def capture(self) -> Exposure:
        width, height = FRAME_SIZE
        try:
            with self._camera.captured_request(flush=True, wait=TIMEOUT_S) as request:
                luma = np.ascontiguousarray(request.make_array("main")[:height, :width])
                return Exposure(luma, request.get_metadata()["ExposureTime"])
        except TimeoutError as error:
            raise PalmlatchError("the camera has stopped sending; check its cable") from error

    def set_exposure(self, exposure_us: int) -> None:
        self._camera.set_controls({"ExposureTime": exposure_us})
        for _ in range(SETTLING_FRAMES):
            if same_exposure(self.capture().exposure_us, exposure_us):
                return

    def close(self) -> None:
        self._camera.cancel_all_and_flush()  # or stopping waits behind a capture that timed out
        self._camera.close()


def same_exposure(first_us: int, second_us: int) -> bool:
    """Sensors round to whole lines, of up to about 30 µs."""
    return abs(first_us - second_us) <= max(30, 0.02 * second_us)


def _tuning(picamera2: Any, file: str) -> dict[str, Any]:
    tuning = picamera2.load_tuning_file(file)
    contrast = picamera2.find_tuning_algo(tuning, "rpi.contrast")
    contrast["ce_enable"] = 0
    steps = np.linspace(0, 1, 33)
    contrast["gamma_curve"] = [round(FULL_SCALE * it) for y in steps for it in (y * y, y)]
    return tuning
