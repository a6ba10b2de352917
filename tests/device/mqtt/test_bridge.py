import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest

from device.mqtt.freshness import AHEAD_S
from device.simulation.rig import Scene
from tests.device.mqtt.broker import HOST, PASSWORD, USER, Broker, Home, certify, until
from tests.device.service.people import ADA
from tests.device.storage.readers import palmlatch

DOOR = "[lock]\nunlock_s = 30\n[pins]\ndoor_contact = 25\ntamper = 26\n"


@pytest.fixture
def broker(tmp_path):
    broker = Broker(tmp_path)
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()


@pytest.fixture
def home(broker):
    with closing(Home(broker)) as home:
        yield home


def configure(state, broker, **changes):
    settings = {
        "enabled": True,
        "name": "Front door",
        "host": HOST,
        "port": broker.tls_port,
        "ca_file": str(broker.certificate),
        "username": USER,
        "password": PASSWORD,
    }
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in (settings | changes).items())
    (state / "settings.toml").write_text(f"{DOOR}[mqtt]\n{''.join(lines)}")


@pytest.fixture
def bridge(state, broker, tmp_path):
    """Starts one. Its `said()` is all that it has printed."""
    with ExitStack() as stack:

        def bridge(**changes):
            configure(state, broker, **changes)
            output = tmp_path / "bridge.log"
            command = [sys.executable, "-m", "device", "--state", state, "mqtt"]
            with output.open("w") as file:
                process = stack.enter_context(subprocess.Popen(command, stdout=file, stderr=file))
            stack.callback(process.kill)
            process.said = output.read_text
            return process

        yield bridge


def test_home_assistant_sees_the_door_but_cannot_open_it(start, home, bridge):
    reader, process = start(DOOR), bridge()
    until(lambda: home.state("lock") == "OFF")
    assert home.entity("lock", "lock") == {}
    home.send(f"UNLOCK {time.time() + AHEAD_S}")

    reader.present(Scene(40))
    reader.switch("tamper", True)
    reader.skip(3)
    reader.switch("door_contact", True)
    until(lambda: home.state("forced") == "ON")
    states = [home.state(key) for key in ("door", "tamper", "held_open", "fault", "lock")]
    assert states == ["ON", "ON", "OFF", "OFF", "OFF"]
    assert reader.lock_history == ["held"]

    reader.present(ADA)
    until(lambda: home.state("lock") == "ON")
    assert home.events() == [
        {"event_type": "refused", "person": None, "reason": "not an enrolled palm"},
        {"event_type": "admitted", "person": "Ada", "reason": None},
    ]
    assert all(len(payload) < 700 and b"score" not in payload for _, payload in home.messages)

    reader.stop()
    until(lambda: home.state("lock") == "unavailable")
    reader.start()
    until(lambda: home.state("lock") == "OFF")
    process.kill()
    until(lambda: home.state("lock") == "unavailable")


def test_only_a_fresh_command_opens_the_door_and_only_once(start, state, home, bridge):
    reader = start(DOOR)
    home.send(f"UNLOCK {time.time()}", retain=True)
    process = bridge(allow_unlock=True)
    until(lambda: "ignored" in process.said() and home.state("lock", "lock") == "LOCKED")

    def ignored(payload, cause, **options):
        before = len(process.said())
        home.send(payload, **options)
        until(lambda: cause in process.said()[before:])

    ignored("UNLOCK", "Unix time")
    ignored(home.command("UNLOCK", AHEAD_S), "retained", retain=True)
    ignored(home.command("UNLOCK", -60), "s old")
    assert reader.lock_history == ["held"]

    home.send(fresh := home.command("UNLOCK", AHEAD_S))
    until(lambda: home.state("lock", "lock") == "UNLOCKED")
    home.send(home.command("LOCK", AHEAD_S))
    until(lambda: home.state("lock", "lock") == "LOCKED")
    ignored(fresh, "ignored")

    reader.stop()
    ignored(home.command("UNLOCK", AHEAD_S), "no reader is running")
    reader.start()
    until(lambda: home.state("lock", "lock") == "LOCKED")
    assert reader.lock_history == ["held", "released", "held"]
    assert "unlocked: by MQTT" in palmlatch(state, "log").output

    process.kill()
    bridge()
    until(lambda: home.entity("lock", "lock") == {})


def test_a_frozen_or_absent_broker_changes_nothing_at_the_door(start, broker, bridge):
    reader, process = start(DOOR), bridge(tls=False, port=broker.plain_port)
    until(lambda: "connected" in process.said())
    for trouble in (lambda: broker.process.send_signal(signal.SIGSTOP), broker.stop):
        trouble()
        assert reader.present(ADA).kind == "admitted"
        reader.skip(31)
    assert reader.lock_history == ["held", "released"] * 2 + ["held"]
    assert reader.status().faults == {}

    broker.start()
    with closing(Home(broker)) as home:
        until(lambda: home.state("lock") == "OFF")
        reader.press("exit_button")
        assert [event["reason"] for event in until(home.events)] == ["exit button"]


@pytest.mark.parametrize("mistake", ["password", "authority", "address", "port"])
def test_a_broker_that_cannot_be_trusted_or_entered_is_told_nothing(
    mistake, broker, home, bridge, tmp_path
):
    if mistake == "address":
        broker.stop()
        certify(broker.certificate, "127.0.0.2")
        broker.start()
    changes, cause = {
        "password": ({"password": "guess"}, "check [mqtt] username and password"),
        "authority": ({"ca_file": str(certify(tmp_path / "other.pem"))}, "verify failed"),
        "address": ({}, "mismatch"),
        "port": ({"tls": False}, "check [mqtt] port and tls"),
    }[mistake]
    process = bridge(**changes)
    until(lambda: cause in process.said())
    assert process.poll() is None and PASSWORD not in process.said()
    assert {topic for topic, _ in home.messages} == {"subscribed"}


@pytest.mark.parametrize(("key", "value"), [("ca_file", "absent.pem"), ("host", "")])
def test_a_setting_that_cannot_work_is_named(state, broker, key, value):
    configure(state, broker, **{key: value})
    assert f"[mqtt] {key}" in palmlatch(state, "mqtt", status=1).output


def test_it_is_off_by_default(state):
    assert palmlatch(state, "mqtt").output.startswith("MQTT is off.")
