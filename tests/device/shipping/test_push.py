"""Through a real sshd on loopback."""

import fcntl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import pytest

from device.enrolment import Enrolment
from device.model_files import load_model
from device.simulation.hands import render_hand
from device.simulation.reader import SimulatedReader
from device.simulation.rig import Scene
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import PUBLIC, activate, packed
from tests.device.shipping.sshd import SSHD, serving
from tests.device.storage.readers import admitted


@pytest.fixture
def config(tmp_path, store):
    if not SSHD:
        pytest.skip("needs sshd")
    store.models.trust(PUBLIC, "tests")
    with serving(tmp_path, store.state) as config:
        yield config


def push_command(config, model, version, *arguments):
    (bundle := config.with_name("model.bundle")).write_bytes(packed(model, version))
    return [sys.executable, "-m", "trainer", "push", "-F", config, bundle, *arguments]


def push(*arguments):
    return subprocess.run(push_command(*arguments), capture_output=True, text=True, timeout=600)


def enrol_hand(identifier, name, identity):
    enrolment = Enrolment(identifier)
    for seed in range(3):
        enrolment.add(identifier.read(render_hand(identity, seed)))
    enrolment.save(name)


def test_a_running_door_misses_nobody_during_a_push(config, store, identifier):
    enrol_hand(identifier, "Ada", 1)
    enrol_hand(identifier, "Bo", 2)
    with SimulatedReader(store.state) as reader, ThreadPoolExecutor() as pool:
        rounds, models = [], []

        def present_everyone():
            reader.skip(10)  # the door relocks
            answers = (reader.present(Scene(each, seed=10 + len(rounds) % 4)) for each in (1, 2, 3))
            rounds.append(
                [answer.person if answer.kind == "admitted" else None for answer in answers]
            )
            models.append(reader.health().model)

        present_everyone()
        pushing = pool.submit(push, config, good(), 1, "deploy")
        while not pushing.done():
            present_everyone()
            wait([pushing], timeout=0.3)
        present_everyone()
        activate(store, replace(good(), weights=b"not a network"), 2)  # it goes back by itself
        present_everyone()
    pushed = pushing.result()
    assert pushed.returncode == 0, pushed.stdout
    assert "deploy: Deriving templates: 2 of 2 palms" in pushed.stdout
    assert pushed.stdout.endswith(f"deploy: Active: model {good().id}, version 1\n")
    assert rounds == [["Ada", "Bo", None]] * len(rounds)
    assert list(dict.fromkeys(models)) == [load_model().id, good().id]


def test_push_reports_each_host_and_carries_on(config, store):
    activate(store, good(), 1)
    pushed = push(config, good(), 1, "unplugged", "impostor", "login")
    assert pushed.returncode == 1
    unplugged, impostor, login = (
        line for line in pushed.stdout.splitlines() if "FAILED" in line or "Active" in line
    )
    assert unplugged.startswith("unplugged: FAILED") and "Connection refused" in unplugged
    assert impostor.startswith("impostor: FAILED") and "Host key verification" in impostor
    assert login.startswith("login: Active")
    assert pushed.stderr == "Error: 2 of 3 readers failed: unplugged, impostor\n"


def test_an_older_version_goes_through_only_when_asked(config, store):
    activate(store, good(), 5)
    refused = push(config, good(1), 4, "deploy")
    assert refused.returncode == 1 and "FAILED: the bundle's version 4 is older" in refused.stdout
    assert push(config, good(1), 4, "deploy", "--allow-older").returncode == 0
    assert store.models.installed()[0].id == good(1).id


def test_a_cut_connection_leaves_a_whole_model_and_can_be_retried(config, store, door):
    (bundle := config.with_name("model.bundle")).write_bytes(packed(good()))
    with (
        bundle.open("rb") as file,
        subprocess.Popen(
            ["ssh", "-F", config, "deploy"], stdin=file, stdout=subprocess.PIPE
        ) as ssh,
    ):
        assert ssh.stdout.readline().startswith(b"Trying")
        ssh.kill()
    with (store.state / "models.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # waits for the reader's end to finish
        assert admitted(door, 1) == "Ada"
    assert push(config, good(), 1, "login").returncode == 0
    assert admitted(door, 1) == "Ada" and door.model.id == good().id


def test_the_deploy_key_does_nothing_else(config, store, door, tmp_path):
    for request in (
        [],
        ["palmlatch people list"],
        ["palmlatch unlock"],
        ["palmlatch model rollback"],
        [f"palmlatch model receive --state {tmp_path}/other"],
        [f"palmlatch model receive; touch {tmp_path}/other"],
    ):
        ssh = ["ssh", "-F", config, "deploy", *request]
        refused = subprocess.run(
            ssh, input="palmlatch people list\n", capture_output=True, text=True
        )
        assert (refused.returncode, refused.stdout) == (1, "")
        assert ("only a model can be sent" if request else "not a bundle") in refused.stderr
    assert not (tmp_path / "other").exists()
