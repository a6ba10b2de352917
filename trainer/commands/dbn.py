"""`palmlatch-train dbn`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from device.commands.options import cropped_option
from device.text import printable
from trainer.commands.outputs import check_writable, seed_option
from trainer.qin.settings import LABELLER_NAMES, Settings

MOST_LAYERS, MOST_UNITS = 5, 1000
MOST_PATCH_BYTES = 1_000_000_000


def _widths(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    widths = tuple(click.IntRange(1, MOST_UNITS)(width) for width in text.split(","))
    if len(widths) > MOST_LAYERS:
        raise click.BadParameter(f"at most {MOST_LAYERS} layers")
    return widths


def _odd(_: click.Context, __: click.Parameter, side: int | None) -> int | None:
    if side is not None and side % 2 == 0:
        raise click.BadParameter("a patch needs a centre, so give an odd number")
    return side


@click.command()
@click.argument("data", required=False, type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="MODEL",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The .tflite file to write; its card goes beside it as .json.",
)
@seed_option
@cropped_option
@click.option(
    "--locator",
    type=click.Choice(["device", "paper"]),
    default="device",
    show_default=True,
    help="What finds the palm: the reader's locator, or the paper's (fingers to the left).",
)
@click.option(
    "--paper",
    "as_paper",
    is_flag=True,
    help="Train as Qin does: 121-100-100-2, hard labels, clean inputs, the paper's matcher.",
)
@click.option("--labeller", type=click.Choice(list(LABELLER_NAMES)), help="Gives the first labels.")
@click.option("--widths", metavar="N,N...", callback=_widths, help="Units in each hidden layer.")
@click.option(
    "--patch",
    "patch_px",
    type=click.IntRange(3, 31),
    callback=_odd,
    help="A patch's side in pixels.",
)
@click.option("--patches", "patches_per_class", type=click.IntRange(100), help="Patches a class.")
@click.option(
    "--soft-targets/--hard-targets",
    default=None,
    help="Learn the labels' probabilities, or only their classes.",
)
@click.option("--iterations", type=click.IntRange(1, 100), help="The most rounds of training.")
@click.option(
    "--patience",
    type=click.IntRange(1),
    help="Stop after this many without a lower validation EER.",
)
@click.option("--pretraining-epochs", type=click.IntRange(0, 100), help="For each RBM.")
@click.option("--epochs", type=click.IntRange(1, 100), help="Of fine-tuning, in each iteration.")
def dbn(
    data: Path | None, out: Path, cropped: bool, locator: str, as_paper: bool, **chosen: Any
) -> None:
    """Train the vein network: Qin's iterative deep belief network.

    It learns from DATA, or from synthetic hands when none is given. Training, validation and test
    never share a palm. Settings left out are the door's own, and the card records them all.

    \b
    Example:
      palmlatch-train dbn palms/ --out veins.tflite --seed 1
    """
    from device.model_files import card_path, save_model
    from device.recognition.locator import locate_palm
    from trainer.datasets import load_dataset
    from trainer.qin import recipe
    from trainer.qin.cutting import Palms
    from trainer.qin.fitting import fit_model
    from trainer.qin.locator import locate_as_printed

    given = {name: value for name, value in chosen.items() if value is not None}
    settings = replace(Settings() if as_paper else recipe.SETTINGS, **given)
    if 2 * settings.patches_per_class * settings.patch_px**2 * 4 > MOST_PATCH_BYTES:
        raise click.UsageError("those patches need over 1 GB; lower --patches or --patch")
    check_writable(out)
    if data is None:
        palms = Palms(recipe.synthetic_dataset(settings.seed))
        source: dict[str, Any] = {"name": palms.usable.name}
    else:
        dataset = load_dataset(data)
        locate = locate_as_printed if locator == "paper" else locate_palm
        palms = Palms(dataset, None if cropped else locate)
        if palms.unusable:
            click.echo(f"Images with no usable palm, left out: {len(palms.unusable)}", err=True)
        for name, reason in palms.unusable.items():
            click.echo(f"  {printable(name)}: {reason}", err=True)
        source = dataset.summary() | {
            "unusable": len(palms.unusable),
            "locator": None if cropped else locator,
        }
    model = fit_model(palms, settings, as_paper, source)
    save_model(model, out)
    click.echo(_summary(model.card))
    click.echo(f"Wrote model {model.id} to {out}, and its card to {card_path(out)}")


def _summary(card: dict[str, Any]) -> str:
    from trainer.metrics import percent

    test, data = card["test"], card["data"]
    low, high = map(percent, test["eer_bounds"])
    history = ", ".join(map(percent, card["validation_eer_by_iteration"]))
    return (
        f"{card['network']}, trained on {data['training']['palms']} palms of "
        f"{printable(data['name'])}\n"
        f"Validation EER by iteration: {history}; kept iteration {card['chosen_iteration']}\n"
        f"Test EER on {data['test']['palms']} other palms: {percent(test['eer'])} "
        f"(95 % bounds {low} to {high})\n"
        f"int8 and float agree on {100 * card['int8_agreement']:.2f} % of pixels"
    )
