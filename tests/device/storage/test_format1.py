"""A synthetic reader and its backup, as format 1 wrote them. Never make these files again:
every later version must open them as they are."""

import json
import shutil
from pathlib import Path

import pytest

from device.storage.store import Store
from tests.device.storage.readers import palmlatch

FIXTURES = Path(__file__).with_name("format1")


@pytest.fixture(params=["folder", "restore", "restore --people"])
def state(request, tmp_path):
    state = tmp_path / "state"
    if request.param == "folder":
        shutil.copytree(FIXTURES / "state", state)
    else:
        command = request.param.split()
        palmlatch(state, *command, FIXTURES / "reader.backup", passphrase="format one")
    return state


def test_its_people_keep_their_palms_and_rules(state):
    def identified(*arguments):
        line = json.loads(palmlatch(state, "identify", "--json", *arguments).stdout)
        return line["person"], line["admitted"]

    assert identified(FIXTURES / "hand.jpg") == ("Ada", True)
    assert identified("--cropped", FIXTURES / "roi.png") == ("李明", False)
    with Store(state) as store:
        ada, ming = store.people.all()
        assert (ada.terms, len(store.people.tombstones())) == ("administrator", 1)
        assert (ming.rules.valid_from, ming.rules.valid_until) == (1.9e9, 2e9)
        assert ming.rules.schedule.hours == "fri-sun 22:00-06:00"


@pytest.mark.parametrize("state", ["folder", "restore"], indirect=True)
def test_it_keeps_its_log_model_and_keys(state):
    with Store(state) as store:
        assert [event.person for event in store.log.events(kinds=["admitted"])] == ["Ada"]
        assert list(store.log.entries()) == [store.people.named("Ada").id]
        assert [each.model().id for each in store.models.installed()] == ["60ffd6aef65a"]
        assert [key.name for key in store.models.trusted_keys().values()] == ["fixture"]
