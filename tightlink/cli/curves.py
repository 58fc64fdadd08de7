"""Simulated learning curves, summarised over their seeds as JSON or a table."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from modeling.evaluation.report import Report
from modeling.settings import Settings
from modeling.simulation import Point

FIGURES: dict[str, Callable[[Report], float | None]] = {
    "overall": lambda report: report.overall.accuracy,
    "in_kb": lambda report: report.in_kb.accuracy,
    "sha": lambda report: report.sha.accuracy,
    "top": lambda report: report.top.accuracy,
    "candidate_recall": lambda report: report.candidate_recall.accuracy,
    "nil_f1": lambda report: report.nil.f1,
    "calibration_error": lambda report: report.calibration_error,
}
HEADINGS = {
    "in_kb": "in-KB",
    "sha": "Sha",
    "candidate_recall": "recall",
    "overall": "overall",
    "nil_f1": "NIL F1",
}


@dataclass(frozen=True)
class Spread:
    """The mean over seeds and their standard deviation, each None where there are too few figures."""

    mean: float | None
    sd: float | None

    def __str__(self) -> str:
        if self.mean is None:
            return "-"
        return f"{100 * self.mean:.1f}" + ("" if self.sd is None else f" ± {100 * self.sd:.1f}")


@dataclass(frozen=True)
class Curve:
    """`runs` holds the points of seed 0, of seed 1, and so on."""

    settings: Settings
    runs: Sequence[Sequence[Point]]

    @property
    def by_budget(self) -> list[tuple[Point, ...]]:
        return list(zip(*self.runs, strict=True))

    def json(self) -> dict[str, Any]:
        points = [
            {
                "budget": seeds[0].budget,
                "labels": seeds[0].labels,
                **{figure: asdict(spread(seeds, figure)) for figure in FIGURES},
                "runs": [{"seed": seed, **asdict(point.report)} for seed, point in enumerate(seeds)],
            }
            for seeds in self.by_budget
        ]
        return {name: getattr(self.settings, name) for name in ("model", "strategy", "completion")} | {
            "points": points
        }


def spread(seeds: Sequence[Point], figure: str) -> Spread:
    values = [value for point in seeds if (value := FIGURES[figure](point.report)) is not None]
    return Spread(
        statistics.mean(values) if values else None, statistics.stdev(values) if len(values) > 1 else None
    )


def caption(curves: Sequence[Curve]) -> str:
    runs = curves[0].runs
    seeds = f"mean ± standard deviation of {len(runs)} seeds" if len(runs) > 1 else "one seed"
    return f"{runs[0][0].report.overall.n:,} test mentions; {seeds}"


def curves_table(curves: Sequence[Curve], *, in_kb_only: bool) -> str:
    figures = [figure for figure in HEADINGS if not (in_kb_only and figure in ("overall", "nil_f1"))]
    rows = [["model", "strategy", "labels", *(HEADINGS[figure] for figure in figures)]]
    for curve in curves:
        for seeds in curve.by_budget:
            names = [curve.settings.model, curve.settings.strategy, f"{seeds[0].labels:,}"]
            rows.append(names + [str(spread(seeds, figure)) for figure in figures])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligners = [str.ljust] * 2 + [str.rjust] * (len(widths) - 2)
    lines = [
        "   ".join(align(cell, width) for align, cell, width in zip(aligners, row, widths, strict=True))
        for row in rows
    ]
    return "\n".join([*lines, "", f"Percentages over {caption(curves)}."])
