"""Merging another reader's people into this one's.

A removal on either side is final. Of two versions of a schedule, or of one detail of a person, the
later wins: renaming someone at one door does not undo their disabling at another.
Each person is merged in one transaction, and merging again changes nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import count

from device.door.schedules import Schedule
from device.errors import PalmlatchError
from device.identification import Identifier, with_templates
from device.recognition.template import Template
from device.storage.palms import MAX_FRAMES, DamagedPalmError, Frame, Palm
from device.storage.people import Person
from device.storage.store import Store


@dataclass
class Merged:
    added: int = 0
    updated: int = 0
    removed: int = 0
    left_out: list[tuple[str, str]] = field(default_factory=list)  # name and reason


def merge_people(
    identifier: Identifier,
    other: Store,
    progress: Callable[[list[Person]], Iterable[Person]] = iter,
) -> Merged:
    store = identifier.store
    merged = Merged(removed=_merge_removals(store, other))
    for schedule in other.schedules.all():
        if store.schedules.changed_at(schedule) is not None:
            _merge_schedule(store, other, schedule)
    for person in progress(other.people.all()):
        try:
            known = store.people.get(person.id)
            # Rules go first and alone: a fault in their palms must not keep a disabling out.
            changed = known is not None and _merge_rules(store, other, person, merged)
            changed |= _merge_palms(identifier, other, person)
        except (_LeftOutError, DamagedPalmError) as error:
            merged.left_out.append((person.name, str(error)))
            continue
        merged.added += changed and not known
        merged.updated += changed and bool(known)
    return merged


class _LeftOutError(PalmlatchError):
    """Rolls back one person."""


def _merge_removals(store: Store, other: Store) -> int:
    tombstones = other.people.tombstones()
    removed = 0
    with store.vault.writing():
        store.people.bury(tombstones)
        for gone in tombstones:
            if person := store.people.get(gone):
                store.people.remove(person)
                removed += 1
            elif (palm := store.palms.get(gone)) and (owner := store.people.get(palm.person_id)):
                store.palms.remove(owner, palm)
    return removed


def _merge_schedule(store: Store, other: Store, schedule: Schedule) -> None:
    ours, theirs = store.schedules.changed_at(schedule), other.schedules.changed_at(schedule) or 0
    if ours is None:
        # A schedule made here under the same name is another one, and keeps its own hours.
        numbered = (f"{schedule.name} {number}" for number in count(2))
        while store.schedules.find(schedule.name):
            schedule = replace(schedule, name=next(numbered))
    if ours is None or theirs > ours:
        store.schedules.save(schedule, theirs)


def _save(store: Store, other: Store, person: Person) -> None:
    if (schedule := person.rules.schedule) and store.schedules.changed_at(schedule) is None:
        _merge_schedule(store, other, schedule)
    store.people.save(person)


def _merge_rules(store: Store, other: Store, person: Person, merged: Merged) -> bool:
    with store.vault.writing():
        known = store.people.get(person.id)
        if not known:
            return False
        ours = known.changed_at
        later = {key: at for key, at in person.changed_at.items() if at > ours.get(key, 0)}
        namesake = store.people.find(person.name)
        if "name" in later and namesake and namesake.id != person.id:
            merged.left_out.append((person.name, f"the name is taken, so they stay {known.name}"))
            del later["name"]
        if not later:
            return False
        _save(store, other, known.changed({key: person.details[key] for key in later}, later))
    return True


def _merge_palms(identifier: Identifier, other: Store, person: Person) -> bool:
    store = identifier.store
    gone = store.people.is_buried
    palms = (
        [] if gone(person.id) else [each for each in other.palms.of(person) if not gone(each.id)]
    )
    fresh = {palm: _fresh_frames(identifier, other, palm) for palm in palms}
    if not any(fresh.values()):
        return False
    identifier.refresh()
    with store.vault.writing():
        identifier.refresh()
        fresh = {palm: frames for palm, frames in fresh.items() if frames and not gone(palm.id)}
        if not fresh or gone(person.id):  # removed here in the meantime
            return False
        known = store.people.get(person.id)
        if not known and store.people.find(person.name):
            raise _LeftOutError("someone else here has that name; rename or remove one of them")
        for frames in fresh.values():
            cached = (each for frame in frames for each in frame.templates.values())
            if reason := identifier.taken([Template.from_bytes(each) for each in cached], person):
                raise _LeftOutError(reason)
        if not known:
            _save(store, other, person)
        for palm, frames in fresh.items():
            if store.palms.get(palm.id):
                store.palms.add_frames(known or person, palm, frames)
            else:
                store.palms.add(known or person, palm.side, frames, palm.id)
    return True


def _fresh_frames(identifier: Identifier, other: Store, palm: Palm) -> list[Frame]:
    """Their frames that are among the newest of both readers', with this reader's templates."""
    have = identifier.store.palms.frame_ids(palm)
    if other.palms.frame_ids(palm) <= have:
        return []
    ours = identifier.store.palms.frames(palm)
    theirs = [frame for frame in other.palms.frames(palm) if frame.id not in have]
    newest = sorted(ours + theirs, key=lambda frame: (frame.added_at, frame.id))[-MAX_FRAMES:]
    return with_templates([each for each in newest if each.id not in have], identifier.recogniser)
