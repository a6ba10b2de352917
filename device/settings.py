"""Every setting, with its default and its allowed values. `settings_file` reads them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from device.recognition.calibration import DEFAULT_FALSE_ACCEPT_RATE

# GPIO 0 to 3 belong to the HAT and I2C buses. Up to 8 are pulled high at power-on, and the serial
# port takes 14 and 15, so a relay or an array there would switch on before any software runs.
ANY_PIN = (4, 27)
PIN_LOW_AT_BOOT = (9, 27)
SERIAL_PINS = (14, 15)


class Sensor(NamedTuple):
    tuning: str
    full_view: tuple[int, int]  # left to itself, picamera2 picks a mode that crops


SENSORS = {
    "imx708_wide": Sensor("imx708_wide_noir.json", (2304, 1296)),
    "imx708": Sensor("imx708_noir.json", (2304, 1296)),
    "imx219": Sensor("imx219_noir.json", (1640, 1232)),
    "ov5647": Sensor("ov5647_noir.json", (1296, 972)),
    "ov9281": Sensor("ov9281_mono.json", (1280, 800)),
    "imx296": Sensor("imx296_mono.json", (1456, 1088)),
}


def between(low: float, high: float, default: float | None) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class RecognitionSettings:
    false_accept_rate: float = between(1e-9, 1e-3, DEFAULT_FALSE_ACCEPT_RATE)


@dataclass(frozen=True)
class LockSettings:
    unlock_s: float = between(1, 30, 5)
    longest_hold_h: float = between(0, 24, 12)


@dataclass(frozen=True)
class DoorSettings:
    held_open_s: float = between(5, 3600, 30)
    forced_alarm: bool = True


@dataclass(frozen=True)
class PinSettings:
    """BCM numbers. None, written `false` in the file, is a part that is not fitted."""

    lock: int = between(*PIN_LOW_AT_BOOT, 17)
    infrared: int = between(*PIN_LOW_AT_BOOT, 27)
    green: int | None = between(*ANY_PIN, 22)
    red: int | None = between(*ANY_PIN, 23)
    buzzer: int | None = between(*ANY_PIN, 24)
    enrol_button: int | None = between(*ANY_PIN, 5)
    exit_button: int | None = between(*ANY_PIN, 6)
    door_contact: int | None = between(*ANY_PIN, None)
    tamper: int | None = between(*ANY_PIN, None)
    proximity: int | None = between(*ANY_PIN, None)


@dataclass(frozen=True)
class CameraSettings:
    sensor: str = field(default="imx708_wide", metadata={"choices": SENSORS})
    focus_cm: float = between(5, 50, 12)
    gain: float = between(1, 16, 2)


@dataclass(frozen=True)
class BackupSettings:
    folder: str = ""


@dataclass(frozen=True)
class MqttSettings:
    enabled: bool = False
    host: str = "localhost"
    port: int | None = between(1, 65535, None)  # None: 8883 with TLS, else 1883
    tls: bool = True
    ca_file: str = ""
    username: str = ""
    password: str = field(default="", repr=False)
    allow_unlock: bool = False
    name: str = "palmlatch"


@dataclass(frozen=True)
class Settings:
    recognition: RecognitionSettings = RecognitionSettings()
    lock: LockSettings = LockSettings()
    door: DoorSettings = DoorSettings()
    pins: PinSettings = PinSettings()
    camera: CameraSettings = CameraSettings()
    backup: BackupSettings = BackupSettings()
    mqtt: MqttSettings = MqttSettings()
