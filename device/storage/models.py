"""The installed models, and the keys trusted to sign more.

Models form a stack on top of the built-in one. People are stored apart from it, so no move up or
down the stack can lose anyone or bring anyone back.
"""

import time
from dataclasses import replace
from typing import NamedTuple

from device.recognition.calibration import REFERENCE, Calibration
from device.recognition.model import Model
from device.shipping.bundle import Bundle
from device.shipping.keys import key_id
from device.storage.audit import Event, Kind
from device.storage.vault import Vault

KEPT_MODELS = 2  # the active one, and one to go back to


class Installed(NamedTuple):
    serial: int
    version: int
    bundle_sha256: str
    signer: bytes
    installed_at: float
    card: bytes
    weights: bytes

    @property
    def id(self) -> str:
        """Known even if the card is damaged."""
        return Model(self.weights, REFERENCE, {}).id

    def model(self) -> Model:
        model = Model.from_parts(self.weights, self.card)
        # An upgrade may have made the reference stricter since the model was installed.
        return replace(model, calibration=model.calibration.stricter(REFERENCE))


class TrustedKey(NamedTuple):
    name: str
    trusted_at: float


class Models:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def active_stamp(self) -> object:
        """Cheap to read, and different whenever another model is active."""
        with self._vault.reading() as sql:
            return sql.execute("SELECT max(serial) FROM models").fetchone()

    def installed(self) -> list[Installed]:
        """The active one first. Empty while the built-in model is active."""
        with self._vault.reading() as sql:
            rows = sql.execute(
                "SELECT serial, version, bundle_sha256, signer, installed_at,"
                " CAST(card AS BLOB), CAST(weights AS BLOB)"  # damage may leave any type there
                " FROM models ORDER BY serial DESC"
            )
            return [Installed(*row) for row in rows]

    def activate(self, bundle: Bundle, calibration: Calibration) -> None:
        model = replace(bundle.model, calibration=calibration)
        origin = bundle.version, bundle.sha256, bundle.signer, time.time()
        with self._vault.writing() as sql:
            sql.execute(
                "INSERT INTO models VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                [*origin, model.card_json(), model.weights],
            )
            sql.execute(
                "DELETE FROM models WHERE serial NOT IN"
                " (SELECT serial FROM models ORDER BY serial DESC LIMIT ?)",
                [KEPT_MODELS],
            )
            self._note(
                f"installed {model.id}, version {bundle.version}, "
                f"signed by key {key_id(bundle.signer)}"
            )

    def withdraw(self, installed: Installed, cause: str) -> None:
        """Does nothing if another process has withdrawn it already."""
        with self._vault.writing() as sql:
            if sql.execute(
                "DELETE FROM models WHERE serial = ? AND bundle_sha256 = ?",
                [installed.serial, installed.bundle_sha256],
            ).rowcount:
                self._note(f"rolled back from version {installed.version}: {cause}")

    def trusted_keys(self) -> dict[bytes, TrustedKey]:
        with self._vault.reading() as sql:
            rows = sql.execute("SELECT * FROM trusted_keys ORDER BY rowid")
            return {public_key: TrustedKey(*rest) for public_key, *rest in rows}

    def trust(self, public_key: bytes, name: str) -> None:
        with self._vault.writing() as sql:
            query = "INSERT OR IGNORE INTO trusted_keys VALUES (?, ?, ?)"
            if sql.execute(query, [public_key, name, time.time()]).rowcount:
                self._note(f"trusted key {key_id(public_key)} ({name})")

    def untrust(self, public_key: bytes) -> None:
        with self._vault.writing() as sql:
            if sql.execute("DELETE FROM trusted_keys WHERE public_key = ?", [public_key]).rowcount:
                self._note(f"stopped trusting key {key_id(public_key)}")

    def _note(self, detail: str) -> None:
        self._vault.note(Event(Kind.MODEL, detail))
