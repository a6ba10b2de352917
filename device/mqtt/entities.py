"""Everything that the bridge publishes. It holds no image, template or score."""

import hashlib
import re
from importlib.metadata import version
from typing import Any

from device.door.latch import Alarm
from device.door.notices import Kind, Notice, Status
from device.mqtt.freshness import COMMAND_TEMPLATE
from device.settings import MqttSettings

VERSION = version("palmlatch")
EVENTS = (Kind.ADMITTED, Kind.REFUSED, Kind.UNLOCKED, Kind.LOCKED, Kind.PAUSED)
ALARMS = {Alarm.FORCED: "safety", Alarm.HELD_OPEN: "problem", Alarm.TAMPER: "tamper"}

Payload = dict[str, Any]


class Topics:
    def __init__(self, name: str) -> None:
        # Discovery allows only ASCII, and names that differ otherwise must not share a door.
        self.node = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")
        if not self.node or not name.isascii():
            self.node += hashlib.sha256(name.encode()).hexdigest()[:8]
        self.availability, self.state, self.event, self.command = (
            f"palmlatch/{self.node}/{leaf}"
            for leaf in ("availability", "state", "event", "command")
        )


def state_payload(status: Status) -> Payload:
    return {
        "lock": "LOCKED" if status.lock == "locked" else "UNLOCKED",
        "door_open": status.door_open,
        "alarms": status.alarms,
        "faults": sorted(status.faults),  # the parts only: causes hold paths and names
    }


def event_payload(notice: Notice) -> Payload | None:
    if notice.kind not in EVENTS:
        return None
    return {"event_type": notice.kind, "person": notice.person, "reason": notice.reason or None}


def discovery(settings: MqttSettings, door_contact: bool) -> dict[str, Payload | None]:
    """By topic. None withdraws an entity that earlier settings may have announced."""
    topics = Topics(settings.name)
    lock = {
        "name": None,  # which gives it the device's
        "value_template": "{{ value_json.lock }}",
        "command_topic": topics.command,
        "command_template": COMMAND_TEMPLATE,
    }
    door = _sensor("Door", "door", "value_json.door_open")
    entities: dict[tuple[str, str], Payload | None] = {
        ("lock", "lock"): lock if settings.allow_unlock else None,
        ("binary_sensor", "lock"): _sensor("Lock", "lock", "value_json.lock == 'UNLOCKED'"),
        ("binary_sensor", "door"): door if door_contact else None,
        ("binary_sensor", "fault"): _sensor("Fault", "problem", "value_json.faults"),
        ("event", "entry"): {"name": "Entry", "state_topic": topics.event, "event_types": EVENTS},
    }
    for alarm, device_class in ALARMS.items():
        sensor = _sensor(alarm.capitalize(), device_class, f"'{alarm}' in value_json.alarms")
        entities["binary_sensor", alarm.name.lower()] = sensor
    shared = {
        "state_topic": topics.state,
        "availability_topic": topics.availability,
        "device": {
            "identifiers": [f"palmlatch_{topics.node}"],
            "name": settings.name,
            "model": "palmlatch",
            "sw_version": VERSION,
        },
    }
    return {
        f"homeassistant/{component}/{topics.node}/{key}/config": entity
        and shared | entity | {"unique_id": f"palmlatch_{topics.node}_{component}_{key}"}
        for (component, key), entity in entities.items()
    }


def _sensor(name: str, device_class: str, condition: str) -> Payload:
    template = f"{{{{ 'ON' if {condition} else 'OFF' }}}}"
    return {"name": name, "device_class": device_class, "value_template": template}
