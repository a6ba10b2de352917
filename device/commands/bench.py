import json

import click

from device.commands.options import json_option, state_option

MOST_PALMS = 100_000


@click.command()
@click.option(
    "--palms",
    type=click.IntRange(1, MOST_PALMS),
    default=100,
    show_default=True,
    help="How many to enrol, three frames each.",
)
@json_option
@state_option
def bench(palms: int, as_json: bool) -> None:
    """Time frame to decision on one core, with synthetic palms in a temporary store.

    \b
    Example:
      palmlatch bench --palms 10000 --json
    """
    from device.benchmark import run_benchmark

    result = run_benchmark(palms)
    if as_json:
        click.echo(json.dumps(result))
        return
    click.echo(
        "{palms} palms, ready in {ready_s} s, peak memory {peak_rss_mb} MB\n"
        "Frame to decision: median {decision_ms} ms, 99th percentile {p99_ms} ms\n"
        "Owners {owner_ms} ms, strangers {stranger_ms} ms; "
        "{wrong_decisions} of {probes} synthetic frames decided wrongly".format(**result)
    )
    for stage, median_ms in result["stages_ms"].items():
        click.echo(f"  {stage:9}{median_ms:6.2f} ms")
