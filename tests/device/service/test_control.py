"""Clients of the running service, well and badly behaved."""

import json
import os
import socket
import threading
import time
from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest

from device.door import events
from device.errors import PalmlatchError
from device.images import read_frame
from device.service import messages, visits
from device.service.client import Reader
from device.service.control import MOST_CLIENTS, address
from device.simulation.reader import SimulatedReader
from tests.device.service.people import ADA, ONE_ENTRY, STRANGER, admitted, logged
from tests.device.storage.readers import palmlatch


def connect(state):
    folder = os.open(state, os.O_PATH)
    link = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    link.connect(address(folder))
    os.close(folder)
    return link


def test_unlock_and_status(reader, state):
    assert palmlatch(state, "unlock").output.startswith("Unlocked for")
    assert "Lock       unlocked for 0:00:" in palmlatch(state, "status").output
    palmlatch(state, "unlock", "--cancel")
    assert reader.lock_history == ONE_ENTRY

    palmlatch(state, "unlock", "--until", f"{datetime.now() + timedelta(hours=3):%H:%M}")
    status = json.loads(palmlatch(state, "status", "--json").output)
    assert (status["lock"], status["palms"]) == ("held", 2)
    reader.skip(status["relock_in_s"] - 600)
    assert reader.is_on("lock")
    reader.skip(600)
    for text, cause in {"2999-01-01": "limit", "2001-01-01": "passed", "5pm": "17:30"}.items():
        assert cause in palmlatch(state, "unlock", "--until", text, status=1).output
    assert reader.lock_history == ONE_ENTRY + ONE_ENTRY[1:]
    assert [line.partition(" for")[0] for line in logged(reader)] == [
        "door: unlocked: by command",
        "door: locked: by command",
        "door: unlocked: by command, held",
        "door: locked: the hold has ended",
    ]


@pytest.mark.parametrize("command", ["status", "unlock", "commission", "enrol Ada", "run"])
def test_without_a_reader_commands_say_so_and_make_nothing(tmp_path, command):
    output = palmlatch(tmp_path / "absent", *command.split(), status=1).output
    assert "no reader is running" in output or "does not exist" in output
    assert not (tmp_path / "absent").exists()


def test_bad_late_and_slow_clients_change_nothing(reader, state):
    with ExitStack() as stack:
        silent = [stack.enter_context(connect(state)) for _ in range(2 * MOST_CLIENTS)]
        silent[-1].send(b"\xff not JSON")
        soon = time.monotonic() + 3600
        for message, expires in [
            (events.UnlockAsked("a request that waited"), time.monotonic() - 1),
            (events.UnlockAsked("a request", "forever"), soon),
            (events.PalmMatched(reader.rig.now()), soon),
        ]:
            messages.send(silent[-2], message, expires)
            assert isinstance(messages.receive(silent[-2]).message, messages.Declined)
        with pytest.raises(ConnectionError):  # dropped, for never reading its answers
            for _ in range(100_000):
                messages.send(silent[-3], messages.StatusAsked(), soon)
        assert reader.lock_history == ["held"]
        assert admitted(reader, ADA) == "Ada"
    with pytest.raises(PalmlatchError, match="already running"), SimulatedReader(state):
        pass
    assert reader.status().faults == {}


def test_live_views_in_other_threads_never_reach_the_interpreter(reader, state):
    """https://github.com/tensorflow/tensorflow/issues/54282"""
    done, pairs = threading.Event(), []

    def view():
        with Reader(state) as client:
            while not done.is_set():
                pairs.append(client.view())

    viewers = [threading.Thread(target=view) for _ in range(3)]
    for viewer in viewers:
        viewer.start()
    reader.wait_until(lambda: pairs)
    answers = [admitted(reader, hand) for hand in (ADA, STRANGER, ADA)]
    done.set()
    for viewer in viewers:
        viewer.join()
    assert answers == ["Ada", None, "Ada"]
    assert max(pair.lit.mean() for pair in pairs) > 20 > max(pair.unlit.mean() for pair in pairs)


def test_capture_records_whole_visits_with_consent(reader, state, tmp_path, monkeypatch):
    monkeypatch.setattr(visits, "SPACING_S", 0)
    data = tmp_path / "data"
    palmlatch(state, "capture", data, "ada", typed="n\n", status=1)
    palmlatch(state, "capture", data, "../ada", "--yes", status=1)
    assert not data.exists()

    reader.show(ADA)
    for _ in range(2):
        palmlatch(state, "capture", data, "ada", "--frames", "2", typed="y\n")
    reader.withdraw()
    monkeypatch.setattr(visits, "FIRST_HAND_S", 0)
    assert "no hand" in palmlatch(state, "capture", data, "bo", "--yes", status=1).output

    files = sorted(path for path in data.rglob("*") if path.is_file())
    names = [f"ada/{visit}/0{frame}.png" for visit in "12" for frame in "12"]
    assert [str(file.relative_to(data)) for file in files] == names
    assert read_frame(files[0]).shape == (576, 768)
    assert json.loads(palmlatch(state, "identify", "--json", files[0]).stdout)["person"] == "Ada"
