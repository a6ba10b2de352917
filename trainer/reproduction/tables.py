"""Both papers' tables, and Qin's curves, as Markdown. Every EER is in per cent."""

from collections.abc import Iterator

from trainer.metrics import Rate, Trials, eer_bounds
from trainer.qin.matcher import AS_PRINTED
from trainer.qin.settings import LABELLER_NAMES
from trainer.reproduction import published
from trainer.reproduction.experiments import BLOCKS_PX, MATCHERS, Results, Run, Tuning
from trainer.reproduction.wording import (
    DATABASE_NAMES,
    markdown_table,
    method_name,
    points,
    shift_name,
)
from trainer.wang.recognition import PUBLISHED as WANG_PUBLISHED

OURS = [f"Ours, {shift_name(matcher)}" for matcher in MATCHERS]


def qin_tables(results: Results) -> Iterator[str]:
    """Headings, tables and notes, a paragraph at a time."""
    if results.tuning:
        yield from _architectures(results.tuning)
    yield from _verification(results)
    if results.tuning:
        yield from _blocks(results.tuning)
        yield from _iterations(results.tuning.runs)
        yield from _readings(results.tuning)
        yield from _locators(results.tuning)


def wang_table(rates: dict[tuple[int, int], Rate]) -> Iterator[str]:
    rows = [
        [
            *cell,
            points(WANG_PUBLISHED[cell]),
            points(rate.value),
            f"{rate.count} of {rate.total}",
            " to ".join(map(points, rate.bounds)),
        ]
        for cell, rate in rates.items()
    ]
    yield "### Table 1: per cent of hands named correctly"
    yield markdown_table(["Patch, px", "K", "Published", "Ours", "Frames", "95 % bounds"], rows)
    reached = sum(rate.value >= WANG_PUBLISHED[cell] for cell, rate in rates.items())
    yield f"Ours reach the published rate at {reached} of {len(rates)} settings."


def _architectures(tuning: Tuning) -> Iterator[str]:
    for title, table in published.ARCHITECTURES.items():
        rows = []
        for architecture, (eer, seconds) in table.items():
            tried = tuning.architectures[architecture]
            eers = [f"{eer:.2f}", *(points(t.curve.eer) for t in tried.trials.values())]
            times = [f"{1000 * seconds:.0f}" if seconds else "", f"{tried.float_ms:.0f}"]
            rows.append([tried.shape, *eers, *times, f"{tried.int8_ms:.0f}"])
        yield f"### {title}"
        heading = ["Network", "Published", *OURS, "Published ms", "Float ms", "int8 ms"]
        yield markdown_table(heading, rows)


def _verification(results: Results) -> Iterator[str]:
    for title, table, across in (
        ("Table 4: across visits", published.TABLE_4, True),
        ("Table 5: visits mixed", published.TABLE_5, False),
    ):
        heading, counts = ["Method"], []
        rows = {method: [method_name(*method)] for method in table}
        for letter, tests in results.tests.items():
            heading += [f"{letter}, published", *(f"{letter}, {shift_name(m)}" for m in MATCHERS)]
            for method, row in rows.items():
                row.append(f"{table[method]['AB'.index(letter)]:.3f}".removesuffix("0"))
                for test in tests[method].values():
                    row.append(points((test.across_visits.curve if across else test.mixed).eer))
            any_test = tests["hessian", True][AS_PRINTED]
            trials = any_test.across_visits
            genuine = trials.genuine if across else any_test.own_pairs
            impostor = trials.impostor if across else any_test.strangers_pairs
            counts.append(
                f"{DATABASE_NAMES[letter]}: {len(genuine):,} genuine and {len(impostor):,} "
                "impostor scores."
            )
        yield f"### {title}"
        yield markdown_table(heading, rows.values())
        yield " ".join(counts)


def _blocks(tuning: Tuning) -> Iterator[str]:
    yield "### Figure 6: matching block size"
    rows = [
        [ours, *map(points, tuning.blocks[m].values())]
        for ours, m in zip(OURS, MATCHERS, strict=True)
    ]
    yield markdown_table(["Block, px", *map(str, BLOCKS_PX)], rows)


def _iterations(runs: dict[str, Run]) -> Iterator[str]:
    numbers = [str(number) for number in range(1, len(runs["hessian"].eers))]
    yield "### Figure 7: iterations"
    rows = []
    for labeller, run in runs.items():
        alone, chosen = published.FIGURE_7[labeller]
        eers = [" / ".join(map(points, eer.values())) for eer in run.eers]
        rows.append([LABELLER_NAMES[labeller], f"{alone:.2f}", *eers, chosen, run.chosen.number])
    heading = ["Labeller", "Alone, published", "Alone", *numbers, "Kept, published", "Kept"]
    yield markdown_table(heading, rows)
    yield f"Ours are {' / '.join(map(shift_name, MATCHERS))}."
    yield "### Figure 9: per cent of labels changed by each iteration"
    yield markdown_table(
        ["Labeller", *numbers],
        ([LABELLER_NAMES[name], *map(points, run.corrected)] for name, run in runs.items()),
    )


def _readings(tuning: Tuning) -> Iterator[str]:
    yield "### Readings of equation 12"
    rows = [
        [
            f"{m.block_px} px",
            shift_name(m),
            "whole map" if m.over_neighbours else "each block",
            points(eer),
        ]
        for m, eer in tuning.readings.items()
    ]
    yield markdown_table(["Block", "Shift", "What is padded", "EER"], rows)


def _locators(tuning: Tuning) -> Iterator[str]:
    yield "### Section II against the reader's locator"
    rows = [
        [
            name,
            f"{each.unusable} of {each.frames}",
            f"{each.ms:.1f}",
            *map(_bounded, each.trials.values()),
        ]
        for name, each in tuning.locators.items()
    ]
    eers = [f"EER, {shift_name(matcher)} (95 % bounds)" for matcher in MATCHERS]
    yield markdown_table(["Locator", "No palm found", "ms a frame", *eers], rows)


def _bounded(trials: Trials) -> str:
    low, high = map(points, eer_bounds(trials))
    return f"{points(trials.curve.eer)} ({low} to {high})"
