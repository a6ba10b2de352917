"""Qin's Figures 6 to 11."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from device.recognition.arrays import Grey
from trainer.qin.matcher import AS_PRINTED
from trainer.qin.settings import LABELLER_NAMES
from trainer.reproduction import published
from trainer.reproduction.experiments import MATCHERS, Results, Run, Tuning
from trainer.reproduction.wording import DATABASE_NAMES, method_name, shift_name

COLOURS = {labeller: f"C{index}" for index, labeller in enumerate(LABELLER_NAMES)}
# By label before and after: kept as background, made vein, made background, kept as vein.
CHANGE_COLOURS = np.array([[(0, 0, 0), (255, 170, 0)], [(0, 130, 255), (255, 255, 255)]], np.uint8)


def qin_figures(results: Results) -> Iterator[tuple[str, Figure]]:
    """Each with its file's stem."""
    if results.tuning:
        yield "block-size", _block_size(results.tuning)
        yield "iterations", _iterations(results.tuning.runs)
        yield "corrected-labels", _corrected_labels(results.tuning.sample_roi, results.tuning.runs)
    yield "roc-across-visits", _roc(results, across_visits=True)
    yield "roc-visits-mixed", _roc(results, across_visits=False)


def _block_size(tuning: Tuning) -> Figure:
    figure = Figure((6, 4), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(*published.BEST_BLOCKS_PX, color="0.9", label="Published best")
    for matcher, eers in tuning.blocks.items():
        axes.plot(list(eers), 100 * np.array([*eers.values()]), "o-", label=shift_name(matcher))
    axes.set_yscale("symlog", linthresh=1)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(
        title="Figure 6: block size, on A2", xlabel="Block, px", ylabel="EER, %", ylim=(0, 120)
    )
    axes.legend()
    return figure


def _iterations(runs: dict[str, Run]) -> Figure:
    figure = Figure((10, 4), layout="constrained")
    figure.suptitle("Figure 7: iterations, on A2. Stars are the published EERs of the labellers")
    for axes, matcher in zip(figure.subplots(1, len(MATCHERS), sharey=True), MATCHERS, strict=True):
        for labeller, run in runs.items():
            eers = [100 * eer[matcher] for eer in run.eers]
            axes.plot(eers, "o-", color=COLOURS[labeller], label=LABELLER_NAMES[labeller])
            axes.plot(published.FIGURE_7[labeller][0], "*", color=COLOURS[labeller], markersize=11)
        axes.set(title=shift_name(matcher), xlabel="Iteration (0: the labeller)", ylabel="EER, %")
        axes.locator_params("x", integer=True)
    axes.legend()
    return figure


def _corrected_labels(roi: Grey, runs: dict[str, Run]) -> Figure:
    columns = 1 + len(runs["hessian"].sample_maps)
    figure = Figure((1.4 * columns, 1.4 * len(runs) + 0.5), layout="constrained")
    figure.suptitle("Figures 8 and 9: orange became vein, blue became background")
    grid = figure.subplots(len(runs), columns, subplot_kw={"xticks": [], "yticks": []})
    for row, (labeller, run) in zip(grid, runs.items(), strict=True):
        row[0].imshow(roi, cmap="gray")
        row[0].set_ylabel(LABELLER_NAMES[labeller].replace(" ", "\n"), fontsize=9)
        maps = run.sample_maps[:, 0].astype(int)
        for axes, before, after in zip(row[1:], [maps[0], *maps], maps, strict=False):
            axes.imshow(CHANGE_COLOURS[before, after], interpolation="nearest")
    titles = ["ROI", "Labeller", *(f"Iteration {number}" for number in range(1, columns - 1))]
    for axes, title in zip(grid[0], titles, strict=True):
        axes.set_title(title, fontsize=9)
    return figure


def _roc(results: Results, across_visits: bool) -> Figure:
    figure = Figure((6.5 * len(results.tests), 4.5), layout="constrained")
    title = "Figure 10: across visits" if across_visits else "Figure 11: visits mixed"
    figure.suptitle(f"{title}, {shift_name(AS_PRINTED)}. Stars are the DBNs' published EERs")
    table = published.TABLE_4 if across_visits else published.TABLE_5
    (panels,) = figure.subplots(1, len(results.tests), squeeze=False)
    for axes, (letter, tests) in zip(panels, results.tests.items(), strict=True):
        lowest = 100.0
        for (labeller, trained), by_matcher in tests.items():
            test, colour = by_matcher[AS_PRINTED], COLOURS[labeller]
            curve = test.across_visits.curve if across_visits else test.mixed
            style = {"color": colour, "label": method_name(labeller, trained)}
            line = "-" if trained else ":"
            far = 100 * np.append(1, curve.fmr[:-1]).clip(1e-6)
            gar = 100 * (1 - np.append(curve.fnmr[0], curve.fnmr[:-1]))
            axes.step(far, gar, line, where="pre", **style)
            lowest = min(lowest, gar[far > 0.005].min() - 1)
            if trained:
                eer = table[labeller, trained]["AB".index(letter)]
                axes.plot(eer, 100 - eer, "*", color=colour, markersize=11)
        axes.set(title=DATABASE_NAMES[letter], xlabel="FAR, %", ylabel="GAR, %")
        axes.set(xscale="log", xlim=(0.005, 100), ylim=(lowest, 100 + (100 - lowest) / 25))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.legend(loc="lower right", fontsize=8)
    return figure
