import pytest

from device.identification import Identifier
from device.storage.store import Store


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state", create=True) as store:
        yield store


@pytest.fixture
def identifier(store):
    return Identifier(store)
