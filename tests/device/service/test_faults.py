import os
import resource
import signal
import socket
import subprocess

import pytest

from device.hardware.pins import secure_outputs
from device.model_files import load_model
from device.service import messages, supervisor
from device.service.supervisor import Supervisor
from device.simulation.rig import CameraState
from tests.device.service.people import (
    ADA,
    ONE_ENTRY,
    STRANGER,
    admitted,
    logged,
    wait_for_faults,
)
from tests.device.storage.readers import tamper


def exit_works(reader):
    reader.press("exit_button")
    released = reader.is_on("lock")
    reader.skip(30)
    return released and not reader.is_on("lock")


def outwait(reader):
    def given_up():
        reader.skip(1)
        return "vision" in reader.status().faults

    reader.wait_until(given_up)


def test_the_door_relocks_on_time_with_the_vision_process_stopped(reader):
    reader.present(ADA)
    os.kill(reader.health().vision_pid, signal.SIGSTOP)
    reader.skip(reader.status().relock_in_s)
    assert reader.lock_history == ONE_ENTRY
    outwait(reader)
    assert not reader.is_on("infrared")
    wait_for_faults(reader)
    assert admitted(reader, ADA) == "Ada"


def test_a_dead_camera_is_shown_logged_once_and_outlived(reader):
    reader.rig.wires.camera = CameraState.UNPLUGGED
    wait_for_faults(reader, "camera")
    assert exit_works(reader)
    assert reader.status().signal == "fault"
    reader.wait_until(lambda: reader.health().vision_pid is None)  # a retry has failed too
    reader.rig.wires.camera = CameraState.WORKING
    wait_for_faults(reader)
    assert admitted(reader, ADA) == "Ada"
    assert [line for line in logged(reader) if line.startswith("fault")] == [
        "fault: camera: the simulated camera is unplugged",
        "fault: cleared: camera",
    ]


def test_a_camera_missing_from_the_start_is_named(reader):
    reader.stop()
    reader.rig.wires.camera = CameraState.UNPLUGGED
    reader.start()
    assert reader.status().faults == {"camera": "the simulated camera is unplugged"}


def test_a_hung_camera_is_replaced(reader):
    reader.rig.wires.camera = CameraState.HUNG
    outwait(reader)
    reader.rig.wires.camera = CameraState.WORKING
    assert exit_works(reader)
    wait_for_faults(reader)
    assert admitted(reader, ADA) == "Ada"


def test_a_process_that_cannot_be_killed_is_not_waited_for_or_piled_up(monkeypatch, tmp_path):
    """https://github.com/raspberrypi/picamera2/issues/1275"""
    stuck = []

    class Unkillable:
        def __init__(self, *_, pass_fds, **__):
            self.link, self.status = socket.socket(fileno=os.dup(*pass_fds)), None
            self.poll, self.kill = lambda: self.status, lambda: None
            stuck.append(self)

    monkeypatch.setattr(subprocess, "Popen", Unkillable)
    vision = Supervisor(tmp_path, messages.Configure({}, None), 0)

    def run(seconds):
        for now in seconds:
            if vision.idle:
                vision.send(messages.Look("identify"))
            yield from (packet.message for packet in vision.poll(now))

    assert "stopped answering" in str(list(run(range(1000))))
    assert len(stuck) == supervisor.MOST_UNKILLABLE
    stuck[0].status = -signal.SIGKILL
    list(run([1000]))
    assert len(stuck) == supervisor.MOST_UNKILLABLE + 1


def test_a_damaged_database_admits_nobody_until_it_is_put_back(start, state):
    database = state / "people.db"
    whole = database.read_bytes()
    database.write_bytes(b"?" * len(whole))
    reader = start()
    assert "damaged" in reader.status().faults["recognition"]
    assert admitted(reader, ADA) is None
    assert exit_works(reader)
    database.write_bytes(whole)
    wait_for_faults(reader)
    assert admitted(reader, ADA) == "Ada"


def test_a_broken_model_admits_no_stranger(start, state):
    tamper(
        state,
        "INSERT INTO models VALUES (1, 1, '', x'00', 0, ?, x'00')",
        load_model().card_json(),
    )
    reader = start()
    assert admitted(reader, STRANGER) is None
    assert exit_works(reader)
    assert admitted(reader, ADA) == "Ada"  # on the default model


def test_owners_enter_on_a_full_card_and_are_logged_later(reader):
    pid = reader.health().pid
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    assert admitted(reader, ADA) == "Ada"
    wait_for_faults(reader, "log")
    assert [admitted(reader, hand) for hand in (STRANGER, ADA)] == [None, "Ada"]
    assert exit_works(reader)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
    wait_for_faults(reader)
    assert logged(reader).count("admitted: Ada") == 2


def test_the_watchdog_starves_when_the_door_freezes_and_securing_locks(start, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")  # the kernel picks an abstract name
        monkeypatch.setenv("NOTIFY_SOCKET", "@" + systemd.getsockname()[1:].decode())
        reader = start("[lock]\nunlock_s = 30")
        systemd.settimeout(60)
        assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
        reader.press("exit_button")
        reader.process.send_signal(signal.SIGSTOP)
        systemd.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(1000):  # those sent earlier
                systemd.recv(99)
    reader.process.kill()
    reader.stop()
    assert reader.is_on("lock")
    secure_outputs(vars(reader.settings.pins), reader.rig.pin_factory())
    assert not reader.is_on("lock") and not reader.is_on("infrared")
    reader.start()
    assert reader.lock_history == ONE_ENTRY
