"""Encryption that binds each record to its place: moved elsewhere, it no longer opens."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

KEY_BYTES = 32
_NONCE_BYTES = 12


class Cipher:
    """ChaCha20-Poly1305, since the Pi 4 and Zero 2 W have no AES instructions."""

    def __init__(self, key: bytes) -> None:
        self._aead = ChaCha20Poly1305(key)

    def seal(self, data: bytes, place: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        # The nonce goes last: should SQLite leave a copy of a row's first bytes behind when it
        # rearranges pages, they cannot be read without the end, which it overwrites.
        return self._aead.encrypt(nonce, data, place.encode()) + nonce

    def open(self, sealed: bytes, place: str) -> bytes | None:
        """None if it was altered, or sealed for another place or under another key."""
        try:
            return self._aead.decrypt(
                sealed[-_NONCE_BYTES:], sealed[:-_NONCE_BYTES], place.encode()
            )
        except (InvalidTag, ValueError, TypeError):  # damage may leave any type in a column
            return None
