import pytest

from device.identification import Identifier
from device.merging import Merged, merge_people
from device.storage.palms import MAX_FRAMES
from device.storage.store import Store
from tests.device.storage.readers import admitted, enrol, files, names, tamper


@pytest.fixture
def front(identifier):
    enrol(identifier, "Ada", 1, side="left")
    return identifier


@pytest.fixture
def back(tmp_path):
    with Store(tmp_path / "back", create=True) as store:
        yield Identifier(store)


def test_one_enrolment_serves_two_doors_and_merging_again_changes_nothing(front, back):
    enrol(back, "Bob", 2)
    assert merge_people(back, front.store) == Merged(added=1)
    assert (admitted(back, 1), admitted(back, 2)) == ("Ada", "Bob")
    before = files(back.store.state)
    assert merge_people(back, front.store) == Merged()
    assert files(back.store.state) == before


def test_a_removal_spreads_and_nothing_revives_it(front, back):
    merge_people(back, front.store)
    back.store.people.remove(back.store.people.named("Ada"))
    front.store.people.change("Ada", admin=True)
    assert merge_people(back, front.store) == Merged()
    assert merge_people(front, back.store) == Merged(removed=1)
    assert (admitted(front, 1), admitted(back, 1)) == (None, None)


def test_a_removed_palm_stays_removed(front, back):
    ada = enrol(front, "Ada", 2, side="right").person
    merge_people(back, front.store)
    back.store.palms.remove(ada, back.store.palms.of(ada)[1])
    merge_people(back, front.store)
    merge_people(front, back.store)
    assert [admitted(door, palm) for door in (front, back) for palm in (1, 2)] == ["Ada", None] * 2


def test_the_later_rules_win_even_from_a_reader_whose_clock_is_behind(front, back, monkeypatch):
    merge_people(back, front.store)
    monkeypatch.setattr("time.time", lambda: 1000.0)
    back.store.people.change("Ada", enabled=False)
    assert merge_people(back, front.store) == Merged()
    assert merge_people(front, back.store) == Merged(updated=1)
    assert (admitted(front, 1), admitted(back, 1)) == (None, None)


def test_a_later_rename_does_not_undo_a_disabling(front, back):
    merge_people(back, front.store)
    back.store.people.change("Ada", enabled=False)
    front.store.people.change("Ada", new_name="Ada L")
    merge_people(back, front.store)
    merge_people(front, back.store)
    assert front.store.people.all() == back.store.people.all()
    assert back.store.people.named("Ada L").terms == "disabled"


def test_schedules_follow_their_people_and_leave_local_ones_alone(front, back):
    def hours():
        return {each.name: each.hours for each in back.store.schedules.all()}

    back.store.schedules.set("office", "sat 09:00-10:00")
    front.store.people.change("Ada", schedule=front.store.schedules.set("office", "mon 8:00-9:00"))
    merge_people(back, front.store)
    front.store.schedules.set("office", "tue 08:00-09:00")
    merge_people(back, front.store)
    assert hours() == {"office": "sat 09:00-10:00", "office 2": "tue 08:00-09:00"}
    assert back.store.people.named("Ada").terms == "schedule office 2"


def test_both_doors_end_with_the_newest_frames(front, back):
    merge_people(back, front.store)
    enrol(front, "Ada", 1, [2, 3, 4])
    enrol(back, "Ada", 1, [5, 6, 7])
    merge_people(back, front.store)
    merge_people(front, back.store)
    (palm,) = front.store.palms.all()
    assert front.store.palms.frames(palm) == back.store.palms.frames(palm)
    assert len(front.store.palms.frames(palm)) == MAX_FRAMES


@pytest.mark.parametrize(("name", "palm", "reason"), [("ada", 2, "name"), ("Eve", 1, "as Eve")])
def test_a_clash_of_name_or_palm_is_listed_and_the_rest_merged(front, back, name, palm, reason):
    enrol(back, name, palm, [5, 6])
    enrol(front, "Cy", 3)
    ((who, why),) = merge_people(back, front.store).left_out
    assert who == "Ada" and reason in why
    assert set(names(back.store)) == {name, "Cy"}


def test_a_disabling_arrives_despite_a_clash_of_name_and_a_damaged_palm(front, back):
    merge_people(back, front.store)
    enrol(back, "Bob", 2)
    enrol(front, "Ada", 1, [2])
    front.store.people.change("Ada", new_name="Bob", enabled=False)
    tamper(front.store.state, "UPDATE frames SET crop = x'00'")
    assert len(merge_people(back, front.store).left_out) == 2
    assert (admitted(back, 1), admitted(back, 2)) == (None, "Bob")
