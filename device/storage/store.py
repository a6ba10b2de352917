"""A reader's data: the one way in."""

from pathlib import Path
from typing import Self

from device.storage import folder
from device.storage.audit import AuditLog
from device.storage.database import StorageError
from device.storage.models import Models
from device.storage.palms import DamagedPalmError, Palms
from device.storage.people import People
from device.storage.schedules import Schedules
from device.storage.vault import Vault, create_vault


class Store:
    """Each method is one transaction; `with store.vault.writing():` joins several into one.

    Changes are logged by themselves. Threads may share a store; processes each open their own.
    """

    def __init__(self, state: Path, *, create: bool = False) -> None:
        if create:
            create_vault(state)
        if not folder.holds_data(state):
            raise StorageError(
                f"{state} holds no reader's data; enrol someone, restore a backup, "
                "or choose another folder with --state"
            )
        folder.sweep(state)
        self.state = state
        self.log = AuditLog(state)
        self.vault = Vault(state, self.log)
        self.people = People(self.vault)
        self.palms = Palms(self.vault, self.people)
        self.schedules = Schedules(self.vault)
        self.models = Models(self.vault)
        with self.vault.reading():
            pass  # reports a damaged database or a lost key now

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.vault.close()
        self.log.close()

    def damaged_palms(self) -> list[str]:
        """Decrypt every crop, and say which do not open."""
        faults = []
        for palm in self.palms.all():
            try:
                self.palms.frames(palm)
            except DamagedPalmError as error:
                faults.append(str(error))
        return faults
