"""Section IV of Qin's paper. Each network is trained once, whatever number of tables show it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from device.recognition.arrays import Grey
from device.recognition.locator import locate_palm
from device.recognition.veins import VeinNetwork
from trainer.datasets import Dataset
from trainer.metrics import Trials
from trainer.progress import progress
from trainer.qin.export import to_tflite
from trainer.qin.iterative import Iteration, best_of, train_iteratively
from trainer.qin.labellers import LABELLERS, Segment
from trainer.qin.locator import locate_as_printed
from trainer.qin.matcher import AS_PRINTED, Matcher, VeinMaps
from trainer.qin.protocol import RoiSet, Verification
from trainer.qin.settings import Settings
from trainer.reproduction.databases import Database
from trainer.reproduction.published import ARCHITECTURES, Architecture

Method = tuple[str, bool]  # a labeller, and whether it is the DBN trained on its labels
Tests = dict[Method, dict[Matcher, Verification]]

NARROW = Matcher(shift_px=15)  # the best reading on A2, shown beside the printed one throughout
MATCHERS = (AS_PRINTED, NARROW)
READINGS = (*MATCHERS, Matcher(over_neighbours=True), Matcher(block_px=100))
BLOCKS_PX = (20, 30, 40, 50, 60, 70, 80, 100)
SAMPLE_ROIS = 20


@dataclass(frozen=True)
class Tried:
    """One row of Tables 1 to 3."""

    shape: str
    trials: dict[Matcher, Trials]
    float_ms: float
    int8_ms: float


@dataclass(frozen=True)
class Run:
    """Algorithm 2 from one labeller. Lists begin with the labeller itself, as iteration 0."""

    trials: list[dict[Matcher, Trials]]
    sample_maps: VeinMaps  # iterations × sample ROIs × rows × columns
    chosen: Iteration

    @property
    def eers(self) -> list[dict[Matcher, float]]:
        return [{matcher: each[matcher].curve.eer for matcher in each} for each in self.trials]

    @property
    def corrected(self) -> list[float]:
        """The share of pixels whose label each iteration changed."""
        return list((self.sample_maps[1:] != self.sample_maps[:-1]).mean(axis=(1, 2, 3)))


@dataclass(frozen=True)
class Located:
    unusable: int
    frames: int
    ms: float
    trials: dict[Matcher, Trials]


@dataclass(frozen=True)
class Tuning:
    """What the paper measures on database A alone."""

    runs: dict[str, Run]  # by labeller
    architectures: dict[Architecture, Tried]
    blocks: dict[Matcher, dict[int, float]]
    readings: dict[Matcher, float]
    locators: dict[str, Located]
    sample_roi: Grey


@dataclass(frozen=True)
class Results:
    tests: dict[str, Tests]  # by database
    tuning: Tuning | None


def run_experiments(databases: dict[str, Database], settings: Settings) -> Results:
    tests, tuning = {}, None
    by_labeller = {labeller: replace(settings, labeller=labeller) for labeller in LABELLERS}
    if database := databases.get("A"):
        runs = {
            labeller: _trace(database, each)
            for labeller, each in progress(by_labeller.items(), "Training on A")
        }
        tests["A"] = _test(database, {labeller: run.chosen for labeller, run in runs.items()})
        tuning = _tune(database, runs, settings)
    if database := databases.get("B"):
        chosen = {
            labeller: _train(database, replace(each, patience=1), database.validation.eer)
            for labeller, each in progress(by_labeller.items(), "Training on B")
        }
        tests["B"] = _test(database, chosen)
    return Results(tests, tuning)


def _train(database: Database, settings: Settings, eer: Callable[[Segment], float]) -> Iteration:
    labeller = LABELLERS[settings.labeller]
    return best_of(train_iteratively(database.training.usable, labeller, eer, settings))


def _test(database: Database, chosen: dict[str, Iteration]) -> Tests:
    return {
        (labeller, trained): _verify(database.test, segment)
        for labeller, iteration in progress(chosen.items(), "Testing")
        for trained, segment in ((False, LABELLERS[labeller]), (True, iteration.network.segment))
    }


def _verify(rois: RoiSet, segment: Segment) -> dict[Matcher, Verification]:
    maps = rois.vein_maps(segment)
    return {matcher: rois.verify(maps, matcher) for matcher in MATCHERS}


def _across_visits(rois: RoiSet, segment: Segment) -> dict[Matcher, Trials]:
    return {matcher: each.across_visits for matcher, each in _verify(rois, segment).items()}


def _samples(rois: RoiSet) -> list[Grey]:
    return rois.usable[:: max(1, len(rois.usable) // SAMPLE_ROIS)]


def _trace(database: Database, settings: Settings) -> Run:
    """Every iteration, even past where Algorithm 2 would stop."""
    trials, sample_maps = [], []

    def validate(segment: Segment) -> float:
        trials.append(_across_visits(database.validation, segment))
        sample_maps.append([segment(roi) > 0.5 for roi in _samples(database.validation)])
        return trials[-1][AS_PRINTED].curve.eer

    validate(LABELLERS[settings.labeller])
    chosen = _train(database, replace(settings, patience=settings.iterations), validate)
    return Run(trials, np.array(sample_maps), chosen)


def _tune(database: Database, runs: dict[str, Run], settings: Settings) -> Tuning:
    listed = dict.fromkeys(each for table in ARCHITECTURES.values() for each in table)
    architectures = {each: _try(database, each, settings) for each in progress(listed, "Networks")}
    segment = runs["hessian"].chosen.network.segment
    maps = database.validation.vein_maps(segment)

    @cache
    def eer(matcher: Matcher) -> float:
        return database.validation.verify(maps, matcher).across_visits.curve.eer

    blocks = {
        matcher: {px: eer(replace(matcher, block_px=px)) for px in progress(BLOCKS_PX, "Blocks")}
        for matcher in MATCHERS
    }
    return Tuning(
        runs,
        architectures,
        blocks,
        {matcher: eer(matcher) for matcher in READINGS},
        _compare_locators(database.test_frames, segment),
        _samples(database.validation)[0],
    )


def _try(database: Database, architecture: Architecture, settings: Settings) -> Tried:
    """As in section IV-C: one iteration, on the labels of repeated line tracking."""
    patch_px, widths = architecture
    once = replace(settings, labeller="tracking", patch_px=patch_px, widths=widths, iterations=1)
    network = _train(database, once, eer=lambda _: 0).network  # one iteration leaves no choice
    trials, rois = (
        _across_visits(database.validation, network.segment),
        _samples(database.validation),
    )
    int8 = VeinNetwork(to_tflite(network))
    return Tried(network.shape, trials, _ms(network.segment, rois), _ms(int8, rois))


def _compare_locators(hands: Dataset, segment: Segment) -> dict[str, Located]:
    frames = [frame.read() for frame in hands.frames[:SAMPLE_ROIS]]
    compared = {}
    for name, locate in (("Section II", locate_as_printed), ("The reader's", locate_palm)):
        rois = RoiSet.read(hands, locate)
        trials = _across_visits(rois, segment)
        unusable = len(rois.rois) - len(rois.usable)
        compared[name] = Located(unusable, len(rois.rois), _ms(locate, frames), trials)
    return compared


def _ms(work: Callable[[Any], object], items: Iterable[object]) -> float:
    """The median processor time of a call."""
    times = []
    for item in items:
        start = time.process_time()
        work(item)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))
