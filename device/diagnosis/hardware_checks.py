"""The doctor's checks on the board. Only the service ever lights the array or moves the lock."""

import time
from contextlib import closing
from pathlib import Path

from device.diagnosis.findings import Finding, Result, failure
from device.door.notices import Status
from device.hardware.clock import time_is_known
from device.service.client import Reader
from device.service.messages import Health
from device.settings import Settings

MODULES = Path("/sys/module")
# The parameter that `dtparam=strict_gpiod` clears, in the drivers of the Pi 5 and of earlier ones.
PERSISTENCE = "pinctrl_*/parameters/persist_gpio_outputs"
RELOCK_MARGIN_S = 2
OPTICS = ("infrared", "distance", "focus", "exposure", "flicker")
MOST_PALM_LOOKS = 4  # enough for the exposure to settle

_INPUT_FAULTS = {
    "enrol_button": "the enrol button reads as pressed",
    "exit_button": "the exit button reads as pressed",
    "tamper": "the housing reads as open",
}


def check_service(status: Status, health: Health) -> Finding:
    for part, cause in status.faults.items():
        if part not in ("camera", "vision"):
            return failure(f"{part}: {cause}")
    if status.alarms:
        return Finding(Result.WARNING, ", ".join(status.alarms), "shut it, or check its contact")
    return Finding(Result.OK, "running on a simulated rig" if health.simulated else "running")


def check_pins(settings: Settings) -> Finding:
    """For a reader that is not running. Outputs are claimed low, which is locked and dark."""
    from device.hardware.pins import Pins, header_factory

    with closing(header_factory()) as factory, closing(Pins(settings.pins, factory)) as pins:
        active = pins.read()
    if stuck := [fault for part, fault in _INPUT_FAULTS.items() if active.get(part)]:
        return Finding(Result.WARNING, ", ".join(stuck), "check the wiring against [pins]")
    return Finding(Result.OK, "all are free to use")


def check_camera(settings: Settings) -> Finding:
    """For a reader that is not running."""
    from device.hardware.camera import PiCamera

    with closing(PiCamera(settings.camera)) as camera:
        height, width = camera.capture().pixels.shape
    return Finding(Result.OK, f"sends {width}×{height} frames")


def check_running_camera(reader: Reader, status: Status) -> Finding:
    if cause := status.faults.get("camera") or status.faults.get("vision"):
        return failure(cause, "check the camera's cable, then `systemctl restart palmlatch`")
    height, width = reader.view().lit.shape
    return Finding(Result.OK, f"sends {width}×{height} frames")


def check_optics(reader: Reader, patience_s: float) -> dict[str, Finding]:
    """A finding for each of `OPTICS`, from a palm shown within `patience_s`."""
    from device.diagnosis.optics import gauges, outshone
    from device.recognition.crop import Crop
    from device.recognition.pipeline import find_crop

    deadline = time.monotonic() + patience_s
    measured, palm_looks = None, 0
    while palm_looks < MOST_PALM_LOOKS:
        pair = reader.view()
        if isinstance(crop := find_crop(pair.own_light), Crop) and pair.reflecting.size:
            measured, palm_looks = gauges(pair, crop), palm_looks + 1
            if not any(gauge.advice for gauge in measured):
                break
        elif time.monotonic() >= deadline:
            break
    findings = dict.fromkeys(OPTICS, Finding(Result.SKIPPED, "needs a palm in view"))
    if not measured and (outshone(pair) or isinstance(find_crop(pair.unlit), Crop)):
        remedy = "shade the reader, and check the array's supply and [pins] infrared"
        findings["infrared"] = failure("what is in view is lit by something else", remedy)
    elif measured or pair.reflecting.size:
        findings["infrared"] = Finding(Result.OK, "what is in view brightens under the array")
    else:  # a dead array in a dark room looks just like an empty view
        remedy = "check again with a palm in view; if one was, see the array's supply and its pin"
        findings["infrared"] = Finding(Result.WARNING, "nothing brightens under the array", remedy)
    for gauge in measured or ():
        amiss = Result.WARNING if gauge.name == "distance" else Result.FAILED  # the hand's doing
        result = amiss if gauge.advice else Result.OK
        findings[gauge.name] = Finding(result, gauge.reading, gauge.advice)
    return findings


def check_strict_gpiod() -> Finding:
    values = [path.read_text().strip() for path in MODULES.glob(PERSISTENCE)]
    if not values:
        return Finding(Result.SKIPPED, "this is not a Raspberry Pi kernel that has it")
    if set(values) != {"N"}:
        return failure(
            "off: a killed process would leave the lock as it was",
            "add dtparam=strict_gpiod to /boot/firmware/config.txt, and reboot",
        )
    return Finding(Result.OK, "on: a killed process lets go of its pins")


def check_clock(simulated: bool) -> Finding:
    if simulated or time_is_known():
        return Finding(Result.OK, time.strftime("%Y-%m-%d %H:%M %Z"))
    return Finding(
        Result.WARNING,
        "not set, so time-limited people are refused",
        "connect the reader to a network, or fit a battery-backed clock",
    )


def check_lock(reader: Reader, settings: Settings) -> Finding:
    """Releases it once, and waits for the service to lock it again."""
    if reader.status()[0].lock == "held":
        return Finding(Result.SKIPPED, "it is held unlocked", "run `palmlatch unlock --cancel`")
    reader.unlock("by the doctor")
    deadline = time.monotonic() + settings.lock.unlock_s + RELOCK_MARGIN_S
    while reader.status()[0].lock != "locked" and time.monotonic() < deadline:
        time.sleep(0.1)
    if reader.status()[0].lock != "locked":
        return failure("it was not locked again in time", "see `palmlatch log` for the cause")
    return Finding(Result.OK, "released and locked again; if it did not move, check its wiring")
