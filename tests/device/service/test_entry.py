"""Coming to the door, through the real two-process service."""

from dataclasses import replace
from pathlib import Path

from device.simulation.rig import Scene
from device.storage.audit import AuditLog
from tests.device.service.people import ADA, BO, ONE_ENTRY, STRANGER, admitted, logged
from tests.device.storage.readers import palmlatch


def test_owners_enter_strangers_do_not_and_all_is_logged(reader):
    assert [admitted(reader, hand) for hand in (ADA, STRANGER, BO)] == ["Ada", None, "Bo"]
    for _ in range(2):
        assert admitted(reader, replace(STRANGER, scale=0.3)) is None
    reader.press("exit_button")
    assert logged(reader) == [
        "admitted: Ada",
        "refused: not an enrolled palm",
        "admitted: Bo",
        "refused: unreadable: too far: move the hand closer",
        "door: unlocked: exit button",
    ]
    assert reader.lock_history == ["held", "released"] * 3 + ["held"]
    assert len(AuditLog(reader.state).entries()) == 2


def test_a_hand_left_in_view_unlocks_once_even_across_a_restart(reader):
    reader.show(ADA)
    reader.skip(30)
    assert [reader.show(ADA) for _ in range(4)] == [None] * 4
    reader.stop()
    reader.start()
    assert reader.show(ADA) is None
    assert reader.lock_history == ONE_ENTRY
    reader.withdraw()
    assert admitted(reader, ADA) == "Ada"


def test_owners_enter_in_any_light_but_not_from_a_screen(reader):
    for light in ({"sunlight": 1}, {"reflectance": 8}, {"reflectance": 0.1}, {"cobweb": True}):
        assert admitted(reader, replace(ADA, **light)) == "Ada", light
    assert reader.present(replace(ADA, sunlight=8)).reason == "too bright"
    for brightness in (0.2, 1):
        assert admitted(reader, replace(ADA, on_screen=True, reflectance=brightness)) is None


def test_a_waving_cobweb_keeps_no_owner_out(reader):
    for _ in range(40):
        reader.show(Scene(cobweb=True))
    assert "paused" not in [notice.kind for notice in reader.notices]
    for _ in range(15):
        reader.show(replace(ADA, cobweb=True))
    assert reader.lock_history == ["held", "released"]


def test_five_strangers_pause_the_reader(reader):
    for _ in range(5):
        reader.present(STRANGER)
    assert reader.present(ADA) is None
    assert reader.lock_history == ["held"]
    reader.skip(30)
    assert admitted(reader, ADA) == "Ada"


def test_commands_apply_before_the_next_presentation(reader, state):
    palmlatch(state, "people", "disable", "Bo")
    assert reader.present(BO).reason == "disabled"
    palmlatch(state, "people", "enable", "Bo")
    palmlatch(state, "people", "rename", "Bo", "博")
    assert admitted(reader, BO) == "博"
    palmlatch(state, "people", "remove", "博", "--yes")
    assert reader.present(BO).reason == "not an enrolled palm"


def test_without_the_time_only_the_time_limited_are_refused(reader, state):
    palmlatch(state, "people", "set", "Bo", "--until", "2999-01-01")
    reader.rig.wires.time_lost = True
    assert "does not know the time" in reader.present(BO).reason
    assert admitted(reader, ADA) == "Ada"
    reader.rig.wires.time_lost = False
    assert admitted(reader, BO) == "Bo"


def test_contacts_and_sensor(start):
    reader = start("[lock]\nunlock_s = 30\n[pins]\ndoor_contact = 16\ntamper = 26\nproximity = 25")
    reader.switch("proximity", True)
    reader.present(ADA)
    reader.switch("door_contact", True)
    reader.switch("door_contact", False)
    assert reader.lock_history == ONE_ENTRY
    reader.skip(10)
    reader.switch("door_contact", True)
    reader.skip(30)
    reader.switch("tamper", True)
    assert logged(reader)[1:] == [
        "alarm: door forced",
        "alarm: door held open",
        "alarm: housing opened",
    ]


def test_it_notices_a_hand_by_itself_with_no_optional_part(start):
    absent = ("green", "red", "buzzer", "enrol_button", "exit_button")
    reader = start("[pins]\n" + "".join(f"{part} = false\n" for part in absent))
    reader.rig.scene = ADA
    reader.wait_until(lambda: reader.relay_changes)


def test_an_idle_reader_writes_nothing_and_its_door_process_stays_small(reader, state):
    def written():
        return {path: path.stat().st_mtime_ns for path in (state, *state.iterdir())}

    log = AuditLog(state)
    reader.wait_until(lambda: any(event.kind == "service" for event in log.events()))
    with log.writing():  # which waits for the service's transaction to end
        before = written()
    for _ in range(20):
        reader.skip(3600)
        reader.show(Scene())
    assert written() == before
    assert not any(
        path.stat().st_mode & 0o077 for path in state.iterdir() if path.suffix != ".toml"
    )
    assert "numpy" not in Path(f"/proc/{reader.health().pid}/maps").read_text()
