"""Every version must install this bundle. Never make it again: add another for a new format."""

from pathlib import Path

from tests.device.storage.readers import admitted, palmlatch

FIXTURE = Path(__file__).with_name("format1")


def test_a_bundle_of_format_1_installs(store, door):
    palmlatch(store.state, "model", "trust", FIXTURE / "key.pub")
    palmlatch(store.state, "model", "install", FIXTURE / "model.bundle")
    assert [admitted(door, each) for each in (1, 2, 3)] == ["Ada", "Bo", None]
    assert door.model.id == "f82aa153f2fe"
