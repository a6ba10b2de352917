"""Each fault at each step leaves the old model or the new one, whole, and the way open to retry."""

import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from device.errors import PalmlatchError
from device.identification import Identifier
from device.shipping import installing
from device.storage.store import Store
from tests.device.shipping.faults import STEPS, TRIAL_STEPS, FaultyInstall, full_disk
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import activate, cached_models, install, quick_trial
from tests.device.storage.readers import admitted

OLD, NEW = good(1), good(2)
ROOT = Path(__file__).parents[3]


@pytest.fixture
def assert_whole(store, door, monkeypatch):
    activate(store, OLD, 1)
    door.refresh()

    def check(model):
        with Store(store.state) as restarted:
            restarted.vault.check()
            for identifier in (door, Identifier(restarted)):
                assert [admitted(identifier, each) for each in (1, 2, 3)] == ["Ada", "Bo", None]
                assert identifier.model.id == model.id
        monkeypatch.setattr(installing, "run_trial", quick_trial(store))
        install(store, NEW, 2)
        assert [each.id for each in store.models.installed()] == [NEW.id, OLD.id]
        assert cached_models(store) == {NEW.id, OLD.id}

    return check


def running(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.parametrize("step", STEPS)
def test_a_kill(store, assert_whole, step):
    command = [sys.executable, "-m", "tests.device.shipping.faults", store.state, step]
    killed = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    assert killed.returncode == -signal.SIGKILL
    deadline = time.monotonic() + 60
    while step in TRIAL_STEPS and running(int(killed.stdout)):
        assert time.monotonic() < deadline, "the trial outlived the install"
        time.sleep(0.01)
    assert_whole(NEW if step == "pruning" else OLD)


@pytest.mark.parametrize("step", STEPS)
def test_a_dropped_connection(store, assert_whole, step):
    def drop(install, reached):
        install.connected &= reached != step

    faulty = FaultyInstall(store, drop)
    with suppress(BrokenPipeError, PalmlatchError):
        faulty.run(until=step)
    assert not faulty.connected
    assert faulty.trial is None or faulty.trial.returncode is not None
    assert_whole(NEW if step in ("committing", "pruning") else OLD)


@pytest.mark.parametrize("step", STEPS)
def test_a_full_disk(store, assert_whole, step):
    def fill(install, reached):
        if reached == step:
            stack.enter_context(full_disk())
            if install.trial:
                with suppress(ProcessLookupError):
                    resource.prlimit(install.trial.pid, resource.RLIMIT_FSIZE, (0, 0))

    with ExitStack() as stack:
        if step != "pruning":
            stack.enter_context(pytest.raises(PalmlatchError, match="free space"))
        FaultyInstall(store, fill).run(until=step)
    assert_whole(NEW if step == "pruning" else OLD)


def test_a_second_push_or_a_rollback_at_every_step(store, assert_whole):
    def interfere(_, step):
        with Store(store.state) as second:
            if step == "receiving":  # nothing is under way yet, so it goes first
                install(second, OLD, 1)
                return
            with pytest.raises(PalmlatchError, match="under way"):
                install(second, good(3), 3)
            with pytest.raises(PalmlatchError, match="under way"):
                installing.roll_back(second, print)

    faulty = FaultyInstall(store, interfere)
    faulty.run()
    assert tuple(dict.fromkeys(faulty.steps)) == STEPS
    assert_whole(NEW)


def test_a_crash_of_the_trial(store, assert_whole):
    def crash(install, step):
        if step == "network":
            install.trial.kill()

    with pytest.raises(PalmlatchError, match="trial crashed or was killed"):
        FaultyInstall(store, crash).run()
    assert_whole(OLD)
