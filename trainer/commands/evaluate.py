"""`palmlatch-train evaluate`."""

import json
from pathlib import Path

import click

from device.commands.options import cropped_option, json_option
from device.text import printable
from trainer.commands.outputs import FILE, check_writable

DEFAULT_REPORT = Path("evaluation.html")


@click.command()
@click.argument("data", type=click.Path(path_type=Path))
@cropped_option
@click.option("--model", metavar="MODEL", type=FILE, help="Default: the model that ships.")
@click.option(
    "--against",
    metavar="MODEL",
    type=FILE,
    help="Say whether --model is better or worse than this one; 'default' is the one that ships.",
)
@click.option("--scores", type=FILE, help="Write every score as CSV: probe,palm,score.")
@click.option(
    "--report",
    type=FILE,
    help=f"The HTML report. Default: beside --scores, else {DEFAULT_REPORT}.",
)
@json_option
def evaluate(
    data: Path,
    cropped: bool,
    model: Path | None,
    against: Path | None,
    scores: Path | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Measure a model's error rates on labelled palms, and write a report.

    Each palm's first visit in DATA is enrolled, and every later frame is scored against every
    palm by the reader's own code. DATA is a folder of images or a reader's backup.

    \b
    Example:
      palmlatch-train evaluate palms/ --model veins.tflite --against default --scores scores.csv
    """
    from device.model_files import DEFAULT_MODEL, load_model
    from trainer.datasets import load_dataset
    from trainer.evaluation.evaluation import evaluate_model
    from trainer.evaluation.report import write_report
    from trainer.evaluation.scores_file import write_scores

    report = report or (scores.with_suffix(".html") if scores else DEFAULT_REPORT)
    outputs = [path for path in (scores, report) if path]
    named = [path.resolve() for path in (data, model, against) if path]
    for path in outputs:
        if path.resolve() in named:
            raise click.UsageError(printable(f"{path} is named twice, and would be overwritten"))
        named.append(path.resolve())
        check_writable(path)
    new = load_model(model or DEFAULT_MODEL)
    against = DEFAULT_MODEL if against == Path("default") else against
    old = load_model(against) if against else None

    evaluation = evaluate_model(load_dataset(data), cropped, new, old)
    if scores:
        write_scores([evaluation.scored, *evaluation.copies], scores)
    write_report(evaluation, report)
    click.echo(json.dumps(evaluation.record()) if as_json else evaluation.text())
    click.echo(printable(f"Wrote {' and '.join(map(str, outputs))}"), err=True)
