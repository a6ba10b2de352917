"""A reader's store filled with any number of distinct synthetic palms, for benchmarks."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from device.identification import Identifier
from device.recognition.arrays import ROI_PX
from device.recognition.crop import crop_from_roi
from device.recognition.pipeline import Recogniser, Sample
from device.recognition.template import Template, describe
from device.simulation.hands import render_hand, synthetic_roi
from device.storage.palms import Frame
from device.storage.store import Store

FRAMES_PER_PALM = 3
OWNERS = 12  # enrolled from whole frames; as many strangers come to the door
PROBES_PER_HAND = 2
_BLENDED_PALMS = 24
_FIRST_BLENDED = 500_000


def fill_reader(state: Path, palms: int, probes: Path) -> None:
    """Enrol `palms` people, and write frames of owners and strangers into `probes`.

    A frame's name begins with its owner's name and a dot, or with "stranger.".
    """
    owners = min(OWNERS, palms)
    with Store(state, create=True) as store:
        recogniser = Identifier(store).recogniser
        # Only templates are read at the door, and real crops would take 2 GB at 10,000 palms.
        crop = crop_from_roi(np.zeros((8, 8), np.uint8)).to_bytes()
        everyone = _templates(recogniser, owners, palms)
        with store.vault.writing():
            for number, templates in enumerate(
                tqdm(everyone, "Enrolling", palms, leave=False, disable=None)
            ):
                frames = [Frame(crop, {recogniser.id: each.to_bytes()}) for each in templates]
                store.palms.add(store.people.add(f"palm {number}"), None, frames)
    for identity in range(2 * owners):
        name = f"palm {identity}" if identity < owners else "stranger"
        for seed in range(FRAMES_PER_PALM, FRAMES_PER_PALM + PROBES_PER_HAND):
            cv2.imwrite(str(probes / f"{name}.{identity}.{seed}.bmp"), render_hand(identity, seed))


def _templates(recogniser: Recogniser, owners: int, palms: int) -> Iterator[list[Template]]:
    shots = range(FRAMES_PER_PALM)
    for identity in range(owners):
        samples = (recogniser.read(render_hand(identity, shot)) for shot in shots)
        yield [sample.template for sample in samples if isinstance(sample, Sample)]
    # Drawing a hand is slow, so each further palm is its own blend of three shifted vein maps.
    pool = []
    for identity in range(_FIRST_BLENDED, _FIRST_BLENDED + _BLENDED_PALMS):
        read = (recogniser.read(synthetic_roi(identity, shot), cropped=True) for shot in shots)
        if len(usable := [each for each in read if isinstance(each, Sample)]) == len(shots):
            pool.append(usable)
    maps = np.array([[sample.veins for sample in palm] for palm in pool])
    rng = np.random.default_rng(0)
    for _ in range(palms - owners):
        parts = rng.choice(len(pool), 3, replace=False)
        blend = np.mean(
            [np.roll(maps[part], rng.integers(ROI_PX, size=2), (1, 2)) for part in parts], 0
        )
        yield [
            describe(veins, sample.roi, sample.crop.roi_to_frame())
            for veins, sample in zip(blend, pool[parts[0]], strict=True)
        ]
