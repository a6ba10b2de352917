"""Count owners kept and strangers accepted when enrolment and probe share more than the palm.

Each case of `device.simulation.interference` alters every frame of DATA, enrolled ones too.

    python -m benchmarks.interference DATA [--cropped] [--filters]
"""

import zlib
from pathlib import Path

import click
import numpy as np

from benchmarks.accuracy import default_threshold, recognisers
from device.commands.options import cropped_option
from device.recognition.pipeline import Recogniser
from device.simulation.interference import MILD, SEVERE
from trainer.datasets import Dataset, Frame, load_dataset
from trainer.evaluation.scoring import Reading, score
from trainer.metrics import identification
from trainer.parallel import on_all_cores

CASES = MILD | SEVERE


def outcome(dataset: Dataset, case: str, recogniser: Recogniser, cropped: bool) -> str:
    def read(frame: Frame) -> Reading:
        rng = np.random.default_rng(zlib.crc32(frame.name.encode()))
        sample = recogniser.read(CASES[case](frame.read(), rng), cropped)
        return Reading.of(frame.palm, frame.name, sample)

    enrolment, probes = (
        list(on_all_cores(read, frames, case)) for frames in (dataset.enrolment, dataset.probes)
    )
    trials = score(enrolment, probes).by_palm
    rates = identification(trials, default_threshold(len(dataset.palms)))
    return (
        f"unusable {sum(probe.template is None for probe in probes):3}"
        f"  kept {len(probes) - rates.owners_refused.count:3} of {len(probes)}"
        f"  strangers {rates.strangers_accepted.count}"
        f"  best stranger {trials.impostor.max(initial=0):.3f}"
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--case", "chosen", multiple=True, type=click.Choice(list(CASES)))
@click.option("--filters", is_flag=True, help="Also run the handcrafted filters.")
@cropped_option
def main(data: Path, chosen: tuple[str, ...], filters: bool, cropped: bool) -> None:
    dataset = load_dataset(data)
    for name, recogniser in recognisers(filters).items():
        click.echo(f"\n{name}, threshold {default_threshold(len(dataset.palms)):.3f}")
        for case in chosen or CASES:
            click.echo(f"{case:24}{outcome(dataset, case, recogniser, cropped)}")


if __name__ == "__main__":
    main()
