import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from device.errors import PalmlatchError
from device.storage.database import StorageError
from device.storage.palms import MAX_FRAMES, DamagedPalmError, Frame
from device.storage.store import Store
from tests.device.storage.readers import add_noise, files, names, tamper


def test_files_are_private_and_hold_no_plain_palm(store):
    _, palm, frames = add_noise(store, "Ada")
    assert [frame.crop for frame in store.palms.frames(palm)] == [each.crop for each in frames]
    assert store.state.stat().st_mode & 0o777 == 0o700
    key = (store.state / "key").read_bytes()
    for path, content in files(store.state).items():
        assert path.stat().st_mode & 0o777 == 0o600
        assert frames[0].crop[:16] not in content
        assert frames[0].templates["m"][:16] not in content
        assert (key in content) == (path.name == "key")


def test_opening_never_creates(tmp_path):
    with pytest.raises(StorageError, match="holds no reader's data"):
        Store(tmp_path)
    assert not files(tmp_path)


def test_racing_creators_end_with_one_key(tmp_path):
    def create(name):
        with Store(tmp_path / "state", create=True) as store:
            add_noise(store, name)

    with ThreadPoolExecutor() as pool:
        list(pool.map(create, "abcd"))
    with Store(tmp_path / "state") as store:
        assert (names(store), store.damaged_palms()) == (list("abcd"), [])


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("key", None, "key .* is missing"),
        ("key", lambda data: b"", "not this database's key"),
        ("key", lambda data: data[::-1], "not this database's key"),
        ("people.db", None, "people.db is missing"),
        ("people.db", lambda data: b"", "damaged"),
        ("people.db", lambda data: data[:9000], "damaged"),
        ("people.db", lambda data: data[::-1], "damaged"),
        ("people.db", lambda data: data.replace(b"TABLE people", b"\xffABLE people"), "damaged"),
        ("people.db", lambda data: data[:63] + b"\2" + data[64:], "format 2; upgrade"),
    ],
)
def test_damage_is_reported_and_never_replaced(store, name, spoil, message):
    add_noise(store, "Ada")
    path = store.state / name
    path.write_bytes(spoil(path.read_bytes())) if spoil else path.unlink()
    before = files(store.state)
    with pytest.raises(StorageError, match=message):
        Store(store.state, create=True)
    assert files(store.state) == before


@pytest.mark.parametrize("table", ["palms", "frames"])
def test_a_row_moved_to_another_person_does_not_decrypt(store, table):
    ada, ada_palm, _ = add_noise(store, "Ada")
    _, eve_palm, _ = add_noise(store, "Eve")
    if table == "palms":
        tamper(store.state, "UPDATE palms SET person_id = ?", ada.id)
    else:
        tamper(store.state, "UPDATE frames SET palm_id = ?", ada_palm.id)
    moved = store.palms.get(eve_palm.id if table == "palms" else ada_palm.id)
    assert store.palms.templates(moved, "m") is None
    with pytest.raises(DamagedPalmError, match="filed under Ada"):
        store.palms.frames(moved)


def test_a_garbled_value_is_reported_as_damage(store):
    add_noise(store, "Ada")
    tamper(store.state, "UPDATE people SET changed_at = '{'")
    with pytest.raises(StorageError, match="a row is garbled"):
        store.people.all()


def test_a_failed_enrolment_leaves_no_person_and_no_log_line(store):
    with pytest.raises(KeyboardInterrupt), store.vault.writing():
        add_noise(store, "Ada")
        raise KeyboardInterrupt
    assert (names(store), list(store.log.events())) == ([], [])


def test_a_full_card_is_named_and_loses_nothing(store):
    add_noise(store, "Ada")
    with store.vault.reading() as sql:
        sql.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="free space"):
        add_noise(store, "Bob", crop_bytes=50_000)
    assert (names(store), store.damaged_palms()) == (["Ada"], [])


def test_fresh_frames_displace_the_oldest_even_if_the_clock_went_back(store, monkeypatch):
    person, palm, frames = add_noise(store, "Ada")
    monkeypatch.setattr("time.time", lambda: 1000.0)
    fresh = [Frame(bytes([number])) for number in range(MAX_FRAMES - 1)]
    store.palms.add_frames(person, palm, fresh)
    assert [each.id for each in store.palms.frames(palm)] == [f.id for f in frames[1:] + fresh]


def test_removal_leaves_nothing_readable_in_any_file(store):
    rng = random.Random(0)
    with store.vault.writing():
        sizes = [(rng.randrange(2000, 30_000), rng.randrange(300, 5000)) for _ in range(120)]
        people = [add_noise(store, f"name {at}", *size)[0] for at, size in enumerate(sizes)]
    everything = "SELECT crop FROM frames UNION ALL SELECT template FROM templates"
    before = set(tamper(store.state, everything))
    leaving = rng.sample(people, 80)
    for start in range(0, 80, 10):
        with store.vault.writing():
            for person in leaving[start : start + 10]:
                store.people.remove(person)
    erased = [sealed for (sealed,) in before - set(tamper(store.state, everything))]
    left = b"".join(files(store.state).values())
    assert len(erased) == 320
    assert [sealed for sealed in erased if sealed[-12:] in left] == []
    assert [sealed for sealed in erased if sealed[:12] in left] == []
    assert len(store.people.tombstones()) == 80


def test_an_abandoned_staging_folder_is_swept_away(store):
    (abandoned := store.state / ".staging-x").mkdir()
    (abandoned / "people.db").write_text("palms")
    Store(store.state).close()
    assert not abandoned.exists()


def test_a_restore_killed_half_way_through_its_move_is_finished(store, tmp_path):
    with Store(tmp_path / "other", create=True) as other:
        add_noise(other, "Bob")
    other.state.rename(store.state / "incoming")
    (store.state / "incoming/key").replace(store.state / "key")
    assert (names(store), store.damaged_palms()) == (["Bob"], [])


@pytest.mark.parametrize(
    "name", ["李明", "Zoë O'Neil", "مریم\u200cجان", "'); DROP TABLE people;--"]
)
def test_names_in_any_script(store, name):
    add_noise(store, f" {name} ")
    assert store.people.named(name).name == name


@pytest.mark.parametrize("name", ["ZOË", "Zoe\u0308", " zoë\u200b", "Ｚoë"])
def test_a_name_that_looks_the_same_is_taken(store, name):
    add_noise(store, "Zoë")
    with pytest.raises(PalmlatchError, match="already named Zoë"):
        add_noise(store, name)


@pytest.mark.parametrize(
    "name", ["", " \u200b", "a\nb", "\x1b[2J", "\u202eadA", "\udcff", "a" * 101]
)
def test_unfit_names_are_refused(store, name):
    with pytest.raises(PalmlatchError, match="name"):
        add_noise(store, name)


def test_made_up_names_are_not_reused(store):
    add_noise(store, store.people.unused_name())
    store.people.remove(add_noise(store, store.people.unused_name())[0])
    assert (names(store), store.people.unused_name()) == (["Person 1"], "Person 3")


def test_killed_commands_lose_nothing():
    script = Path(__file__).parents[3] / "benchmarks/kills.py"
    run = subprocess.run([sys.executable, script, "--kills=8"], capture_output=True, text=True)
    assert "8 kills lost nothing" in run.stdout, run.stderr


def test_commands_without_recognition_load_no_numpy():
    modules = ", ".join(f"device.commands.{name}" for name in ("people", "log", "backup", "enrol"))
    code = f"import sys, {modules}; print({{'numpy', 'cv2', 'PIL'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"set()\n"
