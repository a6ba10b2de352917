"""The private half of a signing key, which stays on the workstation."""

import os
from collections.abc import Callable
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    load_pem_private_key,
)

from device.errors import PalmlatchError
from device.files import replacing
from device.shipping.keys import MAX_KEY_FILE_BYTES


def public_path(path: Path) -> Path:
    return Path(f"{path}.pub")


def create_key(path: Path) -> Ed25519PrivateKey:
    for taken in filter(os.path.lexists, (path, public_path(path))):
        raise PalmlatchError(f"{taken} exists, and readers may trust it; choose another name")
    key = Ed25519PrivateKey.generate()
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with replacing(public_path(path), 0o644) as public, replacing(path, 0o600) as private:
        private.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        public.write(key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo))
    return key


def load_key(path: Path, ask_passphrase: Callable[[], str]) -> Ed25519PrivateKey:
    with path.open("rb") as file:
        pem = file.read(MAX_KEY_FILE_BYTES)
    passphrase = ask_passphrase().encode() if b"ENCRYPTED PRIVATE KEY" in pem else None
    try:
        key = load_pem_private_key(pem, passphrase)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        if passphrase is not None:
            raise PalmlatchError(f"{path}: wrong passphrase") from None
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise PalmlatchError(
            f"{path}: not an Ed25519 private key in PEM; "
            "give the file that `palmlatch-train keygen` wrote, without .pub"
        )
    return key
