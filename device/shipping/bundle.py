"""The bundle: a model, its calibration and its card in one signed file.

Format 1 is a header (magic, format, length of the archive, the signer's public key), an Ed25519
signature of header and archive, then the archive: an uncompressed ZIP. So every byte is signed,
and the archive is parsed only once its signer is known. Nothing is ever unpacked to disk.
"""

import hashlib
import io
import json
import struct
import zipfile
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import IO

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from device.errors import PalmlatchError
from device.recognition.model import Model
from device.shipping.keys import key_id

MAGIC = b"palmlatch bundle"
FORMAT = 1
MAX_BUNDLE_BYTES = 8_000_000  # a model takes some tens of kB
MAX_VERSION = 2**53  # exact in any reader of JSON

_HEADER = struct.Struct(">16sBI32s")
_ARCHIVE_AT = _HEADER.size + 64
_MEMBERS = _MANIFEST, _WEIGHTS, _CARD = "manifest.json", "model.tflite", "model.json"
_OVERSIZED = f"the bundle is oversized: the limit is {MAX_BUNDLE_BYTES // 1_000_000} MB"


@dataclass(frozen=True)
class Bundle:
    model: Model
    version: int
    signer: bytes  # a raw public key
    sha256: str


def pack_bundle(model: Model, version: int, key: Ed25519PrivateKey) -> bytes:
    manifest = json.dumps({"version": version}).encode()
    members = {_MANIFEST: manifest, _WEIGHTS: model.weights, _CARD: model.card_json()}
    return sign_archive(zip_members(members), key)


def zip_members(members: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as writer:
        for name, content in members.items():
            writer.writestr(zipfile.ZipInfo(name), content)  # undated, so packing is repeatable
    return archive.getvalue()


def sign_archive(archive: bytes, key: Ed25519PrivateKey) -> bytes:
    if _ARCHIVE_AT + len(archive) > MAX_BUNDLE_BYTES:
        raise PalmlatchError(_OVERSIZED)
    header = _HEADER.pack(MAGIC, FORMAT, len(archive), key.public_key().public_bytes_raw())
    return header + key.sign(header + archive) + archive


def read_signed(file: IO[bytes]) -> tuple[bytes, bytes]:
    """The signer and the archive of a bundle that is whole. Anyone at all may have signed it."""
    data = file.read(MAX_BUNDLE_BYTES + 1)
    if len(data) > MAX_BUNDLE_BYTES:
        raise PalmlatchError(_OVERSIZED)
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise PalmlatchError("unsigned, or not a bundle; make one with `palmlatch-train pack`")
    if len(data) < _ARCHIVE_AT:
        raise PalmlatchError(f"the bundle is {'truncated' if data else 'empty'}")
    _, format_version, length, signer = _HEADER.unpack_from(data)
    if format_version != FORMAT:
        raise PalmlatchError(
            f"the bundle is incompatible: it has format {format_version}, and this palmlatch "
            f"reads format {FORMAT}; upgrade palmlatch"
        )
    signature, archive = data[_HEADER.size : _ARCHIVE_AT], data[_ARCHIVE_AT:]
    if len(archive) < length:
        raise PalmlatchError(
            f"the bundle is truncated: it has {len(data)} of {_ARCHIVE_AT + length} bytes"
        )
    if not any(signature):
        raise PalmlatchError("the bundle is unsigned; sign it with `palmlatch-train pack`")
    try:
        Ed25519PublicKey.from_public_bytes(signer).verify(signature, data[: _HEADER.size] + archive)
    except InvalidSignature:
        raise PalmlatchError("the bundle was altered: its signature does not match") from None
    return signer, archive


def read_bundle(file: IO[bytes], trusted: Container[bytes]) -> Bundle:
    signer, archive = read_signed(file)
    require_trust(signer, trusted)
    try:
        manifest, weights, card = _unzip(archive)
        version = json.loads(manifest)["version"]
    except (zipfile.BadZipFile, EOFError, RuntimeError, ValueError, KeyError, TypeError) as error:
        raise PalmlatchError(f"the bundle is malformed ({error})") from error
    if type(version) is not int or not 1 <= version <= MAX_VERSION:
        raise PalmlatchError("the bundle is malformed (its version is not a positive integer)")
    model = Model.from_parts(weights, card)
    return Bundle(model, version, signer, hashlib.sha256(signer + archive).hexdigest())


def require_trust(signer: bytes, trusted: Container[bytes]) -> None:
    if signer not in trusted:
        raise PalmlatchError(
            f"the bundle is signed by the untrusted key {key_id(signer)}; if that is yours, "
            "run `palmlatch model trust KEY.pub` on the reader"
        )


def _unzip(archive: bytes) -> list[bytes]:
    with zipfile.ZipFile(io.BytesIO(archive)) as reader:
        for member in reader.infolist():
            name = member.orig_filename
            if name not in _MEMBERS or reader.namelist().count(name) > 1:
                raise PalmlatchError(f"the bundle has an unsafe member name: {name[:60]!r}")
            if member.file_size > MAX_BUNDLE_BYTES:
                raise PalmlatchError(_OVERSIZED)
            if member.compress_type != zipfile.ZIP_STORED:
                raise ValueError(f"{name} is compressed")
        return [reader.read(name) for name in _MEMBERS]
