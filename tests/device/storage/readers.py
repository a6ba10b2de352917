"""Synthetic people, and readers to keep them in."""

import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache

from click.testing import CliRunner
from PIL import Image

from device.commands import main
from device.enrolment import Enrolment
from device.simulation.hands import synthetic_roi
from device.storage.palms import Frame

PASSPHRASE = "correct horse"


roi = cache(synthetic_roi)


def offer(identifier, *hands, at_reader=False):
    """Each hand is (identity, frame seeds) or (identity, frame seeds, side)."""
    enrolment = Enrolment(identifier, at_reader=at_reader)
    for identity, seeds, *side in hands:
        for seed in seeds:
            sample = identifier.read(roi(identity, seed), cropped=True)
            landmarks = replace(sample.crop.landmarks, side=side[0] if side else None)
            crop = replace(sample.crop, landmarks=landmarks)
            enrolment.add(replace(sample, crop=crop), f"{identity}/{seed}")
    return enrolment


def enrol(identifier, name, identity, seeds=(0, 1), side=None):
    return offer(identifier, (identity, seeds, side)).save(name)


def admitted(identifier, identity, now=None):
    """The name under which a new frame of this palm opens the door, or None."""
    decision = identifier.identify(roi(identity, 99), now, cropped=True)
    return decision.person.name if decision.admitted else None


def add_noise(store, name, crop_bytes=3000, template_bytes=500):
    """A person whose frames are random bytes, for tests that recognise nobody."""
    frames = [Frame(os.urandom(crop_bytes), {"m": os.urandom(template_bytes)}) for _ in range(2)]
    with store.vault.writing():
        person = store.people.add(name)
        return person, store.palms.add(person, "left", frames), frames


def names(store):
    return [person.name for person in store.people.all()]


def tamper(state, statement, *values):
    with closing(sqlite3.connect(state / "people.db")) as sql, sql:
        return sql.execute(statement, values).fetchall()


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def save_images(folder, identity, seeds):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{identity}-{seed}.png" for seed in seeds]
    for path, seed in zip(paths, seeds, strict=True):
        Image.fromarray(roi(identity, seed)).save(path)
    return paths


def palmlatch(state, *arguments, status=0, passphrase=PASSPHRASE, typed=None):
    result = CliRunner().invoke(
        main,
        ["--state", str(state), *map(str, arguments)],
        input=typed,
        env={"PALMLATCH_PASSPHRASE": passphrase, "PALMLATCH_PASSPHRASE_FILE": None},
        catch_exceptions=False,
    )
    assert result.exit_code == status, result.output
    return result
