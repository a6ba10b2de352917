"""A reader's models as plain records, for `model list` and the console."""

from typing import Any

from device.dates import iso_date
from device.model_files import load_model
from device.shipping.keys import key_id
from device.storage.store import Store


def model_records(store: Store) -> list[dict[str, Any]]:
    """The active model, then those that a rollback goes back to. The built-in one is last."""
    records: list[dict[str, Any]] = [
        {
            "id": each.id,
            "version": each.version,
            "signer": key_id(each.signer),
            "installed_at": iso_date(each.installed_at),
        }
        for each in store.models.installed()
    ]
    records.append({"id": load_model().id, "version": None, "signer": None, "installed_at": None})
    return [
        record | {"active": index == 0, "built_in": record["version"] is None}
        for index, record in enumerate(records)
    ]
