"""The reader's pins, through gpiozero. Low means locked, dark and quiet, and nothing inverts it."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from gpiozero import GPIOZeroError, InputDevice, OutputDevice

from device.errors import PalmlatchError
from device.settings import PinSettings

OUTPUTS = ("lock", "infrared", "green", "red", "buzzer")
# Every input is pulled up and switched to ground. The two contacts are closed at rest, so that a
# cut wire reads as open.
ACTIVE_WHEN_GROUNDED = {
    "enrol_button": True,
    "exit_button": True,
    "proximity": True,
    "door_contact": False,
    "tamper": False,
}
DEVICES = Path("/dev")


class Pins:
    def __init__(self, numbers: PinSettings, factory: Any) -> None:
        self._outputs: dict[str, OutputDevice] = {}
        self._inputs: dict[str, InputDevice] = {}
        self._written = dict.fromkeys(OUTPUTS, False)
        with ExitStack() as undo:  # unwinding attempts every step, even if one fails
            for part, pin in vars(numbers).items():
                if pin is not None:
                    devices = self._outputs if part in OUTPUTS else self._inputs
                    devices[part] = undo.enter_context(_claim(part, pin, factory))
            for output in reversed(self._outputs.values()):
                undo.callback(output.off)
            self._undo = undo.pop_all()

    def read(self) -> dict[str, bool]:
        """For each fitted input, whether it is pressed, open or near."""
        return {
            part: bool(switch.value) == ACTIVE_WHEN_GROUNDED[part]
            for part, switch in self._inputs.items()
        }

    def write(self, levels: Mapping[str, bool]) -> None:
        for part, level in levels.items():
            if part in self._outputs and level != self._written[part]:
                self._outputs[part].value = self._written[part] = level

    def close(self) -> None:
        self._undo.close()


def secure_outputs(numbers: Mapping[str, int | None], factory: Any) -> None:
    """Drive low what a dead process left driven, the lock first, whatever fails on the way."""
    faults = []
    for part in OUTPUTS:
        if (pin := numbers[part]) is not None:
            try:
                _claim(part, pin, factory).close()
            except PalmlatchError as error:
                faults.append(error)
    if faults:
        raise faults[0]


def _claim(part: str, pin: int, factory: Any) -> Any:
    try:
        if part in OUTPUTS:
            return OutputDevice(pin, active_high=True, initial_value=False, pin_factory=factory)
        return InputDevice(pin, pull_up=True, pin_factory=factory)
    except Exception as error:  # lgpio's errors share no base with gpiozero's
        raise PalmlatchError(
            f"[pins] {part}: cannot use GPIO {pin} ({error}); "
            "stop whatever holds it, or choose another pin"
        ) from error


def header_factory() -> Any:
    """gpiozero's pins on the 40-pin header, through lgpio and never a fallback."""
    try:
        with _writable_working_directory():  # importing lgpio makes a pipe there
            import lgpio
            from gpiozero.pins.lgpio import LGPIOFactory
    except ImportError as error:
        raise PalmlatchError(
            "no GPIO driver: on a Raspberry Pi, install python3-lgpio; "
            "elsewhere, try `palmlatch demo` or `palmlatch run --replay DIR`"
        ) from error
    chip = _header_chip(lgpio)
    try:
        return LGPIOFactory(chip=chip)
    except (GPIOZeroError, lgpio.error) as error:
        raise PalmlatchError(f"cannot open GPIO chip {chip}: {error}") from error


@contextmanager
def _writable_working_directory() -> Iterator[None]:
    previous = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            yield
        finally:  # under sudo, it may be a home that this user cannot enter
            os.chdir(previous if os.access(previous, os.X_OK) else "/")


def _header_chip(lgpio: Any) -> int:
    """Kernel updates renumber the chips, but not their labels."""
    for device in sorted(DEVICES.glob("gpiochip*")):
        if not os.access(device, os.R_OK | os.W_OK):
            continue
        chip = int(device.name.removeprefix("gpiochip"))
        handle = lgpio.gpiochip_open(chip)
        *_, label = lgpio.gpio_get_chip_info(handle)
        lgpio.gpiochip_close(handle)
        if label.startswith("pinctrl-"):
            return chip
    raise PalmlatchError(
        "no GPIO header found; this needs a Raspberry Pi, and a user in the group gpio"
    )
