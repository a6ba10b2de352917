"""From a data set to a model for the reader: split, train, quantise, calibrate, test, describe."""

import math
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from itertools import groupby
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from device.errors import PalmlatchError
from device.recognition.arrays import Grey
from device.recognition.calibration import (
    Calibration,
)
from device.recognition.model import Model
from device.recognition.veins import VeinNetwork
from device.text import counted
from trainer.datasets import Dataset
from trainer.metrics import Trials, eer_bounds, identification
from trainer.qin import recipe
from trainer.qin.cutting import Palms
from trainer.qin.export import to_tflite
from trainer.qin.iterative import Iteration, best_of, train_iteratively
from trainer.qin.labellers import LABELLERS, Segment
from trainer.qin.network import Network
from trainer.qin.protocol import RoiSet
from trainer.qin.settings import Settings

HELD_OUT_PALMS = 50  # at most, each for validation and test: matching grows with their square
HELD_OUT_FRAMES = 6  # at most, of a palm's first visit, and again of its later ones
AGREEMENT_ROIS = 50


def fit_model(palms: Palms, settings: Settings, as_paper: bool, source: dict[str, Any]) -> Model:
    """`source` describes the data, for the card."""
    training, *held_out = split_by_palm(palms.usable, settings.seed)
    validation, test = map(palms.crops_of, held_out)
    history = train_networks(palms.rois_of(training), validation, settings, as_paper)
    best = best_of(history)
    weights = to_tflite(best.network)
    agreement = int8_agreement(best.network, weights, palms.rois_of(test)[:AGREEMENT_ROIS])
    calibration = recipe.calibrate(recipe.door_trials(VeinNetwork(weights), validation))
    parts = {"training": training, "validation": validation, "test": test}
    card = {
        "trainer": f"palmlatch {version('palmlatch')}",
        "network": best.network.shape,
        "data": source
        | {
            name: {"palms": len(part.palms), "frames": len(part.frames)}
            for name, part in parts.items()
        },
        "settings": {"recipe": "paper" if as_paper else "door"} | asdict(settings),
        "validation_eer_by_iteration": [iteration.validation_eer for iteration in history],
        "chosen_iteration": best.number,
        "int8_agreement": agreement,
        "test": _rates(recipe.door_trials(VeinNetwork(weights), test), calibration),
    }
    return Model(weights, calibration, card)


def train_networks(
    rois: list[Grey], validation: Dataset, settings: Settings, as_paper: bool
) -> list[Iteration]:
    """`as_paper` leaves the inputs clean and validates with the paper's matcher."""
    # One thread makes a seed's model the same on any number of cores, and is no slower.
    with threadpool_limits(1):
        if as_paper:
            labeller = LABELLERS[settings.labeller]
            return train_iteratively(rois, labeller, RoiSet.read(validation).eer, settings)
        eer = partial(_door_eer, validation)
        return train_iteratively(rois, recipe.labeller(settings), eer, settings, recipe.degrade)


def split_by_palm(dataset: Dataset, seed: int) -> tuple[Dataset, Dataset, Dataset]:
    """Training, validation and test. Only a palm with a first and a later visit is held out."""
    comparable = dataset.only(
        {f.palm for f in dataset.enrolment} & {f.palm for f in dataset.probes}
    )
    palms = len(comparable.palms)
    if palms < 6:
        raise PalmlatchError(
            f"{dataset.name} has {counted(palms, 'palm')} with usable frames to enrol and to "
            "probe; training needs 6. If the images are ROIs already, add --cropped"
        )
    held_out = min(palms / 4, HELD_OUT_PALMS)
    _, validation, test = comparable.split([palms - 2 * held_out, held_out, held_out], seed)
    training = dataset.only(set(dataset.palms) - {*validation.palms, *test.palms})
    return training, _thinned(validation), _thinned(test)


def _thinned(dataset: Dataset) -> Dataset:
    kept = []
    for _, run in groupby(dataset.frames, lambda frame: (frame.palm, frame.visit == 1)):
        frames = list(run)
        kept += frames[:: math.ceil(len(frames) / HELD_OUT_FRAMES)]
    return replace(dataset, frames=tuple(kept))


def int8_agreement(network: Network, weights: bytes, rois: list[Grey]) -> float:
    """The share of pixels to which the float and the int8 network give the same class."""
    int8 = VeinNetwork(weights)
    return float(np.mean([(network.segment(roi) > 0.5) == (int8(roi) > 0.5) for roi in rois]))


def _door_eer(validation: Dataset, segment: Segment) -> float:
    return recipe.door_trials(segment, validation).curve.eer


def _rates(test: Trials, calibration: Calibration) -> dict[str, Any]:
    palms = len(test.reference_palms)
    threshold = calibration.default_threshold(palms)
    return {
        "protocol": "int8 network and the reader's matcher; enrol visit 1, probe with the rest",
        "genuine_scores": len(test.genuine),
        "impostor_scores": len(test.impostor),
        "eer": test.curve.eer,
        "eer_bounds": eer_bounds(test),
        "default_threshold": threshold,
    } | asdict(identification(test, threshold))
