"""The report's charts, as SVG."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from trainer.metrics import NO_SCORE, Trials, percent

OWNERS, STRANGERS, OTHER = "#1769aa", "#c2410c", "#6b7280"


def det_chart(curves: Mapping[str, Trials]) -> bytes:
    """Up to four curves, in pairs: a model's best-frame and single-frame trials."""
    axes = _axes("False match rate", "False non-match rate")
    for index, (label, trials) in enumerate(curves.items()):
        axes.step(
            np.append(1, trials.curve.fmr),
            np.append(trials.curve.fnmr[0], trials.curve.fnmr),
            where="pre",
            label=label,
            color=(OWNERS, OTHER)[index // 2],
            linestyle=("-", "--")[index % 2],
            linewidth=2,
            clip_on=False,
            zorder=5 - index // 2,
        )
    # Logarithmic down to one error, then linear, so that no errors at all has a place.
    sizes = np.max([(len(t.impostor), len(t.genuine), 10) for t in curves.values()], axis=0)
    scales = (axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)
    for (set_scale, axis), size in zip(scales, sizes, strict=False):
        decades = int(np.ceil(np.log10(max(size, 10))))
        set_scale("symlog", linthresh=10.0**-decades)
        ticks = [0, *10.0 ** np.arange(-decades, 1)]
        axis.set_ticks(ticks, [percent(tick) for tick in ticks], fontsize=8)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.tick_params("x", labelrotation=30)
    return _svg(axes)


def histogram_chart(trials: Trials, threshold: float) -> bytes:
    axes = _axes("Score", "Comparisons")
    genuine = trials.genuine[trials.genuine > NO_SCORE]
    edges = np.histogram_bin_edges(np.concatenate([genuine, trials.impostor, [threshold]]), 70)
    for scores, label, colour in (
        (trials.impostor, "Other palms", STRANGERS),
        (genuine, "Own palm", OWNERS),
    ):
        counts = np.histogram(scores, edges)[0]
        axes.stairs(counts, edges, fill=True, alpha=0.7, label=label, color=colour)
    axes.axvline(threshold, color="black", linestyle=":", label="Default threshold")
    axes.set(ylim=(0.5, 2 * max(len(genuine), len(trials.impostor), 10)), yscale="log")
    return _svg(axes)


def _axes(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(5.4, 4.3), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.grid(color="#e5e7eb")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> bytes:
    svg = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.legend(loc="outside upper center", ncols=2, fontsize=9, frameon=False)
    axes.figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()
