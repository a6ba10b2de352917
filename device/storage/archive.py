"""The backup file: named pieces of data under a passphrase, streamed in constant memory.

Format 1 is the magic, a format byte, a salt, then records, each a length and a sealed piece.
A record is sealed to its position. The first is empty and proves the passphrase; the last is
empty and proves that nothing was cut off.
"""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import IO

from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from device.errors import PalmlatchError
from device.storage.cipher import KEY_BYTES, Cipher

MAGIC = b"palmlatch backup"
PIECE_BYTES = 1 << 20

_FORMAT = 1
_SALT_BYTES = 16
_LENGTH_BYTES = 4
_EMPTY = ("", b"")

Piece = tuple[str, bytes]  # a file's name, and its next bytes


def write_archive(file: IO[bytes], passphrase: str, pieces: Iterable[Piece]) -> None:
    salt = os.urandom(_SALT_BYTES)
    cipher = _cipher(passphrase, salt)
    file.write(MAGIC + bytes([_FORMAT]) + salt)
    for position, (name, data) in enumerate(chain([_EMPTY], pieces, [_EMPTY])):
        sealed = cipher.seal(name.encode() + b"\0" + data, str(position))
        file.write(len(sealed).to_bytes(_LENGTH_BYTES) + sealed)


def read_archive(file: IO[bytes], passphrase: str) -> Iterator[Piece]:
    """Checks the passphrase at once. Trust the pieces only when the last has been read."""
    if file.read(len(MAGIC)) != MAGIC:
        raise PalmlatchError(f"{file.name}: not a palmlatch backup")
    if (version := _exactly(file, 1)[0]) != _FORMAT:
        raise PalmlatchError(f"{file.name}: unknown backup format {version}; upgrade palmlatch")
    cipher = _cipher(passphrase, _exactly(file, _SALT_BYTES))
    if cipher.open(_record(file), "0") is None:
        raise PalmlatchError(f"{file.name}: wrong passphrase, or the file's start is damaged")
    return _pieces(file, cipher)


def _pieces(file: IO[bytes], cipher: Cipher) -> Iterator[Piece]:
    for position in count(1):
        if (record := cipher.open(_record(file), str(position))) is None:
            raise PalmlatchError(f"{file.name}: the backup is damaged")
        name, _, data = record.partition(b"\0")
        if not name:
            return
        yield name.decode(), data


def _record(file: IO[bytes]) -> bytes:
    length = int.from_bytes(_exactly(file, _LENGTH_BYTES))
    if length > 2 * PIECE_BYTES:
        raise PalmlatchError(f"{file.name}: the backup is damaged")
    return _exactly(file, length)


def _exactly(file: IO[bytes], length: int) -> bytes:
    if len(data := file.read(length)) < length:
        raise PalmlatchError(f"{file.name}: the backup is truncated or damaged")
    return data


def _cipher(passphrase: str, salt: bytes) -> Cipher:
    typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogateescape")
    # 64 MB: what a Zero 2 W can spare while the door is working.
    return Cipher(Scrypt(salt, KEY_BYTES, n=1 << 16, r=8, p=2).derive(typed))
