"""Simulated learning curves as a picture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from modeling.settings import ALL_MODELS, STRATEGIES
from tightlink.cli.curves import Curve, caption, spread

TITLES = {"in_kb": "In-KB accuracy", "overall": "Overall accuracy"}
# Okabe and Ito's colours, which stay distinct for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#666666", "#E69F00", "#56B4E9")
MARKERS = "osD^vPX"
LINES = ("solid", "dashed", "dotted", "dashdot")


def draw(curves: Sequence[Curve], path: Path, *, in_kb_only: bool) -> None:
    """A strategy has its colour and marker, and a model its kind of line, in every plot."""
    panels = ["in_kb"] if in_kb_only else list(TITLES)
    figure = Figure(figsize=(3 + 4.5 * len(panels), 4.5), dpi=150, layout="constrained")
    for axes, name in zip(
        figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels, strict=True
    ):
        for curve in curves:
            _line(axes, curve, name)
        axes.set_title(TITLES[name], loc="left", fontweight="bold")
        axes.set_xlabel("Labels")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y", color="0.9")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside right center", frameon=False, handlelength=3
    )
    figure.supxlabel(caption(curves), fontsize="small", color="0.35")
    figure.savefig(path, format="png")


def _line(axes: Axes, curve: Curve, name: str) -> None:
    settings = curve.settings
    labels = [seeds[0].labels for seeds in curve.by_budget]
    spreads = [spread(seeds, name) for seeds in curve.by_budget]
    means, deviations = np.array([(found.mean, found.sd or 0) for found in spreads], float).T
    strategy = STRATEGIES.index(settings.strategy) % len(COLOURS)
    axes.plot(
        labels,
        means,
        color=COLOURS[strategy],
        marker=MARKERS[strategy],
        markersize=4.5,
        linestyle=LINES[ALL_MODELS.index(settings.model) % len(LINES)],
        label=f"{settings.model}, {settings.strategy}",
    )
    low, high = np.clip([means - deviations, means + deviations], 0, 1)
    axes.fill_between(labels, low, high, color=COLOURS[strategy], alpha=0.12, linewidth=0)
