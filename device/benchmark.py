"""Times the door's own path, from a 768×576 frame to the decision."""

import multiprocessing
import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from device.identification import Identifier
from device.images import find_images, read_frame
from device.recognition.arrays import Grey
from device.recognition.crop import cut_crop
from device.recognition.locator import locate_palm
from device.recognition.quality import flaw
from device.recognition.stripes import without_stripes
from device.recognition.template import describe
from device.recognition.unusable import Unusable
from device.recognition.veins import VeinNetwork
from device.simulation.crowd import fill_reader
from device.storage.store import Store

ROUNDS = 5
_T = TypeVar("_T")


class _Stopwatch:
    def __init__(self) -> None:
        self.laps_ms: dict[str, list[float]] = defaultdict(list)

    def time(self, name: str, work: Callable[..., _T], *arguments: Any) -> _T:
        started = time.perf_counter()
        result = work(*arguments)
        self.laps_ms[name].append(1000 * (time.perf_counter() - started))
        return result

    def medians(self) -> dict[str, float]:
        return {name: round(float(np.median(laps)), 2) for name, laps in self.laps_ms.items()}


def run_benchmark(palms: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="palmlatch-bench-") as folder:
        state, probes = Path(folder, "state"), Path(folder)
        # In a process of its own, so that the peak memory here is the reader's alone.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as helper:
            helper.submit(fill_reader, state, palms, probes).result()
        with Store(state) as store:
            return _measure(store, find_images(probes))


def _measure(store: Store, probes: list[Path]) -> dict[str, Any]:
    started = time.perf_counter()
    identifier = Identifier(store)
    ready_s = time.perf_counter() - started
    network = VeinNetwork(identifier.model.weights)
    decisions, stages = _Stopwatch(), _Stopwatch()
    wrong = set()
    for path in probes * ROUNDS:
        owner = path.name.partition(".")[0]
        kind = "stranger_ms" if owner == "stranger" else "owner_ms"
        person = decisions.time(kind, identifier.identify, read_frame(path), datetime.now()).person
        if (person.name if person else "stranger") != owner:
            wrong.add(path)
    for path in probes:
        _time_stages(stages, read_frame(path), network, identifier)
    laps_ms = np.concatenate(list(decisions.laps_ms.values()))
    return {
        "palms": len(identifier.gallery),
        "decision_ms": round(float(np.median(laps_ms)), 2),
        "p99_ms": round(float(np.percentile(laps_ms, 99)), 2),
        **decisions.medians(),
        "peak_rss_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6, 1),
        "ready_s": round(ready_s, 2),
        "probes": len(probes),
        "wrong_decisions": len(wrong),
        "stages_ms": stages.medians(),
    }


def _time_stages(
    watch: _Stopwatch, frame: Grey, network: VeinNetwork, identifier: Identifier
) -> None:
    landmarks = watch.time("locate", locate_palm, frame)
    if isinstance(landmarks, Unusable):
        return
    crop = watch.time("crop", cut_crop, frame, landmarks)
    roi = watch.time("roi", crop.roi)
    watch.time("quality", flaw, roi)
    veins = watch.time("veins", network, watch.time("stripes", without_stripes, roi))
    template = watch.time("template", describe, veins, roi, crop.roi_to_frame())
    watch.time("search", identifier.gallery.search, template)
