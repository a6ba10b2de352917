"""Enrolment at the reader, through the real service."""

import signal
import subprocess
import sys
from dataclasses import replace

from device.service.client import Reader
from device.simulation.reader import SimulatedReader
from device.simulation.rig import Scene
from device.storage.store import Store
from tests.device.service.people import ADA, BO, STRANGER, admitted, wait_for_faults
from tests.device.storage.readers import palmlatch

CY = Scene(4)


def roster(state):
    with Store(state) as store:
        return [(it.name, it.admin, len(store.palms.of(it))) for it in store.people.all()]


def authorise(reader):
    reader.press("enrol_button", long=True)
    assert reader.present(ADA).kind == "enrolment authorised"


def test_an_empty_card_gives_nobody_the_door_until_it_is_commissioned(tmp_path):
    with SimulatedReader(tmp_path) as reader:
        reader.press("enrol_button", long=True)
        assert reader.present(STRANGER) is None
        reader.press("enrol_button")
        assert not (tmp_path / "people.db").exists()

        palmlatch(tmp_path, "commission")
        wait_for_faults(reader)
        reader.press("enrol_button", long=True)
        assert reader.hold_for_enrolment(ADA).kind == "palm enrolled"
        assert reader.present(ADA).reason == "that hand is enrolled: show the other one"
        reader.press("enrol_button")
        assert reader.lock_history == ["held"]
        assert roster(tmp_path) == [("Person 1", True, 1)]
        assert "stays shut" in palmlatch(tmp_path, "commission").output
        assert reader.status().window_left_s is None


def test_an_administrator_lets_one_person_enrol_both_hands(reader, state):
    authorise(reader)
    for side in ("right", "left"):
        assert reader.hold_for_enrolment(replace(CY, side=side)).kind == "palm enrolled"
    assert reader.status().enrolment is None
    assert reader.lock_history == ["held"]
    assert admitted(reader, replace(CY, side="left", seed=5)) == "Person 3"
    assert roster(state)[2] == ("Person 3", False, 2)


def test_a_hand_that_comes_between_gains_nothing(reader):
    authorise(reader)
    while reader.status().frames_kept < 3:
        reader.skip(1)
        reader.show(replace(STRANGER, side="left"))
    reader.withdraw()
    assert reader.hold_for_enrolment(CY).kind == "palm enrolled"
    assert "not their other hand" in reader.hold_for_enrolment(STRANGER).reason
    assert admitted(reader, replace(STRANGER, side="left")) is None


def test_an_enrolled_palm_a_timeout_and_a_stale_window_store_nothing(reader, state):
    authorise(reader)
    assert reader.hold_for_enrolment(BO).reason == "this palm is already enrolled as Bo"

    authorise(reader)
    reader.show(CY)
    reader.skip(15)
    assert reader.notices[-1].reason == "timed out"
    assert reader.show(CY) is None  # the hand is not refused for still being there
    reader.withdraw()

    with Reader(state) as client:
        client.open_window()
    reader.press("enrol_button", long=True)
    reader.present(CY)
    assert reader.status().window_left_s is None
    assert reader.status().frames_kept == 0
    assert len(roster(state)) == 2


def test_the_enrol_command_guides_and_ctrl_c_cancels(reader, state):
    def enrol():
        command = [sys.executable, "-m", "device", "--state", state, "enrol", "Søren"]
        process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        assert "Hold an open palm" in process.stdout.readline()
        return process

    with enrol() as process:
        process.send_signal(signal.SIGINT)
    assert (process.returncode, reader.status().enrolment) == (1, None)

    with enrol() as process:
        reader.hold_for_enrolment(CY)
        reader.skip(10)
        assert "Enrolled Søren: one hand" in process.stdout.read()
    assert process.returncode == 0
    assert admitted(reader, CY) == "Søren"
