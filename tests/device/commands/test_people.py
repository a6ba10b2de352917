"""`enrol`, `identify`, `people`, `schedule` and `log`, as typed."""

import csv
import json
from datetime import datetime

import pytest
from PIL import Image

from device.simulation.hands import render_hand
from device.storage.audit import Event, Kind
from tests.device.storage.readers import (
    add_noise,
    admitted,
    files,
    names,
    palmlatch,
    save_images,
)


def listed(state):
    return {
        each["name"]: each
        for each in json.loads(palmlatch(state, "people", "list", "--json").stdout)
    }


def test_whole_hands_are_enrolled_and_identified_in_any_format(tmp_path):
    state = tmp_path / "new/state"
    images = {"a.png": (1, 0), "b.png": (1, 1), "c.jpg": (1, 2), "d.tif": (1, 2), "e.bmp": (2, 0)}
    for name, hand in images.items():
        Image.fromarray(render_hand(*hand)).convert("RGB").save(tmp_path / name)
    Image.new("L", (768, 576)).save(tmp_path / "f.png")
    enrolled = palmlatch(state, "enrol", "Ada", tmp_path / "a.png", tmp_path / "b.png")
    assert enrolled.stdout == "Enrolled Ada: 1 palm, 2 frames.\n"
    probes = [str(tmp_path / name) for name in ("c.jpg", "d.tif", "gone.png", "e.bmp", "f.png")]
    output = palmlatch(state, "identify", "--json", *probes, status=1).stdout
    lines = [json.loads(line) for line in output.splitlines()]
    assert [line["image"] for line in lines] == probes
    assert [(line["decision"], line["person"], bool(line["reason"])) for line in lines] == [
        ("match", "Ada", False),
        ("match", "Ada", False),
        ("unusable", None, True),
        ("no_match", None, True),
        ("unusable", None, True),
    ]
    assert lines[0]["score"] > lines[3]["score"] and lines[0]["elapsed_ms"] > 0
    assert "unusable: " in palmlatch(state, "identify", probes[-1]).stdout


@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x1a\n", b"text"])
def test_a_bad_file_gets_one_line_and_changes_nothing(store, tmp_path, content):
    bad = tmp_path / "bad.png"
    if content is not None:
        bad.write_bytes(content)
    before = files(store.state)
    good = save_images(tmp_path, 1, [0, 1])
    result = palmlatch(store.state, "enrol", "Ada", "--cropped", *good, bad, status=1)
    assert result.output.startswith(f"Error: {bad}: ") and result.output.count("\n") == 1
    assert files(store.state) == before


def test_import_enrols_all_it_can_lists_the_rest_and_can_be_repeated(identifier, store, tmp_path):
    root = tmp_path / "people"
    save_images(root / "Ada/deep/er", 1, range(8))
    save_images(root / "Ada", 2, [0])
    (root / "Ada/notes.txt").touch()
    save_images(root / "Bob", 3, [0])
    (root / "Bob/cut.jpg").write_bytes(b"\xff\xd8\xff")
    save_images(root / "Copy", 1, [20, 21])
    save_images(root / "bob", 4, [0, 1])
    save_images(root / ".trash", 5, [0])
    (root / "Empty").mkdir()
    (root / "README").touch()
    output = palmlatch(store.state, "people", "import", "--cropped", root).stdout
    for expected in ("2-0.png", "cut.jpg", "Copy: not", "Empty: not", "bob: not", "2 people enr"):
        assert expected in output
    assert "notes.txt" not in output
    assert [admitted(identifier, palm) for palm in (1, 2, 3, 4, 5)] == [
        "Ada",
        None,
        "Bob",
        None,
        None,
    ]
    before = files(store.state)
    assert "0 frames stored" in palmlatch(store.state, "people", "import", "--cropped", root).stdout
    assert files(store.state) == before


def test_an_import_that_enrols_nobody_fails(store, tmp_path):
    save_images(tmp_path / "flat", 1, [0])
    assert (
        "no folders"
        in palmlatch(store.state, "people", "import", tmp_path / "flat", status=1).stderr
    )
    (tmp_path / "flat/Ada").mkdir()
    assert (
        "nobody" in palmlatch(store.state, "people", "import", tmp_path / "flat", status=1).stderr
    )


def test_rules_are_set_listed_and_lifted(store):
    def run(line, status=0):
        return palmlatch(store.state, *line.split(), status=status).output

    add_noise(store, "Ada")
    assert run("schedule set office mon-fri 8:00-18:00") == "office: mon-fri 08:00-18:00\n"
    run("people set ada --admin --from 2030-01-01 --until 2030-01-31 --schedule Office")
    run("people disable Ada")
    run("people rename Ada 李明")
    assert store.people.named("李明").rules.valid_until == datetime(2030, 2, 1).timestamp()
    assert listed(store.state)["李明"]["palms"] == [{"side": "left", "frames": 2}]
    assert "administrator, disabled, from 2030-01-01 00:00" in run("people list")
    assert "still limits 1 person" in run("schedule remove office", 1)
    assert "could never enter" in run("people set 李明 --until 2029-01-01", 1)
    assert "not a date" in run("people set 李明 --until 01/02/2030", 1)
    assert "no schedule is named" in run("people set 李明 --schedule ofice", 1)
    assert "no schedule" in run("schedule set None mon 8:00-9:00", 1)
    run("people set 李明 --no-admin --from none --until none --schedule none")
    assert run("people enable 李明") == "李明: no limits.\n"
    run("schedule remove office")
    assert run("schedule list --json") == "[]\n"
    assert len(json.loads(run("log --json --person 李明"))) == 6


def test_removal_asks_first(store):
    ada, *_ = add_noise(store, "Ada")
    store.palms.add(ada, "right", [])
    for typed in ("n\n", ""):
        assert (
            "--yes"
            in palmlatch(store.state, "people", "remove", "Ada", typed=typed, status=1).stderr
        )
    palmlatch(store.state, "people", "remove", "Ada", "--hand", "right", typed="y\n")
    palmlatch(store.state, "people", "remove", "Ada", "--hand", "left", "--yes", status=1)
    assert [palm.side for palm in store.palms.all()] == ["left"]
    palmlatch(store.state, "people", "remove", "Ada", "--yes")
    assert names(store) == []
    palmlatch(store.state, "people", "remove", "Ada", "--yes", status=1)


def test_the_list_shows_the_last_entry_at_the_door_and_survives_a_damaged_log(identifier, tmp_path):
    store = identifier.store
    palmlatch(store.state, "enrol", "Ada", "--cropped", *save_images(tmp_path, 1, [0]))
    palmlatch(store.state, "identify", "--cropped", *save_images(tmp_path, 1, [1]))
    assert listed(store.state)["Ada"]["last_entry"] is None
    ada = store.people.named("Ada")
    store.log.record_admission(Event(Kind.ADMITTED, "", ada.name, ada.id, 0.5, 0.2), "model")
    assert listed(store.state)["Ada"]["last_entry"].startswith("20")
    store.log.path.write_text("damaged")
    assert list(listed(store.state)) == ["Ada"]
    assert "log.db is damaged" in palmlatch(store.state, "log", status=1).stderr


def test_names_stay_text_in_a_spreadsheet_and_a_terminal(store):
    people = ["=1+1", "@SUM(A1)", "007", "a;=1", 'Zoë, "Z"']
    store.log.append([Event(Kind.ADMITTED, "\x1b[2J", name) for name in people])
    text = palmlatch(store.state, "log", "--csv").stdout_bytes.decode("utf-8-sig")
    cells = [row["person"] for row in csv.DictReader(text.splitlines())]
    assert cells == ["'=1+1", "'@SUM(A1)", "'007", "a;'=1", 'Zoë, "Z"']
    events = json.loads(palmlatch(store.state, "log", "--json").stdout)
    assert [event["person"] for event in events] == people
    assert "\\x1b[2J" in palmlatch(store.state, "log").stdout
