import json
import sys
from collections import Counter

import click

from device.commands.options import json_option, state_dir, state_option
from device.text import counted, printable

WAIT_AT_A_TERMINAL_S = 10
COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": "bright_black"}


@click.command()
@click.option("--unlock", is_flag=True, help="Also release the lock once, to hear it move.")
@click.option(
    "--wait",
    "wait_s",
    metavar="SECONDS",
    type=click.IntRange(0, 600),
    help=f"How long to wait for a palm. Default: {WAIT_AT_A_TERMINAL_S} at a terminal, else 0.",
)
@json_option
@state_option
def doctor(unlock: bool, wait_s: int | None, as_json: bool) -> None:
    """Check the reader, and give a remedy for each failure. The status is 1 if a check fails.

    The checks of infrared, distance, focus, exposure and flicker need a palm in view.

    \b
    Example:
      palmlatch doctor --unlock
    """
    from device.diagnosis.doctor import examine, records

    def ask_for_palm() -> float:
        seconds = WAIT_AT_A_TERMINAL_S * sys.stderr.isatty() if wait_s is None else wait_s
        if seconds:
            click.echo(
                f"Hold a palm over the reader within {seconds} s. An enrolled one opens the door.",
                err=True,
            )
        return seconds

    findings = examine(state_dir(), thorough=True, move_lock=unlock, ask_for_palm=ask_for_palm)
    results: Counter[str] = Counter()
    if as_json:
        click.echo(json.dumps(rows := records(findings)))
        results.update(row["result"] for row in rows)
    else:
        for name, finding in findings:
            results[finding.result] += 1
            result = click.style(f"{finding.result:<8}", fg=COLOURS[finding.result])
            click.echo(f"{result} {name:<13} {printable(finding.detail)}")
            if finding.remedy:
                click.echo(f"{'':<23}-> {printable(finding.remedy)}")
        click.echo(
            f"{results['ok']} ok, {counted(results['warning'], 'warning')}, "
            f"{results['failed']} failed, {results['skipped']} skipped."
        )
    click.get_current_context().exit(1 if results["failed"] else 0)
