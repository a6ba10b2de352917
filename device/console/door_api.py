"""The requests that reach the running reader: status, live view, lock, enrolment and health."""

import os
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flask import Blueprint, request

from device.console.feed import Feed
from device.dates import iso_date
from device.diagnosis.doctor import examine, records
from device.door.enrolling import FRAMES_PER_HAND
from device.service.client import Reader
from device.service.holding import hold_until
from device.storage.store import Store

if TYPE_CHECKING:
    from device.console.live import LiveView

SOURCE = "by console"

Answer = dict[str, Any]


def door_api(state: Path, feed: Feed) -> Blueprint:
    api = Blueprint("door", __name__)

    @cache
    def live() -> "LiveView":
        from device.console.live import LiveView  # OpenCV would double the time to start

        return LiveView(state)

    @api.get("/status")
    def status() -> Answer:
        with Reader(state) as reader:
            door, health = reader.status()
        return {
            "door": door,
            "health": health,
            "notices": feed.recent(),
            "host": os.uname().nodename,
            "now": iso_date(time.time()),
            "frames_per_hand": FRAMES_PER_HAND,
        }

    @api.get("/view")
    def view() -> Answer:
        return live().next()

    @api.post("/unlock")
    def unlock() -> Answer:
        with Reader(state) as reader:
            if "until" in request.form:
                hold_until(reader, SOURCE, request.form["until"])
            else:
                reader.unlock(SOURCE)
        return {}

    @api.post("/lock")
    def lock() -> Answer:
        with Reader(state) as reader:
            reader.relock(SOURCE)
        return {}

    @api.post("/enrolment")
    def start_enrolment() -> Answer:
        with Reader(state) as reader:
            Store(state, create=True).close()
            reader.start_enrolment(request.form["name"], request.form.get("admin") == "true")
        return {}

    @api.delete("/enrolment")
    def cancel_enrolment() -> Answer:
        with Reader(state) as reader:
            reader.cancel_enrolment()
        return {}

    @api.post("/doctor")
    def doctor() -> Answer:
        return {"checks": records(examine(state))}

    return api
