from device.storage import audit
from device.storage.audit import Event, Kind
from tests.device.storage.readers import add_noise, names


def enter(store, person, scores, recogniser="m"):
    for score in scores:
        event = Event(Kind.ADMITTED, "", person.name, person.id, score, threshold=0.4)
        store.log.record_admission(event, recogniser)
    return store.log.entries()[person.id].falling


def test_the_log_stops_growing_and_keeps_the_newest(store, monkeypatch):
    monkeypatch.setattr(audit, "MAX_EVENTS", 2500)
    sizes = []
    for batch in range(12):
        store.log.append([Event(Kind.DOOR, "x" * 999, time=batch * 500 + at) for at in range(500)])
        sizes.append(store.log.path.stat().st_size)
    assert [event.time for event in store.log.events()] == list(range(3500, 6000))
    assert sizes[-1] < 1.02 * sizes[6] < 2500 * 500


def test_filters(store):
    kinds = [Kind.ADMITTED, Kind.ALARM, Kind.REFUSED, Kind.ADMITTED]
    people = [("Old", "1"), (None, None), ("Ada", "1"), ("Bob", "2")]
    store.log.append([Event(kinds[at], "", *people[at], time=at) for at in range(4)])

    def times(**filters):
        return [event.time for event in store.log.events(**filters)]

    assert times(kinds=[Kind.ALARM, Kind.REFUSED]) == [1, 2]
    assert times(since=1, until=3) == [1, 2]
    assert times(person="ADA") == [2]
    assert times(person="Ada", person_id="1") == [0, 2]
    assert times(last=2) == [2, 3]
    assert times(kinds=[Kind.ADMITTED], last=9) == [0, 3]


def test_scores_fall_only_when_they_stay_low(store):
    ada, *_ = add_noise(store, "Ada")
    assert not enter(store, ada, [0.8] * 10 + [0.41])
    assert enter(store, ada, [0.5] * 5)
    assert not enter(store, ada, [0.8] * 3)
    assert not enter(store, ada, [0.5] * 12, recogniser="another scale")


def test_removal_works_without_the_log_and_says_so(store, caplog):
    ada, *_ = add_noise(store, "Ada")
    store.log.path.write_bytes(b"not a database")
    store.people.remove(ada)
    assert names(store) == []
    assert "not logged" in caplog.text
    store.log.path.unlink()
    store.log.record(Kind.SERVICE, "started")
    assert [event.detail for event in store.log.events()] == ["started"]


def test_removal_forgets_their_entries(store):
    ada, *_ = add_noise(store, "Ada")
    enter(store, ada, [0.8])
    store.people.remove(ada)
    assert store.log.entries() == {}
