import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    PrivateFormat,
)

from device.model_files import save_model
from device.shipping.bundle import read_bundle
from device.shipping.keys import read_public_key
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import KEY, PUBLIC, packed
from trainer.commands import main


def train(*arguments, status=0, typed=None):
    result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def pack(*arguments, key="key", out="out.bundle", **expected):
    return train("pack", "veins.tflite", "--key", key, "--out", out, *arguments, **expected)


def opened(public_key):
    with Path("out.bundle").open("rb") as file:
        return read_bundle(file, {public_key})


@pytest.fixture(autouse=True)
def workstation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(good(), Path("veins.tflite"))
    Path("out.bundle").write_bytes(packed(good()))
    train("keygen", "key")


@pytest.fixture
def fake_ssh(tmp_path, monkeypatch):
    """Takes a script's body. Each call's arguments are added to the file `called`."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def behave(body):
        Path("ssh").write_text(f'#!/bin/sh\necho "$@" >> called\n{body}\n')
        Path("ssh").chmod(0o755)

    return behave


def test_a_key_is_private_and_never_overwritten():
    before = Path("key").read_bytes()
    assert Path("key").stat().st_mode & 0o777 == 0o600
    assert "exists" in train("keygen", "key", status=1)
    assert Path("key").read_bytes() == before


def test_each_pack_is_signed_and_newer_than_the_last():
    with Path("key.pub").open("rb") as file:
        public_key = read_public_key(file)
    pack("--version", "12")
    assert (opened(public_key).model, opened(public_key).version) == (good(), 12)
    pack()
    assert opened(public_key).version > 12


def test_pack_asks_for_the_passphrase_of_an_encrypted_key():
    locked = KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(b"open"))
    Path("key").write_bytes(locked)
    assert "wrong passphrase" in pack(typed="shut\n", status=1)
    pack("--version", "2", typed="open\n")
    assert opened(PUBLIC).version == 2


def test_pack_names_mistakes_and_loses_nothing():
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "not a bundle" in pack(out="key", status=1)
    assert "not a bundle" in pack(out="veins.tflite", status=1)
    assert "without .pub" in pack(key="key.pub", status=1)
    assert "lost: No such file" in pack(key="lost", status=1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "host",
    ["-V", "-oUser=x", "pi@-V", "ssh://-V", "a b", "a;b", "$(b)", "`b`@door", "a\nb", "a'b", ""],
)
def test_a_host_name_stays_a_host_name(fake_ssh, host):
    fake_ssh("echo Active: yes")
    output = train("push", "out.bundle", "--", host, "door1", status=1)
    assert "FAILED: not a host" in output and "door1: Active" in output
    (call,) = Path("called").read_text().splitlines()
    assert call.endswith(" -- door1 palmlatch model receive")


def test_every_usual_spelling_of_a_host_is_taken(fake_ssh):
    fake_ssh("echo Active: yes")
    hosts = ["pi@door-2.local", "ssh://pi@[::1]:2222", "::1", "a.b@c@tür_1"]
    assert train("push", "out.bundle", *hosts).splitlines() == [f"{h}: Active: yes" for h in hosts]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("exit 0", "did not confirm"),
        ("exit 127", "not on the PATH"),
        (r"printf 'Error: \033[2J\377\n'; exit 1", r"FAILED: \x1b[2J"),
    ],
)
def test_only_the_readers_word_counts_as_success(fake_ssh, body, said):
    fake_ssh(body)
    assert said in train("push", "out.bundle", "door1", status=1)


def test_a_damaged_bundle_is_sent_nowhere(fake_ssh):
    fake_ssh("exit 0")
    Path("out.bundle").write_bytes(packed(good())[:-1])
    assert "out.bundle: the bundle is truncated" in train("push", "out.bundle", "door1", status=1)
    assert not Path("called").exists()
