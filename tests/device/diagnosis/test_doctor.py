import json
import shutil
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from device.diagnosis import data_checks, hardware_checks
from device.diagnosis.doctor import examine
from device.errors import PalmlatchError
from device.hardware import camera, pins
from device.simulation.hands import Capture, render_hand
from device.simulation.rig import CameraState, Scene
from device.storage.audit import Event, Kind
from device.storage.store import Store
from tests.device.storage.readers import files, palmlatch, tamper


@pytest.fixture(autouse=True)
def no_pi(monkeypatch, tmp_path):
    """Whatever machine runs the tests."""

    def absent(*_):
        raise PalmlatchError("no driver; install it")

    monkeypatch.setattr(pins, "header_factory", absent)
    monkeypatch.setattr(camera, "PiCamera", absent)
    monkeypatch.setattr(hardware_checks, "MODULES", tmp_path / "modules")


def doctor(state, *options, status):
    rows = json.loads(palmlatch(state, "doctor", "--json", *options, status=status).stdout)
    assert all(row["remedy"] for row in rows if row["result"] in ("failed", "warning"))
    return {row["check"]: "{result}: {detail}; {remedy}".format(**row) for row in rows}


def failed(report):
    return {check for check, line in report.items() if line.startswith("failed")}


def finding(state, check):
    found = next(finding for name, finding in examine(state) if name == check)
    return f"{found.result}: {found.detail}; {found.remedy}"


def test_off_a_pi_it_says_what_is_missing_and_changes_nothing(state, tmp_path):
    before = files(state)
    assert failed(doctor(state, "--unlock", status=1)) == {"service", "pins", "camera"}
    assert files(state) == before
    text = palmlatch(tmp_path / "absent", "doctor", status=1).output
    assert "failed   pins          no driver\n" + " " * 23 + "-> install it\n" in text
    assert "absent does not exist" in text and not (tmp_path / "absent").exists()


def test_a_running_reader_is_checked_through_its_camera(start, state, tmp_path):
    reader = start("[lock]\nunlock_s = 1")
    report = doctor(state, status=0)
    assert report["infrared"].startswith("warning") and report["focus"].startswith("skipped")

    reader.show(Scene(40))
    report = doctor(state, "--wait", "60", status=0)
    assert all(report[check].startswith("ok") for check in hardware_checks.OPTICS)

    cv2.imwrite(path := str(tmp_path / "soft.png"), render_hand(40, 0, capture=Capture(blur_px=6)))
    reader.show(Scene(image=path))
    assert failed(doctor(state, status=1)) == {"focus"}

    reader.show(Scene(40, on_screen=True))  # as a hand in daylight looks under a dead array
    assert failed(doctor(state, status=1)) == {"infrared"}
    assert reader.lock_history == ["held"]

    reader.rig.wires.camera = CameraState.UNPLUGGED
    reader.wait_until(lambda: reader.status().faults)
    report = doctor(state, "--unlock", status=1)
    assert failed(report) == {"camera"} and "unplugged" in report["camera"]
    assert reader.lock_history == ["held", "released", "held"]


def test_a_stopped_readers_pins_are_tried_low(state, monkeypatch):
    from gpiozero.pins.mock import MockFactory

    factory = MockFactory()
    monkeypatch.setattr(factory, "close", lambda: None)
    monkeypatch.setattr(pins, "header_factory", lambda: factory)
    assert doctor(state, status=1)["pins"].startswith("ok")
    assert not any(level for _, level in factory.pin(17).states)
    (state / "settings.toml").write_text("[pins]\ntamper = 26")
    assert "housing reads as open" in doctor(state, status=1)["pins"]


def test_bad_settings_are_named_and_no_pin_is_guessed(state):
    (state / "settings.toml").write_text("[lock]\nunlock_s = 90")
    report = doctor(state, status=1)
    assert "choose 1 to 30" in report["settings"] and report["pins"].startswith("skipped")


def test_files_open_to_others_fail(state):
    state.chmod(0o755)
    assert finding(state, "permissions").startswith("ok")
    (state / "key").chmod(0o644)
    assert "chmod -R go=" in finding(state, "permissions")


def test_a_full_card_fails(state, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2e6))
    assert finding(state, "disk").startswith("failed: only 2 MB")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda state: (state / "key").unlink(), "is missing"),
        (lambda state: (state / "people.db").write_bytes(b"x" * 9000), "is damaged"),
        (lambda state: (state / "log.db").write_bytes(b"x" * 9000), "log.db is damaged"),
        (lambda state: tamper(state, "UPDATE frames SET crop = zeroblob(99)"), "does not decrypt"),
    ],
)
def test_damaged_data_fails(state, damage, cause):
    damage(state)
    report = doctor(state, status=1)
    assert report["database"].startswith("failed") and cause in report["database"]


def test_a_model_that_sees_nothing_fails(state, monkeypatch):
    blank = np.zeros((100, 100), np.float32)
    monkeypatch.setattr("device.recognition.veins.VeinNetwork.__call__", lambda *_: blank)
    assert "does not tell test palms apart" in finding(state, "model")


@pytest.mark.parametrize(
    ("nightly", "days", "verdict"),
    [
        (True, 1.5, "ok"),
        (True, 3, "warning: stale"),
        (False, 3, "ok"),
        (False, 40, "warning: stale"),
    ],
)
def test_a_backup_goes_stale(state, tmp_path, nightly, days, verdict):
    (state / "settings.toml").write_text(f"[backup]\nfolder = '{tmp_path}'" * nightly)
    assert "none has been made" in finding(state, "backup")
    (state / "log.db").unlink()
    with Store(state) as store:
        store.log.append([Event(Kind.BACKUP, time=time.time() - days * data_checks.DAY_S)])
    assert finding(state, "backup").startswith(verdict)


def test_a_backup_by_hand_is_stale_once_people_change(state, tmp_path):
    palmlatch(state, "backup", tmp_path / "backup")
    assert finding(state, "backup").startswith("ok")
    palmlatch(state, "people", "remove", "Bo", "--yes")
    assert "people have changed" in finding(state, "backup")


@pytest.mark.parametrize(("persists", "verdict"), [("N\n", "ok"), ("Y\n", "failed")])
def test_strict_gpiod_is_read_from_the_running_kernel(persists, verdict):
    parameters = hardware_checks.MODULES / "pinctrl_rp1" / "parameters"
    parameters.mkdir(parents=True)
    (parameters / "persist_gpio_outputs").write_text(persists)
    assert hardware_checks.check_strict_gpiod().result == verdict


def test_an_unknown_time_is_a_warning(state, monkeypatch):
    monkeypatch.setattr(hardware_checks, "time_is_known", lambda: False)
    assert finding(state, "clock").startswith("warning: not set")
