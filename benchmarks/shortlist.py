"""Count the matches that exhaustive search finds and the door's shortlist loses.

The sets, all of one sensor, are enrolled with three frames a palm. To reach --palms, their vein
maps are added again as other palms: mirrored, turned, or with their halves swapped.

    python -m benchmarks.shortlist SET... [--cropped] [--palms N]
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from benchmarks.accuracy import default_threshold
from device.commands.options import cropped_option
from device.model_files import load_model
from device.recognition.arrays import ROI_PX
from device.recognition.gallery import Gallery
from device.recognition.pipeline import Recogniser, Sample
from device.recognition.template import describe
from device.simulation.crowd import FRAMES_PER_PALM
from trainer.datasets import load_dataset
from trainer.evaluation.scoring import Reading, read_frames
from trainer.parallel import on_all_cores


def disguised(veins: np.ndarray, variant: int) -> np.ndarray:
    """Variants 1 to 7 are the square's symmetries; later ones are also rolled far round."""
    roll, symmetry = divmod(variant, 8)
    turned = np.rot90(veins[:, :: -1 if symmetry % 2 else 1], symmetry // 2)
    shift = np.random.default_rng(roll).integers(ROI_PX // 4, 3 * ROI_PX // 4, 2)
    return np.roll(turned, shift * bool(roll), (0, 1))


@click.command(help=__doc__)
@click.argument("sets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--palms", default=0)
@cropped_option
def main(sets: tuple[Path, ...], palms: int, cropped: bool) -> None:
    recogniser = Recogniser.for_model(load_model())
    enrolled: dict[str, list[Sample]] = defaultdict(list)
    probes: list[Reading] = []
    for dataset in map(load_dataset, sets):
        for frame in dataset.enrolment:
            if len(enrolled[frame.palm]) < FRAMES_PER_PALM and isinstance(
                sample := recogniser.read(frame.read(), cropped), Sample
            ):
                enrolled[frame.palm].append(sample)
        probes += [
            each for each in read_frames(dataset.probes, recogniser, cropped) if each.template
        ]
    gallery, real = Gallery(), list(enrolled)
    for number in range(max(palms, len(real))):
        variant, palm = number // len(real), real[number % len(real)]
        templates = [
            describe(disguised(each.veins, variant), each.roi, each.crop.roi_to_frame())
            for each in enrolled[palm]
        ]
        gallery.add(f"{palm} {variant}", templates)
    threshold = default_threshold(len(gallery))

    def found(probe: Reading) -> tuple[bool, bool]:
        own, name = Gallery(), f"{probe.palm} 0"
        own.add(name, [sample.template for sample in enrolled[probe.palm]])
        best = gallery.search(probe.template)[0]
        return own.scores(probe.template)[name] >= threshold, (
            best.palm_id == name and best.score >= threshold
        )

    exhaustive, shortlisted = np.array(list(on_all_cores(found, probes, "Searching"))).T
    click.echo(
        f"{len(gallery)} palms ({len(real)} real), {len(probes)} probes: exhaustive search finds "
        f"{exhaustive.sum()}, and the shortlist loses {(exhaustive & ~shortlisted).sum()}"
    )


if __name__ == "__main__":
    main()
