import pytest

from device.errors import PalmlatchError
from device.identification import Identifier
from device.model_files import load_model
from device.shipping.installing import roll_back
from device.storage.audit import Kind
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import PUBLIC, cached_models, install
from tests.device.storage.readers import admitted, enrol, tamper


def versions(store):
    return [each.version for each in store.models.installed()]


def test_people_enrolled_or_removed_during_the_trial_are_followed(store, door):
    def meanwhile(line):
        assert admitted(door, 1) == "Ada" and door.model.id == load_model().id
        if line == "Deriving templates: 0 of 2 palms":
            store.people.remove(store.people.named("Bo"))
            enrol(door, "Cy", 3)
        if line == "Switching":
            enrol(door, "Di", 4)

    install(store, good(), report=meanwhile)
    assert [admitted(door, each) for each in range(1, 6)] == ["Ada", None, "Cy", "Di", None]
    assert door.model.id == good().id
    assert tamper(store.state, "SELECT count(DISTINCT frame_id) FROM templates") == [(6,)]


@pytest.mark.usefixtures("no_trial")
class TestAfterTheTrial:
    def test_an_older_version_is_installed_only_when_asked(self, store, door):
        install(store, good(), 5)
        with pytest.raises(PalmlatchError, match="version 4 is older than the active 5"):
            install(store, good(1), 4)
        install(store, good(1), 4, allow_older=True)
        assert versions(store) == [4, 5]

    def test_installing_twice_keeps_the_way_back(self, store, door):
        for model, version in [(good(), 1), (good(1), 2), (good(1), 2)]:
            install(store, model, version)
        assert versions(store) == [2, 1]

    def test_old_models_and_their_templates_are_pruned(self, store, door):
        for version in (1, 2, 3):
            install(store, good(version), version)
        assert versions(store) == [3, 2]
        assert cached_models(store) == {good(3).id, good(2).id}

    def test_a_key_untrusted_during_the_trial_installs_nothing(self, store, door):
        def untrust(line):
            if line == "Switching":
                store.models.untrust(PUBLIC)

        with pytest.raises(PalmlatchError, match="untrusted key"):
            install(store, good(), report=untrust)
        assert versions(store) == [] and cached_models(store) == {load_model().id}
        assert "not installed" in list(store.log.events(kinds=[Kind.MODEL]))[-1].detail

    def test_rollback_keeps_people_as_they_are_now(self, store, door):
        install(store, good(1), 1)
        install(store, good(2), 2)
        store.people.remove(store.people.named("Bo"))
        enrol(door, "Cy", 3)
        for model in (good(1), load_model()):
            roll_back(store, print)
            assert cached_models(store) == {model.id}
            assert [admitted(door, each) for each in (1, 2, 3)] == ["Ada", None, "Cy"]
            assert door.model.id == model.id
        with pytest.raises(PalmlatchError, match="none before it"):
            roll_back(store, print)

    def test_rollback_passes_a_damaged_earlier_model(self, store, door):
        install(store, good(1), 1)
        install(store, good(2), 2)
        tamper(store.state, "UPDATE models SET weights = 7 WHERE version = 1")
        roll_back(store, print)
        assert Identifier(store).model.id == load_model().id
