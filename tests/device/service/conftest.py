import shutil
from contextlib import ExitStack

import pytest

from device.enrolment import Enrolment
from device.identification import Identifier
from device.simulation.hands import render_hand
from device.simulation.reader import SimulatedReader
from device.storage.store import Store
from tests.device.service.people import ADA, BO


@pytest.fixture(scope="session")
def household(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("household"), create=True) as store:
        identifier = Identifier(store)
        for name, scene in {"Ada": ADA, "Bo": BO}.items():
            enrolment = Enrolment(identifier)
            for seed in range(3):
                enrolment.add(identifier.read(render_hand(scene.identity, seed)))
            enrolment.save(name, admin=name == "Ada")
    return store.state


@pytest.fixture
def state(household, tmp_path):
    """Ada, an administrator, and Bo; too deep for a socket's path."""
    return shutil.copytree(household, tmp_path / ("deep" * 30))


@pytest.fixture
def start(state):
    with ExitStack() as stack:

        def start(settings=""):
            (state / "settings.toml").write_text(settings)
            return stack.enter_context(SimulatedReader(state))

        yield start


@pytest.fixture
def reader(start):
    """Its lock stays released until the clock is skipped, however slow the machine."""
    return start("[lock]\nunlock_s = 30")
