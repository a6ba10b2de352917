"""Count the owners kept and strangers accepted when hands are held badly.

Every palm of DATA is enrolled from its clean first visit. Each later frame is then altered in every
way of `device.simulation.holding` and searched at default settings. It is an owner's try against
its own palm, and a stranger's against all the others.

    python benchmarks/holding.py DATA
"""

import zlib
from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from device.model_files import load_model
from device.recognition.gallery import Gallery
from device.recognition.landmarks import Landmarks
from device.recognition.locator import locate_palm
from device.recognition.pipeline import Recogniser
from device.recognition.unusable import Unusable
from device.simulation.holding import CASES, Case
from trainer.datasets import Frame, load_dataset
from trainer.evaluation.scoring import read_frames
from trainer.parallel import on_all_cores

TARGET = 0.95
KEPT = "kept"
EVERY_CASE: dict[str, Case] = {"as presented": lambda frame, marks, rng: frame, **CASES}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--case", "chosen", multiple=True, type=click.Choice(list(EVERY_CASE)))
@click.option("--seed", default=0, type=click.IntRange(0))
def main(data: Path, chosen: tuple[str, ...], seed: int) -> None:
    dataset, model = load_dataset(data), load_model()
    recogniser, gallery = Recogniser.for_model(model), Gallery()
    templates = defaultdict(list)
    for reading in read_frames(dataset.enrolment, recogniser, cropped=False):
        if reading.template is not None:
            templates[reading.palm].append(reading.template)
    for palm, enrolled in templates.items():
        gallery.add(palm, enrolled)
    threshold = model.calibration.default_threshold(len(gallery))
    cases = chosen or tuple(EVERY_CASE)

    def tries(probe: Frame) -> list[tuple[str, bool]]:
        """For each case: what became of the owner, and whether another palm let the hand in."""
        frame = probe.read()
        assert isinstance(frame, np.ndarray)
        marks = locate_palm(frame)
        if not isinstance(marks, Landmarks):
            return [(marks.name.lower(), False)] * len(cases)
        results = []
        for case in cases:
            rng = np.random.default_rng([seed, zlib.crc32(f"{case} {probe.name}".encode())])
            sample = recogniser.read(EVERY_CASE[case](frame, marks, rng))
            if isinstance(sample, Unusable):
                results.append((sample.name.lower(), False))
                continue
            opened = [m.palm_id for m in gallery.search(sample.template) if m.score >= threshold]
            fate = KEPT if opened[:1] == [probe.palm] else "no_match"
            results.append((fate, any(palm != probe.palm for palm in opened)))
        return results

    by_probe = list(on_all_cores(tries, dataset.probes, "Holding hands"))
    count = len(by_probe)
    click.echo(f"{dataset.name}: {len(gallery)} palms, {count} probes, threshold {threshold:.3f}")
    click.echo(f"{'case':30}{'owners kept':>12}{'strangers':>11}  lost as")
    for case, results in zip(cases, zip(*by_probe, strict=True), strict=False):
        fates = Counter(fate for fate, _ in results)
        kept, strangers = fates.pop(KEPT, 0), sum(accepted for _, accepted in results)
        lost = ", ".join(f"{number} {fate}" for fate, number in fates.most_common())
        verdict = "" if kept >= TARGET * count and not strangers else "  MISSED"
        click.echo(f"{case:30}{kept:>12}{strangers:>11}  {lost}{verdict}")


if __name__ == "__main__":
    main()
