"""Ed25519 signing keys. They are kept as PEM, so that none is mistaken for an SSH key."""

import hashlib
from typing import IO

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from device.errors import PalmlatchError

MAX_KEY_FILE_BYTES = 16_384


def key_id(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()[:16]


def read_public_key(file: IO[bytes]) -> bytes:
    """The key's 32 raw bytes."""
    pem = file.read(MAX_KEY_FILE_BYTES)
    if b"PRIVATE KEY" in pem:
        raise PalmlatchError("this is a private key; keep it off the reader, and give the .pub")
    if pem.count(b"BEGIN PUBLIC KEY") > 1:
        raise PalmlatchError("it holds several keys; trust them one at a time")
    try:
        key = load_pem_public_key(pem)
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise PalmlatchError(
            "not an Ed25519 public key in PEM; give the .pub that `palmlatch-train keygen` wrote"
        )
    return key.public_bytes_raw()
