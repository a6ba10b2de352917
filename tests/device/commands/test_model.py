import json
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from device.model_files import load_model
from device.shipping import installing
from device.shipping.keys import key_id
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import KEY, PUBLIC, activate, packed, quick_trial
from tests.device.storage.readers import palmlatch

PEM = KEY.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


def listed(state, what):
    return json.loads(palmlatch(state, "model", what, "--json").stdout)


@pytest.fixture
def public(tmp_path):
    (path := tmp_path / "shipping.pub").write_bytes(PEM)
    return path


def test_trust_install_list_and_rollback(store, public, tmp_path, monkeypatch):
    monkeypatch.setattr(installing, "run_trial", quick_trial(store))
    (bundle := tmp_path / "model.bundle").write_bytes(packed(good(), 3))
    assert "untrusted key" in palmlatch(store.state, "model", "install", bundle, status=1).stderr
    palmlatch(store.state, "model", "trust", public)
    palmlatch(store.state, "model", "install", bundle)
    assert [(m["id"], m["version"], m["active"]) for m in listed(store.state, "list")] == [
        (good().id, 3, True),
        (load_model().id, None, False),
    ]
    assert f"active  {good().id}  3" in palmlatch(store.state, "model", "list").stdout
    rolled = palmlatch(store.state, "model", "rollback")
    assert rolled.stdout.endswith(f"Active: model {load_model().id}, built-in\n")


@pytest.mark.parametrize(
    "pem", [PEM, b"\xef\xbb\xbf" + PEM.replace(b"\n", b"\r\n"), b"my key\n\n" + PEM.strip()]
)
def test_trust_creates_the_state_and_takes_a_key_as_people_save_it(tmp_path, pem):
    for _ in range(2):
        palmlatch(tmp_path / "new", "model", "trust", "-", typed=pem)
    assert [key["id"] for key in listed(tmp_path / "new", "keys")] == [key_id(PUBLIC)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an Ed25519 public key"),
        (PEM[:60], "not an Ed25519 public key"),
        (KEY.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH), "keygen"),
        (PEM.replace(b"PUBLIC", b"PRIVATE"), "private key"),
        (PEM * 2, "several keys"),
    ],
)
def test_trust_refuses_anything_else(tmp_path, public, content, cause):
    public.write_bytes(content)
    refused = palmlatch(tmp_path / "new", "model", "trust", public, status=1)
    assert cause in refused.stderr and str(public) in refused.stderr
    assert not (tmp_path / "new").exists()


def test_untrust_takes_an_id_a_name_or_a_file(store, public):
    activate(store, good())
    for key in (key_id(PUBLIC), "shipping", public):
        palmlatch(store.state, "model", "trust", public)
        assert "stay installed" in palmlatch(store.state, "model", "untrust", key).stderr
        assert listed(store.state, "keys") == []
    assert "no such key" in palmlatch(store.state, "model", "untrust", public, status=1).stderr


def test_receive_never_creates_a_reader(tmp_path):
    refused = palmlatch(tmp_path / "new", "model", "receive", typed=packed(good()), status=1)
    assert "no trusted key" in refused.stderr and not (tmp_path / "new").exists()


def test_the_commands_start_without_numpy():
    program = "import sys, trainer.commands.shipping; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
