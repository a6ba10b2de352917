import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from device.identification import Identifier
from device.model_files import load_model
from device.shipping import starting
from device.shipping.starting import MOST_DEATHS, start_active_model
from device.storage.audit import Kind
from tests.device.shipping.faults import full_disk
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import activate
from tests.device.storage.readers import admitted, tamper

DIES_WHILE_STARTING = """
import os, pathlib, sys
from device.recognition.pipeline import Recogniser
from device.shipping.starting import start_active_model
from device.storage.store import Store
Recogniser.reread = lambda *_: os.kill(os.getpid(), 9)
start_active_model(Store(pathlib.Path(sys.argv[1])))
"""
BROKEN = replace(good(), weights=b"not a network")


def die_while_starting(store):
    died = subprocess.run([sys.executable, "-c", DIES_WHILE_STARTING, store.state])
    assert died.returncode == -signal.SIGKILL


def test_a_running_reader_returns_from_a_model_that_does_not_load(store, door):
    activate(store, good(), 1)
    activate(store, BROKEN, 2)
    assert admitted(door, 1) == "Ada" and door.model.id == good().id
    assert [each.version for each in store.models.installed()] == [1]
    (event,) = store.log.events(kinds=[Kind.MODEL], last=1)
    assert event.detail.startswith("rolled back from version 2: it failed to start")


@pytest.mark.parametrize("damage", ["weights = x'00'", "card = x'ff'", "weights = 'text'"])
def test_damaged_models_give_way_to_the_built_in_one(store, door, damage):
    activate(store, good(1), 1)
    activate(store, good(2), 2)
    tamper(store.state, f"UPDATE models SET {damage}")
    restarted = Identifier(store)
    assert admitted(restarted, 1) == "Ada" and restarted.model.id == load_model().id


def test_it_returns_even_when_the_disk_is_full(store, door):
    activate(store, good(), 1)
    activate(store, BROKEN, 2)
    with full_disk():
        assert admitted(door, 1) == "Ada"
    assert door.model.id == good().id


def test_only_deaths_in_a_row_withdraw_a_model(store):
    activate(store, good())
    die_while_starting(store)
    assert start_active_model(store)[0].id == good().id
    assert not list(store.state.glob(".starting*"))
    for _ in range(MOST_DEATHS):
        die_while_starting(store)
    assert start_active_model(store)[0].id == load_model().id
    assert store.models.installed() == [] and not list(store.state.glob(".starting*"))


def test_attempts_still_under_way_are_not_deaths(store):
    activate(store, good())
    (installed,) = store.models.installed()
    with starting._attempt(store.state, installed), starting._attempt(store.state, installed):
        assert start_active_model(store)[0].id == good().id
