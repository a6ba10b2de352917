"""Error rates on each real set, for the shipped model and for handcrafted filters in its place.

DATA holds the sets as <set>/<palm>/<visit>/<frame>; missing ones are passed over.

    python -m benchmarks.accuracy DATA [--filters]
"""

from functools import cache
from pathlib import Path

import click
import numpy as np

from device.model_files import load_model
from device.recognition.pipeline import Recogniser
from device.recognition.veins import normalise_contrast
from device.text import table
from trainer.datasets import load_dataset
from trainer.evaluation.scoring import Reading, read_frames, score
from trainer.metrics import admitted, eer_bounds, identification, percent, span
from trainer.qin.labellers import LABELLERS
from trainer.qin.network import sigmoid
from trainer.qin.recipe import hessian_trace

OWN_SENSOR = ["casia850-hands", "casia940-hands", "polyu-crops-test"]
SCANNERS = ["scanner1-hands", "scanner2-hands"]
TRIALS = [(name, name) for name in OWN_SENSOR] + [(a, b) for a in SCANNERS for b in SCANNERS]
GALLERIES = (10, 100, 10_000)
FILTERS = {
    "contrast only": lambda roi: sigmoid(-normalise_contrast(roi)),
    "hessian trace": hessian_trace,
    "hessian phase": LABELLERS["hessian"],
    "gabor": LABELLERS["gabor"],
}


def default_threshold(palms: int) -> float:
    return load_model().calibration.default_threshold(palms)


def recognisers(with_filters: bool) -> dict[str, Recogniser]:
    filters = {name: Recogniser(segment, name) for name, segment in FILTERS.items() if with_filters}
    return {"shipped model": Recogniser.for_model(load_model())} | filters


@cache
def visits(folder: Path, recogniser: Recogniser) -> tuple[list[Reading], list[Reading]]:
    """The first visit, and the later ones."""
    dataset, cropped = load_dataset(folder), "crops" in folder.name
    return (
        read_frames(dataset.enrolment, recogniser, cropped),
        read_frames(dataset.probes, recogniser, cropped),
    )


def row(enrolled_on: Path, probed_on: Path, recogniser: Recogniser) -> list[str]:
    scored = score(visits(enrolled_on, recogniser)[0], visits(probed_on, recogniser)[1])
    trials = scored.by_palm
    rates = identification(trials, default_threshold(len(trials.reference_palms)))
    return [
        enrolled_on.name + ("" if enrolled_on == probed_on else f" > {probed_on.name}"),
        f"{len(trials.genuine)}/{len(trials.impostor)}",
        f"{percent(trials.curve.eer)} ({span(eer_bounds(trials))})",
        percent(scored.by_frame.curve.eer),
        f"{trials.genuine.min():.3f}",
        f"{trials.impostor.max():.3f}",
        f"{np.quantile(trials.genuine, 0.05) / np.quantile(trials.impostor, 0.999):.2f}",
        f"{rates.owners_refused.count} ({span(rates.owners_refused.bounds)})",
        str(rates.strangers_accepted.count),
        "/".join(str(np.sum(~admitted(trials, default_threshold(n)))) for n in GALLERIES),
    ]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--filters", is_flag=True, help="Also run the handcrafted filters.")
def main(data: Path, filters: bool) -> None:
    heading = ["Set", "Owners/strangers", "EER", "Single-frame", "Worst owner", "Best stranger"]
    heading += ["Margin", "Refused", "Accepted", "Refused at " + "/".join(map(str, GALLERIES))]
    present = [
        (data / a, data / b) for a, b in TRIALS if (data / a).exists() and (data / b).exists()
    ]
    for name, recogniser in recognisers(filters).items():
        click.echo(f"\n{name}\n" + table(heading, [row(*pair, recogniser) for pair in present]))


if __name__ == "__main__":
    main()
