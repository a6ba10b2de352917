import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from device.door.access import Refusal
from device.enrolment import Enrolment
from device.identification import Identifier, Outcome
from device.recognition.crop import Crop
from device.recognition.pipeline import Recogniser
from device.simulation.hands import render_hand
from device.storage.database import StorageError
from device.storage.palms import Frame
from device.storage.store import Store
from tests.device.storage.readers import admitted, enrol, files, roi, tamper


@pytest.fixture
def door(identifier):
    """A running reader, with Ada enrolled by another process."""
    enrol(identifier, "Ada", 1)
    with Store(identifier.store.state) as store:
        yield Identifier(store)


def test_owner_stranger_and_no_hand(door):
    frames = [roi(1, 9), roi(2, 9)]
    decisions = [door.identify(frame, None, cropped=True) for frame in frames]
    decisions.append(door.identify(np.zeros((576, 768), np.uint8), None))
    assert [(each.outcome, each.admitted, bool(each.person)) for each in decisions] == [
        (Outcome.MATCH, True, True),
        (Outcome.NO_MATCH, False, False),
        (Outcome.UNUSABLE, False, False),
    ]


def test_changes_apply_before_the_next_presentation_without_a_rebuild(door, identifier):
    people, gallery = identifier.store.people, door.gallery
    enrol(identifier, "Bob", 2)
    assert admitted(door, 2) == "Bob"
    people.change("Bob", new_name="Rob")
    assert admitted(door, 2) == "Rob"
    people.change("Rob", enabled=False)
    assert door.identify(roi(2, 9), None, cropped=True).reason is Refusal.DISABLED
    people.remove(people.named("Ada"))
    assert admitted(door, 1) is None
    assert door.gallery is gallery and len(gallery) == 1


def test_a_schedule_changed_by_command_applies_at_once(door, store):
    monday_noon = datetime(2030, 1, 7, 12)
    store.people.change("Ada", schedule=store.schedules.set("office", "mon 08:00-18:00"))
    assert (admitted(door, 1, monday_noon), admitted(door, 1, None)) == ("Ada", None)
    store.schedules.set("Office", "tue 08:00-18:00")
    assert admitted(door, 1, monday_noon) is None


def test_someone_removed_between_reading_and_deciding_is_refused(door, store):
    sample = door.read(roi(1, 9), cropped=True)
    store.people.remove(store.people.named("Ada"))
    assert not door.decide(sample, None).admitted


def test_a_palm_moved_to_an_owner_opens_nothing_and_is_reported(door, identifier):
    eve = enrol(identifier, "Eve", 2).person
    assert admitted(door, 2) == "Eve"
    ada = door.store.people.named("Ada")
    tamper(door.store.state, "UPDATE palms SET person_id = ? WHERE person_id = ?", ada.id, eve.id)
    assert (admitted(door, 2), admitted(door, 1)) == (None, "Ada")
    assert ["does not decrypt" in fault for fault in door.damaged.values()] == [True]


def test_starting_and_deciding_write_nothing(door):
    def written():
        paths = [door.store.state, *door.store.state.iterdir()]
        return {path: path.stat().st_mtime_ns for path in paths}, files(door.store.state)

    before = written()
    with Store(door.store.state) as store:
        assert admitted(Identifier(store), 1) == "Ada"
    assert written() == before


@pytest.mark.parametrize("loss", ["DELETE FROM templates", "UPDATE templates SET template = 'x'"])
def test_lost_templates_are_derived_and_cached_again(door, store, monkeypatch, loss):
    tamper(store.state, loss)
    assert admitted(Identifier(store), 1) == "Ada"
    monkeypatch.setattr(Recogniser, "reread", None)
    assert admitted(Identifier(store), 1) == "Ada"


def test_owners_enter_when_the_cache_cannot_be_written(door, store):
    tamper(store.state, "DELETE FROM templates")
    with store.vault.reading() as sql:
        sql.execute("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(store.vault.path)) as backup:
        backup.execute("BEGIN IMMEDIATE")
        assert admitted(Identifier(store), 1) == "Ada"


def test_templates_derived_after_a_shift_of_the_locator_still_match(identifier, store):
    enrolment = Enrolment(identifier)
    enrolment.add(identifier.read(render_hand(1, 0)))
    ada = enrolment.save("Ada").person
    (palm,) = store.palms.of(ada)
    crop = Crop.from_bytes(store.palms.frames(palm)[0].crop)
    marks = crop.landmarks
    # Where an older, worse locator put the ROI: too far off to match as it stands.
    shifted = replace(marks, centre=(marks.centre[0] + 0.25 * marks.size_px, marks.centre[1]))
    old = replace(crop, landmarks=replace(shifted, angle_rad=marks.angle_rad + 0.3))
    store.palms.remove(ada, palm)
    store.palms.add(ada, None, [Frame(replace(old, locator_version=9999).to_bytes())])
    assert identifier.identify(render_hand(1, 1), None).admitted


def test_a_vanished_database_is_a_fault_that_clears(door):
    path = door.store.vault.path
    hidden = path.rename(path.with_name("hidden"))
    with pytest.raises(StorageError, match="missing"):
        admitted(door, 1)
    hidden.rename(path)
    assert admitted(door, 1) == "Ada"
