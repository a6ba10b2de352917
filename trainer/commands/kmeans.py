"""`palmlatch-train kmeans`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from device.commands.options import cropped_option, json_option
from device.commands.reader import say
from device.errors import PalmlatchError
from device.text import printable
from trainer.commands.outputs import FILE, check_writable, seed_option
from trainer.wang.settings import Settings, View


@click.command(context_settings={"show_default": True})
@click.argument("paths", metavar="DATA", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--dorsal", is_flag=True, help="The images show backs of hands, not palms.")
@cropped_option
@click.option("--out", type=FILE, help="Save the classifier. It holds these people's biometrics.")
@click.option("--load", type=FILE, help="Name the given images or folders with a saved one.")
@click.option(
    "--patch",
    "patch_px",
    type=click.IntRange(2, 24),
    default=Settings.patch_px,
    help="A patch's side in pixels.",
)
@click.option(
    "--features", type=click.IntRange(2, 4000), default=Settings.features, help="Centres to learn."
)
@click.option(
    "--patches",
    type=click.IntRange(100, 250_000),
    default=Settings.patches,
    help="Patches to learn them from.",
)
@seed_option
@json_option
def kmeans(
    paths: tuple[Path, ...],
    dorsal: bool,
    cropped: bool,
    out: Path | None,
    load: Path | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Train and test Wang's classifier: k-means features and a linear SVM.

    It learns from each hand's first visit in DATA and names the later frames. It gives one of its
    names to any image, so it never decides at a door.

    \b
    Example:
      palmlatch-train kmeans backs/ --dorsal --out backs.npz --json
      palmlatch-train kmeans --load backs.npz new.png
    """
    view: View | None = "cropped" if cropped else "dorsal" if dorsal else None
    if load and out:
        raise click.UsageError("--load trains nothing for --out to save")
    if load:
        _name(load, paths, view, as_json)
    elif len(paths) == 1:
        _train(paths[0], view or "palm", Settings(**chosen), out, as_json)
    else:
        raise click.UsageError("give one DATA folder, or --load to name images")


def _train(data: Path, view: View, settings: Settings, out: Path | None, as_json: bool) -> None:
    from trainer.datasets import load_dataset
    from trainer.wang.classifier import save_classifier
    from trainer.wang.recognition import Experiment

    if out:
        check_writable(out)
    dataset = load_dataset(data)
    experiment = Experiment(dataset, view)
    outcome = experiment.run(settings)
    card = {
        "recognition_rate": outcome.recognised.value,
        "bounds": outcome.recognised.bounds,
        "correct": outcome.recognised.count,
        "test_frames": outcome.recognised.total,
        "training_frames": len(experiment.training),
        "data": dataset.summary() | {"unusable": len(experiment.unusable)},
        "settings": asdict(settings) | {"view": view},
    }
    if out:
        save_classifier(outcome.classifier, card, out)
    if as_json:
        click.echo(
            json.dumps(card | {"misnamed": outcome.misnamed, "unusable": experiment.unusable})
        )
        return
    say(f"Learned {len(outcome.classifier.svm.palms)} hands from {card['training_frames']} frames.")
    say(f"Recognition rate: {outcome.recognised}")
    for frame, palm in outcome.misnamed.items():
        say(f"  {frame}: taken for {palm}")
    for frame, reason in experiment.unusable.items():
        say(f"  {frame}: {reason}")
    if out:
        say(f"Wrote the classifier to {out}")


def _name(saved: Path, paths: tuple[Path, ...], view: View | None, as_json: bool) -> None:
    from device.images import find_images
    from device.recognition.arrays import Grey
    from trainer.datasets import Frame
    from trainer.parallel import on_all_cores
    from trainer.wang.classifier import load_classifier
    from trainer.wang.recognition import cut_roi

    classifier = load_classifier(saved)
    images = [each for path in paths for each in (find_images(path) if path.is_dir() else [path])]
    if not images:
        raise PalmlatchError(f"no images in {', '.join(map(str, paths))}")

    def cut(image: Path) -> Grey | str | PalmlatchError:
        try:
            return cut_roi(Frame(str(image), "", 1, image), view or classifier.view)
        except PalmlatchError as error:
            return error

    rois = list(on_all_cores(cut, images, "Cutting ROIs"))
    names = iter(classifier.name([r for r in rois if not isinstance(r, str | PalmlatchError)]))
    for image, roi in zip(images, rois, strict=True):
        if isinstance(roi, str | PalmlatchError):
            palm, margin, reason = None, None, str(roi).removeprefix(f"{image}: ")
        else:
            (palm, margin), reason = next(names), None
        record = {"image": str(image), "palm": palm, "margin": margin, "reason": reason}
        text = f"{image}: {reason or f'{palm} (margin {margin:.2f})'}"
        click.echo(json.dumps(record) if as_json else printable(text))
    if any(isinstance(roi, PalmlatchError) for roi in rois):
        raise click.exceptions.Exit(1)
