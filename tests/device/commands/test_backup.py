import errno
import json

import pytest

from device.errors import PalmlatchError
from device.identification import Identifier
from device.storage import archive
from device.storage.audit import Kind
from device.storage.backup import KEPT_BACKUPS, back_up, dated_path
from device.storage.store import Store
from tests.device.storage.readers import (
    PASSPHRASE,
    add_noise,
    admitted,
    enrol,
    files,
    names,
    palmlatch,
    tamper,
)

SETTINGS = "[recognition]\nfalse_accept_rate = 1e-6\n"


@pytest.fixture(autouse=True)
def quick_key_derivation(monkeypatch):
    scrypt = archive.Scrypt
    monkeypatch.setattr(archive, "Scrypt", lambda salt, length, **_: scrypt(salt, length, 2, 1, 1))


@pytest.fixture
def backup(identifier, store, tmp_path):
    enrol(identifier, "Ada Lovelace", 1)
    store.people.change("Ada Lovelace", admin=True)
    (store.state / "settings.toml").write_text(SETTINGS)
    palmlatch(store.state, "backup", path := tmp_path / "door.backup")
    return path


def test_a_new_card_gets_everything_back(backup, store, tmp_path):
    assert b"Lovelace" not in backup.read_bytes()
    assert next(store.log.events(last=1)).kind is Kind.BACKUP
    palmlatch(card := tmp_path / "card", "restore", backup)
    assert {path.stat().st_mode & 0o777 for path in card.iterdir()} == {0o600}
    assert (card / "people.db").read_bytes() == store.vault.path.read_bytes()
    assert (card / "settings.toml").read_text() == SETTINGS
    events = json.loads(palmlatch(card, "log", "--json").stdout)
    assert [event["kind"] for event in events] == ["enrolled", "changed", "restore"]
    with Store(card) as restored:
        assert admitted(Identifier(restored), 1) == "Ada Lovelace"


def test_restore_asks_and_a_running_reader_follows_it(backup, tmp_path):
    with Store(tmp_path / "other", create=True) as other:
        enrol(door := Identifier(other), "Bob", 2)
        palmlatch(other.state, "restore", backup, typed="n\n", status=1)
        assert (admitted(door, 1), admitted(door, 2)) == (None, "Bob")
        palmlatch(other.state, "restore", backup, typed="y\n")
        assert (admitted(door, 1), admitted(door, 2)) == ("Ada Lovelace", None)
        assert next(other.log.events(last=1)).kind is Kind.RESTORE


@pytest.mark.parametrize("lost", ["key", "people.db"])
def test_restore_mends_a_damaged_reader(backup, store, lost):
    (store.state / lost).write_bytes(b"damage")
    palmlatch(store.state, "restore", backup, "--yes")
    assert names(store) == ["Ada Lovelace"]


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize("merging", [[], ["--people"]])
@pytest.mark.parametrize(
    ("spoil", "passphrase", "cause"),
    [
        (lambda data: data, "incorrect horse", "wrong passphrase"),
        (lambda data: b"", PASSPHRASE, "not a palmlatch backup"),
        (lambda data: data[:5000], PASSPHRASE, "truncated"),
        (lambda data: data[:-33], PASSPHRASE, "truncated"),  # exactly the last record
        (lambda data: flip(data, 16), PASSPHRASE, "unknown backup format"),
        (lambda data: flip(data, 33), PASSPHRASE, "damaged"),
        (lambda data: flip(data, len(data) - 99), PASSPHRASE, "damaged"),
    ],
)
def test_a_bad_backup_touches_nothing(backup, store, merging, spoil, passphrase, cause):
    backup.write_bytes(spoil(backup.read_bytes()))
    before = files(store.state)
    arguments = ("restore", backup, "--yes", *merging)
    assert cause in palmlatch(store.state, *arguments, passphrase=passphrase, status=1).stderr
    assert files(store.state) == before


def test_a_backup_cannot_write_other_files(store, tmp_path):
    with (path := tmp_path / "odd.backup").open("wb") as file:
        archive.write_archive(file, PASSPHRASE, [("../../outside", b"x")])
    assert "unknown file" in palmlatch(store.state, "restore", path, "--yes", status=1).stderr
    assert not (tmp_path / "outside").exists()


def test_an_old_backup_merges_but_revives_nobody(backup, store, tmp_path):
    assert "1 person added" in palmlatch(tmp_path / "back", "restore", "--people", backup).stdout
    assert not (tmp_path / "back/settings.toml").exists()
    store.people.remove(store.people.named("Ada Lovelace"))
    palmlatch(store.state, "restore", "--people", backup)
    assert names(store) == []


@pytest.mark.parametrize("saved", ["{}", "{}\n", "\ufeff{}\r\n"])
def test_a_passphrase_file_reads_the_same_however_it_is_saved(backup, tmp_path, saved):
    (file := tmp_path / "passphrase").write_bytes(saved.format(PASSPHRASE).encode())
    arguments = ("restore", backup, "--passphrase-file", file)
    assert "Restored 1 person" in palmlatch(tmp_path / "card", *arguments, passphrase=None).stdout


def test_backup_refuses_a_weak_passphrase_and_to_overwrite_other_files(store, tmp_path):
    before = files(tmp_path)
    for passphrase in (None, "short"):
        palmlatch(store.state, "backup", tmp_path / "new", passphrase=passphrase, status=1)
    palmlatch(store.state, "backup", store.vault.path, status=1)
    assert files(tmp_path) == before


def test_a_damaged_database_does_not_displace_a_good_backup(backup, store):
    good = backup.read_bytes()
    with store.vault.path.open("r+b") as file:
        file.seek(-8192, 2)
        file.write(b"\xff" * 8192)
    assert "damaged" in palmlatch(store.state, "backup", backup, status=1).stderr
    assert backup.read_bytes() == good


def test_a_full_disk_is_named_and_keeps_the_last_backup_and_no_lock(backup, store, monkeypatch):
    def fill_the_disk(file, passphrase, pieces):
        next(pieces)
        raise OSError(errno.ENOSPC, "No space left on device")

    before = files(backup.parent)
    monkeypatch.setattr("device.storage.backup.write_archive", fill_the_disk)
    with pytest.raises(PalmlatchError, match=r"door\.backup: No space"):
        back_up(store, backup, PASSPHRASE)
    assert files(backup.parent) == before
    palmlatch(store.state, "people", "disable", "Ada Lovelace")


def test_a_damaged_log_or_palm_does_not_stop_the_backup_of_the_rest(backup, store, tmp_path):
    tamper(store.state, "UPDATE frames SET crop = x'00'")
    add_noise(store, "Bob")
    store.log.path.write_text("damage")
    warnings = palmlatch(store.state, "backup", backup).stderr
    assert "does not decrypt" in warnings and "the log is left out" in warnings
    assert "2 people" in palmlatch(tmp_path / "card", "restore", backup).stdout


def test_nightly_backups_keep_the_newest_and_nobody_elses(store, tmp_path):
    usb = tmp_path / "usb"
    (store.state / "settings.toml").write_text(f'[backup]\nfolder = "{usb}"\n')
    assert "mounted" in palmlatch(store.state, "backup", status=1).stderr
    usb.mkdir()
    series = dated_path(usb, store).name.rpartition("-")[0]
    old = [usb / f"{series}-200001{day:02}T000000Z.backup" for day in range(1, 21)]
    others = [usb / "door2-abcdef-19990101T000000Z.backup", usb / "holiday.jpg"]
    for path in [*old, *others, usb / f".{old[0].name}.draft"]:
        path.touch()
    palmlatch(store.state, "backup")
    (new,) = set(usb.iterdir()) - {*old[1 - KEPT_BACKUPS :], *others}
    assert new.stat().st_size > 0 and len(list(usb.iterdir())) == KEPT_BACKUPS + 2
