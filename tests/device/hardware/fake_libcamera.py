"""As much of libcamera as picamera2 needs, with a sensor's bad habits.

Rows are padded, frames arrive two frames after their exposure, controls take several more to
apply, and an unplugged sensor simply stops. A frame's grey level says how much of it was lit.
"""

import json
import os
import threading
import time
from collections import deque, namedtuple
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

FRAME_S = 0.004
PADDING, PADDING_GREY, LIT_GREY = 64, 255, 200
LINE_US = 19
IMX708 = ("imx708_wide_noir", [(1536, 864), (2304, 1296), (4608, 2592)], "SRGGB10_CSI2P")
OV9281 = ("ov9281", [(640, 400), (1280, 800)], "R10_CSI2P")
COMMON = "ExposureTime AnalogueGain FrameDurationLimits Sharpness NoiseReductionMode"

Id = namedtuple("Id", "name type", defaults=[None])
StreamRole, ControlType, Orientation = MagicMock(), MagicMock(), MagicMock()
Request, FrameMetadata, CameraConfiguration = MagicMock(), MagicMock(), MagicMock()
controls = MagicMock(**{name: Id(name) for name in COMMON.split()})
SensorConfiguration, PixelFormat = SimpleNamespace, str


class Size:
    def __init__(self, width, height):
        self.width, self.height = width, height


class Rectangle:
    pass


class Transform:
    def __init__(self, hflip=0, vflip=0, transpose=0):
        self.hflip, self.vflip, self.transpose = hflip, vflip, transpose

    def __str__(self):
        return "transform"


class ColorSpace:
    primaries = transferFunction = ycbcrEncoding = range = None
    Sycc = Smpte170m = Rec709 = Raw = classmethod(lambda cls: cls())

    def __str__(self):
        return "colour space"


class FrameBuffer:
    Plane = SimpleNamespace
    metadata = SimpleNamespace(status=FrameMetadata.Status.Success)

    def __init__(self, planes):
        self.planes = planes


_libcamera = SimpleNamespace(Transform=Transform, ColorSpace=ColorSpace)


class Configuration(list):
    sensor_config = None
    at = list.__getitem__

    def validate(self):
        for stream in self:
            stream.stride = stream.size.width + PADDING
            stream.frame_size = stream.stride * stream.size.height * 3 // 2


class QueuedRequest:
    status = Request.Status.Complete

    def __init__(self, cookie):
        self.cookie, self.buffers, self.controls = cookie, {}, {}
        self.add_buffer, self.set_control = self.buffers.__setitem__, self.controls.__setitem__
        self.reuse = self.controls.clear


class Camera:
    id = "/base/i2c@80000/sensor@1a"

    def __init__(self, model, modes, pixel_format):
        self.properties = {Id("Model"): model, Id("ColorFilterArrangement"): 0}
        names = COMMON + (" ColourGains AfMode LensPosition" if "RGGB" in pixel_format else "")
        self.controls = {Id(name): MagicMock() for name in names.split()}
        self._formats = SimpleNamespace(
            pixel_formats=[pixel_format], sizes=lambda _: [Size(*mode) for mode in modes]
        )
        self._queued = deque()
        self.queue_request, self.create_request = self._queued.append, QueuedRequest
        self.plugged_in, self.acquired, self._running = True, False, False
        self._switched = [(0, False)]

    def light(self, on):
        self._switched.append((time.monotonic_ns(), on))

    def acquire(self):
        self.acquired = True

    def release(self):
        self.acquired = False

    def generate_configuration(self, roles):
        streams = (SimpleNamespace(formats=self._formats, stream=object()) for _ in roles)
        return Configuration(streams)

    def configure(self, configuration):
        self.configuration = configuration

    def start(self, initial):
        self.started_with = {key.name: value for key, value in initial.items()}
        self._running = True
        self._thread = threading.Thread(target=self._stream, daemon=True)
        self._thread.start()

    def stop(self):
        self._running = False
        self._thread.join()

    def _stream(self):
        wanted_us = deque([self.started_with["ExposureTime"]] * 4)
        exposed = deque()
        while self._running:
            began = time.monotonic_ns()
            time.sleep(FRAME_S)
            if not (self.plugged_in and self._queued):
                continue
            request = self._queued.popleft()
            wanted_us.append(request.controls.get(Id("ExposureTime"), wanted_us[-1]))
            exposure_us = wanted_us.popleft() // LINE_US * LINE_US
            request.metadata = {
                Id("ExposureTime"): exposure_us,
                Id("SensorTimestamp"): began + 1000 * exposure_us,
            }
            self._expose(request, began)
            exposed.append(request)
            if len(exposed) > 2:
                CameraManager.current.complete(exposed.popleft())

    def _expose(self, request, began):
        at_first = [on for at, on in self._switched if at <= began][-1]
        grey = LIT_GREY * (at_first + self._switched[-1][1]) // 2
        main = self.configuration[0]
        row = bytes([grey] * main.size.width + [PADDING_GREY] * PADDING)
        os.pwrite(request.buffers[main.stream].planes[0].fd, row * main.size.height, 0)


class CameraManager:
    """Like the real one, it reads the tuning once, when it is first used."""

    current = None

    def __init__(self, *cameras):
        self.cameras, self.tuning, self._ready = list(cameras), None, deque()
        self.event_fd = os.eventfd(0, os.EFD_NONBLOCK)

    @classmethod
    def singleton(cls):
        if cls.current.tuning is None:
            path = os.environ.get("LIBCAMERA_RPI_TUNING_FILE")
            cls.current.tuning = json.loads(Path(path).read_text()) if path else {}
        return cls.current

    def complete(self, request):
        self._ready.append(request)
        os.eventfd_write(self.event_fd, 1)

    def get_ready_requests(self):
        os.eventfd_write(self.event_fd, 1)
        os.eventfd_read(self.event_fd)
        return [self._ready.popleft() for _ in range(len(self._ready))]
