import pytest

from device.shipping import installing
from tests.device.shipping.shipments import PUBLIC, quick_trial
from tests.device.storage.readers import enrol


@pytest.fixture
def door(store, identifier):
    """A running identifier, on a reader that knows two people and trusts the tests' key."""
    store.models.trust(PUBLIC, "tests")
    enrol(identifier, "Ada", 1)
    enrol(identifier, "Bo", 2)
    return identifier


@pytest.fixture
def no_trial(store, monkeypatch):
    monkeypatch.setattr(installing, "run_trial", quick_trial(store))
