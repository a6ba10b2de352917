"""How the tail of strangers' scores, fitted on one sensor, holds on the others.

Every later frame of a sensor's sets is scored against every other palm's first visit.

    python -m benchmarks.tails DATA
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.accuracy import visits
from device.model_files import load_model
from device.recognition.calibration import Calibration, fit_calibration
from device.recognition.pipeline import Recogniser
from device.text import table
from trainer.evaluation.scoring import score
from trainer.metrics import TAILS, Trials

SENSORS = {
    "CASIA 850 nm": ["casia850-hands"],
    "CASIA 940 nm": ["casia940-hands"],
    "CASIA crops": ["casia850-crops-train", "casia850-crops-val"],
    "scanner 1": ["scanner1-hands"],
    "scanner 2": ["scanner2-hands"],
    "PolyU": ["polyu-crops-train", "polyu-crops-val", "polyu-crops-test"],
}
RATES = (1e-3, 1e-4, 1e-5, 1e-6)
RESAMPLES = 1000


def trials_of(folders: list[Path], recogniser: Recogniser) -> Trials:
    enrolment, probes = (
        [
            replace(reading, palm=f"{folder.name}/{reading.palm}")
            for folder in folders
            for reading in visits(folder, recogniser)[visit]
        ]
        for visit in (0, 1)
    )
    return score(enrolment, probes).by_palm


def over(trials: Trials, calibration: Calibration, rate: float) -> str:
    """How many strangers' scores pass the threshold for `rate`, with bounds by palm."""
    threshold = calibration.threshold(rate, palms=1, frames_tried=1)
    rows, columns = np.nonzero(~trials.same_palm & (trials.scores >= threshold))
    probes, references = trials.palm_numbers
    palms = references.max() + 1
    drawn = np.random.default_rng(0).multinomial(palms, np.full(palms, 1 / palms), RESAMPLES)
    counts = (drawn[:, probes[rows]] * drawn[:, references[columns]]).sum(axis=1)
    low, high = np.quantile(counts, TAILS)
    return f"{len(rows)} ({low:.0f} to {high:.0f}) for {rate * len(trials.impostor):.2g}"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    model = load_model()
    recogniser = Recogniser.for_model(model)
    trials = {
        sensor: trials_of([data / name for name in names], recogniser)
        for sensor, names in SENSORS.items()
    }
    fits = {sensor: fit_calibration(each.impostor) for sensor, each in trials.items()}
    rows = [
        [
            sensor,
            str(len(each.reference_palms)),
            str(len(each.impostor)),
            f"{fits[sensor].tail_start:.4f}",
            f"{fits[sensor].tail_scale:.4f}",
            " ".join(f"{top:.3f}" for top in np.sort(each.impostor)[:-4:-1]),
        ]
        for sensor, each in trials.items()
    ]
    click.echo(table(["Sensor", "Palms", "Pairs", "Start", "Scale", "Highest"], rows))
    for name, fit in {
        "fit on CASIA 850 nm": fits["CASIA 850 nm"],
        "shipped": model.calibration,
    }.items():
        click.echo(
            f"\nScores over the threshold for each rate, seen (bounds) for predicted: {name}"
        )
        rows = [[sensor, *(over(each, fit, r) for r in RATES)] for sensor, each in trials.items()]
        click.echo(table(["Sensor", *map(str, RATES)], rows))


if __name__ == "__main__":
    main()
