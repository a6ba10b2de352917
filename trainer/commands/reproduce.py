"""`palmlatch-train reproduce`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from device.text import printable
from trainer.commands.outputs import check_writable, seed_option
from trainer.qin.settings import Settings


@click.command()
@click.argument("data", required=False, type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    default="reproduction",
    show_default=True,
    help="Where report.md and its figures go.",
)
@click.option("--only", type=click.Choice(["qin", "wang"]), help="One paper, not both.")
@click.option(
    "--patches",
    type=click.IntRange(1000, 300_000),
    default=Settings.patches_per_class,
    show_default=True,
    help="Patches a class for each DBN; fewer make a quick trial.",
)
@click.option(
    "--iterations",
    type=click.IntRange(2, 20),
    default=Settings.iterations,
    show_default=True,
    help="Rounds of training for each DBN.",
)
@seed_option
def reproduce(
    data: Path | None, out: Path, only: str | None, patches: int, iterations: int, seed: int
) -> None:
    """Rerun both papers' experiments, with the published figures beside ours.

    DATA holds any of the sets below, each laid out as for `evaluate`. Without it, synthetic hands
    stand in for CASIA, which shows the method and says nothing about accuracy.

    \b
      casia850-crops-train  casia850-crops-val  casia850-hands
      polyu-crops-train     polyu-crops-val     polyu-crops-test
      dorsal-hands

    \b
    Example:
      palmlatch-train reproduce databases/ --out reproduction/
    """
    from trainer.reproduction.databases import write_stand_ins
    from trainer.reproduction.report import reproduce_papers

    if data is None and only == "wang":
        raise click.UsageError("Wang's table needs DATA with a dorsal-hands folder")
    check_writable(out / "report.md")
    papers = {only} if only else {"qin", "wang"}
    settings = Settings(patches_per_class=patches, iterations=iterations, seed=seed)
    preface = f"Seed {seed}, {patches:,} patches a class. "
    with TemporaryDirectory() as stand_ins:
        if data is None:
            write_stand_ins(data := Path(stand_ins))
            preface += "**Synthetic hands: these figures say nothing about accuracy.**"
        else:
            preface += "The picture of corrected labels shows a palm from DATA; keep it as private."
        click.echo(reproduce_papers(data, out, papers, settings, preface))
    click.echo(f"Wrote {printable(str(out / 'report.md'))}", err=True)
