"""The requests that reach the store: people, schedules, the log and models."""

import io
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, request

from device.roster import event_record, find_events, roster, rule_changes, write_events_csv
from device.shipping.listing import model_records
from device.storage.audit import Kind
from device.storage.names import name_key
from device.storage.people import Person
from device.storage.store import Store

MOST_PEOPLE = 200  # on a page; a search finds the rest
MOST_EVENTS = 2000

Answer = dict[str, Any]


def records_api(state: Path) -> Blueprint:
    api = Blueprint("records", __name__)

    @api.get("/people")
    def people() -> Answer:
        wanted = name_key(request.args.get("search", ""))
        with Store(state) as store:
            found = [person for person in roster(store) if wanted in name_key(person["name"])]
        return {"people": found[:MOST_PEOPLE], "found": len(found)}

    @api.patch("/people/<person_id>")
    def change_person(person_id: str) -> Answer:
        """Fields that are left out stay as they are."""
        form = request.form
        with Store(state) as store, store.vault.writing():
            limits = (form.get(field) for field in ("valid_from", "valid_until", "schedule"))
            changes = rule_changes(store, *limits)
            changes |= {key: form[key] == "true" for key in ("admin", "enabled") if key in form}
            store.people.change(
                _person(store, person_id).name, new_name=form.get("name"), **changes
            )
        return {}

    @api.delete("/people/<person_id>")
    def remove_person(person_id: str) -> Answer:
        with Store(state) as store, store.vault.writing():
            person = _person(store, person_id)
            store.people.remove(person)
            return {"last_administrator": person.admin and not store.people.administrators()}

    @api.delete("/people/<person_id>/<side>")
    def remove_palm(person_id: str, side: str) -> Answer:
        with Store(state) as store, store.vault.writing():
            person = _person(store, person_id)
            store.palms.remove(person, store.palms.removable(person, side))
        return {}

    @api.get("/schedules")
    def schedules() -> Answer:
        with Store(state) as store:
            rows = [{"name": each.name, "hours": each.hours} for each in store.schedules.all()]
        return {"schedules": rows}

    @api.put("/schedules")
    def set_schedule() -> Answer:
        with Store(state, create=True) as store:
            store.schedules.set(request.form["name"], request.form["hours"])
        return {}

    @api.delete("/schedules")
    def remove_schedule() -> Answer:
        with Store(state) as store:
            store.schedules.remove(request.form["name"])
        return {}

    @api.get("/log")
    def log() -> Answer:
        last = min(max(request.args.get("last", MOST_EVENTS, type=int), 1), MOST_EVENTS)
        with Store(state) as store:
            events = [event_record(each) for each in find_events(store, **_filters(), last=last)]
        return {"events": events[::-1], "kinds": list(Kind)}

    @api.get("/log.csv")
    def log_csv() -> Response:
        with Store(state) as store, io.StringIO(newline="") as text:
            write_events_csv(find_events(store, **_filters()), text)
            return Response(text.getvalue(), mimetype="text/csv")

    @api.get("/models")
    def models() -> Answer:
        with Store(state) as store:
            return {"models": model_records(store)}

    return api


def _person(store: Store, person_id: str) -> Person:
    return store.people.get(person_id) or abort(404, "that person has been removed")


def _filters() -> dict[str, Any]:
    kind = request.args.get("kind")
    if kind and kind not in list(Kind):
        abort(400, f"choose a kind from {', '.join(Kind)}")
    typed = {name: request.args.get(name) for name in ("person", "since", "until")}
    return typed | {"kinds": [kind] if kind else []}
