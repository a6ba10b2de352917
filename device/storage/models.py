"""The installed models."""

from device.model_files import load_model
from device.recognition.model import Model
from device.storage.vault import Vault


class Models:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def active_stamp(self) -> object:
        """Cheap to read, and different whenever `active` would give another model."""
        with self._vault.reading() as sql:
            return sql.execute("SELECT card FROM models WHERE role = 'active'").fetchone()

    def active(self) -> Model:
        with self._vault.reading() as sql:
            row = sql.execute("SELECT weights, card FROM models WHERE role = 'active'").fetchone()
        return Model.from_parts(*row) if row else load_model()
