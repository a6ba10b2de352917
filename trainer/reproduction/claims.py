"""Qin's claims, each judged from our measurements with the matcher as printed."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from trainer.metrics import Trials, eer_change_bounds
from trainer.qin.matcher import AS_PRINTED
from trainer.qin.settings import LABELLER_NAMES
from trainer.reproduction import published
from trainer.reproduction.experiments import NARROW, Results, Run, Tuning
from trainer.reproduction.wording import markdown_table, points, shift_name

Claim = tuple[str, bool | None, str]  # what the paper says, whether it holds, and the evidence
VERDICTS = {True: "yes", False: "**no**", None: "too close to tell"}


def qin_claims(results: Results) -> str:
    claims = [claim for letter in results.tests for claim in _on_test_set(letter, results)]
    if results.tuning:
        claims += [*_on_iterating(results.tuning.runs), *_on_sizes(results.tuning)]
    rows = ([claim, VERDICTS[holds], evidence] for claim, holds, evidence in claims)
    return markdown_table(["Claim", "Reproduces", "Ours"], rows)


def _on_test_set(letter: str, results: Results) -> Iterator[Claim]:
    tests, column = results.tests[letter], "AB".index(letter)
    claimed = published.TABLE_4["hessian", True][column]
    best = tests["hessian", True]
    printed, narrow = (best[matcher].across_visits.curve.eer for matcher in (AS_PRINTED, NARROW))
    yield (
        f"Hessian phase + DBN reaches an EER of {claimed:g} % on {letter}",
        round(100 * printed, 2) <= claimed,
        f"{points(printed)} %; {points(narrow)} % with {shift_name(NARROW)}",
    )

    pairs = [
        [tests[labeller, trained][AS_PRINTED].across_visits for trained in (True, False)]
        for labeller in LABELLER_NAMES
    ]
    changes = np.array([dbn.curve.eer - alone.curve.eer for dbn, alone in pairs])
    surely = sum(eer_change_bounds(dbn, alone)[1] < 0 for dbn, alone in pairs)
    yield (
        f"The DBN beats each of its four labellers on {letter}",
        all_lower(pairs),
        f"lower for {sum(changes < 0)}, {surely} of them beyond the 95 % bounds; higher for "
        f"{sum(changes > 0)}",
    )

    curves = [dbn.curve for dbn, _ in pairs]
    accepted = [1 - curve.fnmr[curve.fmr <= 0.001].min() for curve in curves]
    least = published.GAR_AT_A_THOUSANDTH[column]
    yield (
        f"At a FAR of 0.1 %, every DBN accepts over {100 * least:g} % of owners on {letter}",
        min(accepted) > least,
        f"{points(min(accepted))} to {points(max(accepted))} %",
    )


def _on_iterating(runs: dict[str, Run]) -> Iterator[Claim]:
    later = sum(run.chosen.number > 1 for run in runs.values())
    kept_and_first = [
        [run.trials[number][AS_PRINTED] for number in (run.chosen.number, 1)]
        for run in runs.values()
    ]
    gain = max(run.eers[1][AS_PRINTED] - run.chosen.validation_eer for run in runs.values())
    yield (
        "Relabelling improves on the first iteration",
        later == len(runs) and all_lower(kept_and_first),
        f"for {later} of {len(runs)} labellers, by at most {points(gain)} points on A2",
    )
    first, last = np.array([run.corrected for run in runs.values()]).T[[0, -1]]
    yield (
        "Corrections die away",
        bool(all(last < first / 2)),
        f"{points(first.mean())} % of labels change at first, {points(last.mean())} % at last",
    )
    before, after = (
        np.mean([a.sample_maps[at] != b.sample_maps[at] for a, b in combinations(runs.values(), 2)])
        for at in (0, -1)
    )
    yield (
        "The four labellers lead to alike vein maps",
        after < before / 2,
        f"two labellers differ on {points(before)} % of pixels, their last DBNs on "
        f"{points(after)} %",
    )


def _on_sizes(tuning: Tuning) -> Iterator[Claim]:
    layers, units, patches = published.ARCHITECTURES.values()
    for claim, table, chosen in (
        ("Two hidden layers are best", layers, (15, (200, 200))),
        ("100 units a layer are enough", units, (15, (100, 100))),
        ("11×11 patches are best", patches, (11, (100, 100))),
    ):
        trials = {each: tuning.architectures[each].trials[AS_PRINTED] for each in table}
        eers = [each.curve.eer for each in trials.values()]
        ours = trials.pop(chosen)
        yield (
            claim,
            all_lower([(ours, other) for other in trials.values()]),
            f"{points(ours.curve.eer)} %, among {points(min(eers))} to {points(max(eers))} %",
        )
    low, high = published.BEST_BLOCKS_PX
    blocks = tuning.blocks[AS_PRINTED]
    best = [px for px, eer in blocks.items() if eer == min(blocks.values())]
    yield (
        f"Matching blocks of {low} to {high} px are best",
        any(low <= px <= high for px in best),
        f"best at {', '.join(map(str, best))} px",
    )


def all_lower(pairs: Sequence[Sequence[Trials]]) -> bool | None:
    """Whether each first EER is below its second, going by the 95 % bounds on the difference."""
    bounds = [eer_change_bounds(first, second) for first, second in pairs]
    if any(low > 0 for low, _ in bounds):
        return False
    return all(high < 0 for _, high in bounds) or None
