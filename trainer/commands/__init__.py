"""`palmlatch-train`. Command modules import scikit-learn only when they run, to start quickly."""

from typing import Any

import click

from device.commands.group import LazyGroup

MODULES = {
    "dbn": "dbn",
    "kmeans": "kmeans",
    "evaluate": "evaluate",
    "reproduce": "reproduce",
    "keygen": "shipping",
    "pack": "shipping",
    "push": "shipping",
}
TRAIN_EXTRA = {"matplotlib", "scipy", "sklearn"}


class TrainerGroup(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            if error.name not in TRAIN_EXTRA:
                raise
            remedy = 'in the checkout, run: pip install ".[train]"'
            raise click.ClickException(f"{error.name} is not installed; {remedy}") from error


@click.group(
    cls=TrainerGroup, modules={name: f"{__name__}.{module}" for name, module in MODULES.items()}
)
@click.version_option(package_name="palmlatch")
def main() -> None:
    """Train, evaluate and ship models for palmlatch readers.

    \b
    Example:
      palmlatch-train dbn --out veins.tflite
    """
