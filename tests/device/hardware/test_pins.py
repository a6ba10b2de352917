import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from device.errors import PalmlatchError
from device.hardware import pins as driver
from device.hardware.pins import Pins, header_factory
from device.service.systemd import note_pins
from device.settings import PinSettings
from tests.device.storage.readers import palmlatch

HEADER, LOCK, INFRARED = 4, 17, 27
PI_4 = 0xC03114


@pytest.fixture
def board(monkeypatch, tmp_path):
    shutil.copy(Path(__file__).with_name("fake_lgpio.py"), tmp_path / "lgpio.py")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(driver, "DEVICES", tmp_path)
    monkeypatch.setattr("gpiozero.pins.local.LocalPiFactory._get_revision", lambda _: PI_4)
    for chip in (0, HEADER):
        (tmp_path / f"gpiochip{chip}").touch()
    yield tmp_path
    for name in ("lgpio", "gpiozero.pins.lgpio"):
        sys.modules.pop(name, None)


@pytest.fixture
def factory(board):
    with closing(header_factory()) as factory:
        yield factory


@pytest.fixture
def lgpio(factory):
    return sys.modules["lgpio"]


def test_the_relay_never_moves_at_start_stop_or_reconfiguration(factory, lgpio):
    """https://github.com/gpiozero/gpiozero/pull/1177"""
    for numbers in (PinSettings(), PinSettings(), PinSettings(lock=INFRARED, infrared=LOCK)):
        Pins(numbers, factory).close()
    assert list(lgpio.histories.values()) == [[0]] * 5


def test_the_header_is_found_by_label_whatever_its_number(factory, lgpio):
    """https://github.com/gpiozero/gpiozero/issues/1166"""
    assert factory.chip == HEADER
    lgpio.labels = {0: "pinctrl-rp1", 4: "gpio-brcmstb@107d508500"}
    assert header_factory().chip == 0
    lgpio.labels[0] = "something else"
    with pytest.raises(PalmlatchError, match="no GPIO header"):
        header_factory()


def test_the_working_directory_need_not_be_writable(board, monkeypatch):
    """https://github.com/gpiozero/gpiozero/issues/1106"""
    monkeypatch.chdir("/proc")  # even for root
    header_factory().close()
    assert Path.cwd() == Path("/proc")


def test_closing_locks_and_darkens_even_if_a_light_fails(factory, lgpio, monkeypatch):
    pins = Pins(PinSettings(), factory)
    pins.write({"lock": True, "infrared": True})
    write = lgpio.gpio_write
    monkeypatch.setattr(
        lgpio, "gpio_write", lambda chip, pin, level: write(chip, pin, level / (pin != 22))
    )
    with pytest.raises(ZeroDivisionError):
        pins.close()
    assert lgpio.histories[HEADER, LOCK] == lgpio.histories[HEADER, INFRARED] == [0, 1, 0]


def test_a_cut_wire_presses_no_button_and_opens_a_contact(factory, lgpio):
    with closing(Pins(PinSettings(enrol_button=None, door_contact=16), factory)) as pins:
        assert pins.read() == {"exit_button": False, "door_contact": True}
        lgpio.grounded |= {6, 16}
        assert pins.read() == {"exit_button": True, "door_contact": False}


def test_a_pin_in_use_is_named(factory, lgpio):
    lgpio.busy.add(24)
    with pytest.raises(PalmlatchError, match=r"\[pins\] buzzer: cannot use GPIO 24 \(GPIO busy\)"):
        Pins(PinSettings(), factory)


def test_secure_resets_what_a_killed_service_left_driven(board, lgpio, monkeypatch):
    """https://github.com/raspberrypi/linux/pull/6117"""
    monkeypatch.setenv("RUNTIME_DIRECTORY", str(board))
    note_pins(PinSettings(lock=20))
    (board / "settings.toml").write_text("broken since")
    for pin in (20, INFRARED, 24):
        lgpio.gpio_claim_output(HEADER, pin, 1)
    lgpio.busy.add(22)
    assert "GPIO 22" in palmlatch(board, "secure", status=1).output
    assert [lgpio.histories[HEADER, pin] for pin in (20, INFRARED, 24)] == [[1, 0]] * 3


def test_bad_settings_stop_the_service_before_any_pin_moves(board, lgpio):
    (board / "settings.toml").write_text("[lock]\nunlock_s = 90")
    assert "choose 1 to 30" in palmlatch(board, "run", status=1).output
    assert lgpio.histories == {}
