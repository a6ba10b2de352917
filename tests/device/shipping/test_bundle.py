import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from device.errors import PalmlatchError
from device.shipping.bundle import MAGIC, MAX_BUNDLE_BYTES, read_bundle, sign_archive, zip_members
from device.shipping.keys import key_id
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import KEY, PUBLIC, packed

BUNDLE = packed(good(), 7)
MEMBERS = {
    "manifest.json": b'{"version": 1}',
    "model.tflite": good().weights,
    "model.json": good().card_json(),
}
SIGNATURE = slice(53, 117)


def read(data):
    return read_bundle(io.BytesIO(data), {PUBLIC})


def signed_with(changes):
    members = {name: data for name, data in (MEMBERS | changes).items() if data is not None}
    return sign_archive(zip_members(members), KEY)


def card_with(**changes):
    return {"model.json": json.dumps(json.loads(MEMBERS["model.json"]) | changes).encode()}


def spliced(part, data):
    return BUNDLE[: part.start] + data + BUNDLE[part.stop :]


def compressed(weights):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("model.tflite", weights)
    return sign_archive(archive.getvalue(), KEY)


def test_a_bundle_carries_model_calibration_and_card():
    bundle = read(BUNDLE)
    assert (bundle.model, bundle.version, bundle.signer) == (good(), 7, PUBLIC)


def test_a_zip_tool_lists_a_bundle():
    assert zipfile.ZipFile(io.BytesIO(BUNDLE)).namelist() == list(MEMBERS)


def test_no_byte_can_be_changed():
    for at, byte in enumerate(BUNDLE):
        cause = "altered" if at > len(MAGIC) + 4 else "unsigned|incompatible|truncated|altered"
        with pytest.raises(PalmlatchError, match=cause):
            read(spliced(slice(at, at + 1), bytes([byte ^ 1])))


def test_every_truncation_is_named():
    for length in range(1, len(BUNDLE)):
        with pytest.raises(PalmlatchError, match="truncated"):
            read(BUNDLE[:length])


REFUSED = {
    "nothing": (b"", "empty"),
    "bare archive": (zip_members(MEMBERS), "unsigned"),
    "bare weights": (good().weights, "unsigned"),
    "blank signature": (spliced(SIGNATURE, bytes(64)), "unsigned"),
    "another bundle's signature": (spliced(SIGNATURE, packed(good(), 8)[SIGNATURE]), "altered"),
    "appended": (BUNDLE + b"\n", "altered"),
    "later format": (spliced(slice(16, 17), b"\2"), "incompatible.*format 2"),
    "later input": (signed_with(card_with(input_version=99)), "incompatible.*99"),
    "other weights": (signed_with({"model.tflite": good(1).weights}), "another card"),
    "no card": (signed_with({"model.json": None}), "malformed.*model.json"),
    "no archive": (sign_archive(b"text", KEY), "malformed"),
    "deep manifest": (signed_with({"manifest.json": b"[" * 100_000}), "malformed"),
    "text version": (signed_with({"manifest.json": b'{"version": "9"}'}), "malformed"),
    "vast version": (packed(good(), 2**70), "malformed"),
    "compressed": (compressed(b"small"), "compressed"),
    "bomb": (compressed(bytes(MAX_BUNDLE_BYTES + 1)), "oversized"),
    "calibration not a number": (
        signed_with(card_with(calibration={"tail_start": "nan", "tail_scale": 0})),
        "impossible calibration",
    ),
}


@pytest.mark.parametrize(("data", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(PalmlatchError, match=cause):
        read(data)


@pytest.mark.parametrize("name", ["../key", "/model.json", "a/model.json", "..\\key", "\x1b[2J"])
def test_unsafe_member_names_are_refused_even_when_signed(name):
    with pytest.raises(PalmlatchError, match="unsafe member name"):
        read(signed_with({name: b""}))


def test_an_untrusted_signer_is_named():
    stranger = Ed25519PrivateKey.generate()
    with pytest.raises(PalmlatchError, match=key_id(stranger.public_key().public_bytes_raw())):
        read(packed(good(), key=stranger))


def test_an_endless_stream_is_refused():
    with Path("/dev/zero").open("rb") as endless, pytest.raises(PalmlatchError, match="oversized"):
        read_bundle(endless, {PUBLIC})


def test_an_oversized_model_is_not_packed():
    with pytest.raises(PalmlatchError, match="oversized"):
        packed(replace(good(), weights=bytes(MAX_BUNDLE_BYTES)))
