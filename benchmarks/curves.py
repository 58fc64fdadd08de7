"""Accuracy for each number of labels on the six corpora, with the defaults, through the simulator.

    python -m benchmarks.curves DATA_DIR [--quick] [--corpus NAME] [--strategy NAME]

Processes that are given different corpora can run side by side. --quick uses one seed and the tuning cut of
train, so its figures cannot be set against the targets or the prototype, which are for the test splits.
"""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, partial, reduce
from operator import getitem
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.command import kept_unless, parser_for, show
from benchmarks.corpora import SIX, for_testing, for_tuning
from benchmarks.results import percent, table
from modeling.settings import Settings
from modeling.simulation import in_kb_only, learning_curve

SEEDS = 3
BUDGETS = (0, 50, 200, 500)
STRATEGIES = ("auto", "cross-product", "random")
WITH_NIL = ("aida", "toponyms", "annoctr")
TARGETS = {"mean": (70, 76, 80.5, 83.5), "aida": (72, 79, 83, 86)}
RECALL_TARGETS = {"annoctr": 85, "bacteria_biotope": 90, "toponyms": 96}
# The first, untuned prototype, choosing by its doubt.
PROTOTYPE = {
    "aida": (68.7, 75.4, 81.4, 84.2),
    "toponyms": (80.4, 82.9, 88.0, 90.3),
    "annoctr": (35.2, 55.8, 64.9, 69.7),
    "bacteria_biotope": (53.1, 56.4, 59.0, 66.4),
    "bible_people": (89.7, 91.9, 94.0, 95.5),
    "wiki8": (76.4, 78.7, 79.1, 80.7),
}

Run = dict[str, Any]
"""A report for each budget."""
Results = dict[str, dict[str, list[Run]]]
"""By corpus and then by kind of run, a run for each seed."""


def runs_of(data: Path, name: str, strategies: Sequence[str], quick: bool) -> dict[str, list[Run]]:
    """The corpus is read only if a result is missing, and then once for each cut."""
    tuning = cache(partial(for_tuning, data, name))
    testing = tuning if quick else cache(partial(for_testing, data, name))

    def run(kind: str, seed: int) -> Run:
        mode, variant = kind.split("/")
        if mode == "completion":
            # Random picks give both sides the same labels. This informs a default, so it stays on train.
            task, budgets = tuning(), BUDGETS[2:3]
            settings = Settings(strategy="random", completion=variant, seed=seed)
        else:
            task, budgets = testing(), BUDGETS[:3] if mode == "nil" else BUDGETS
            settings = Settings(strategy=variant, seed=seed)
        pool, test = (side if mode == "nil" else in_kb_only(side) for side in (task.pool, task.held_out))
        points = learning_curve(task.corpus, pool, test, budgets, settings)
        return {str(point.budget): asdict(point.report) for point in points}

    kinds = [f"in-kb/{strategy}" for strategy in strategies]
    kinds += ["nil/auto"] * (name in WITH_NIL) + ["completion/scaled", "completion/off"]
    return {
        kind: [
            kept_unless(quick, f"curves/{name}/{kind}-{seed}", partial(run, kind, seed))
            for seed in range(1 if quick else SEEDS)
        ]
        for kind in kinds
    }


def figures(
    results: Results, corpus: str, kind: str, budget: int, path: str = "in_kb.accuracy"
) -> list[float]:
    """One figure for each seed. The corpus "mean" is the mean of all that have this kind of run."""
    if corpus == "mean":
        each = [figures(results, name, kind, budget, path) for name in results if kind in results[name]]
        return [fmean(seed) for seed in zip(*each, strict=True)]
    return [reduce(getitem, path.split("."), run[str(budget)]) or 0.0 for run in results[corpus][kind]]


def accuracy_table(results: Results) -> str:
    prototype = PROTOTYPE | {"mean": [fmean(x) for x in zip(*(PROTOTYPE[n] for n in results), strict=True)]}
    rows = [
        [
            name,
            *(percent(figures(results, name, "in-kb/auto", budget), spread=True) for budget in BUDGETS),
            " / ".join(f"{figure:.1f}" for figure in prototype[name]),
            " / ".join(map(str, TARGETS.get(name, ()))),
        ]
        for name in [*results, "mean"]
    ]
    return table(["corpus", *(f"{budget} labels" for budget in BUDGETS), "prototype", "target"], rows)


def strategies_table(results: Results, strategies: Sequence[str]) -> str:
    def cell(name: str, strategy: str) -> str:
        return " / ".join(percent(figures(results, name, f"in-kb/{strategy}", b)) for b in BUDGETS[1:])

    budgets = " / ".join(map(str, BUDGETS[1:]))
    rows = [[name, *(cell(name, strategy) for strategy in strategies)] for name in [*results, "mean"]]
    return table(["corpus", *(f"`{strategy}`, {budgets}" for strategy in strategies)], rows)


def recall_table(results: Results) -> str:
    rows = [
        [
            name,
            *(
                percent(figures(results, name, "in-kb/auto", b, "candidate_recall.accuracy"))
                for b in (0, 200)
            ),
            RECALL_TARGETS.get(name, ""),
            f"{fmean(figures(results, name, 'in-kb/auto', 200, 'calibration_error')):.3f}",
        ]
        for name in [*results, "mean"]
    ]
    return table(["corpus", "recall, 0 labels", "recall, 200", "target", "calibration error, 200"], rows)


def nil_table(results: Results) -> str:
    names = [name for name in results if name in WITH_NIL]
    columns = [(0, "overall.accuracy"), (200, "overall.accuracy"), (200, "nil.f1")]
    rows = [
        [
            name,
            *(percent(figures(results, name, "nil/auto", *column), spread=True) for column in columns),
            f"{fmean(figures(results, name, 'nil/auto', 200, 'calibration_error')):.3f}",
        ]
        for name in (names and [*names, "mean"])
    ]
    return table(
        ["corpus", "overall, 0 labels", "overall, 200", "NIL F1, 200", "calibration error, 200"], rows
    )


def completion_table(results: Results) -> str:
    rows = []
    for name in [*results, "mean"]:
        scaled, off = (figures(results, name, f"completion/{kind}", 200) for kind in ("scaled", "off"))
        gains = [a - b for a, b in zip(scaled, off, strict=True)]
        rows.append([name, percent(scaled), percent(off), percent(gains, spread=True)])
    return table(["corpus", "`scaled`", "`off`", "difference"], rows)


def targets_table(results: Results) -> str:
    def reached(name: str, budget: int, kind: str = "in-kb/auto", path: str = "in_kb.accuracy") -> float:
        return 100 * fmean(figures(results, name, kind, budget, path))

    def least(what: str, figure: float, target: float) -> list[str]:
        return [
            what,
            f"{figure:.1f}",
            f"at least {round(target, 1):g}",
            "yes" if figure >= target else "**no**",
        ]

    rows = [
        least(f"{name}, {budget} labels", reached(name, budget), target)
        for name, targets in TARGETS.items()
        for budget, target in zip(BUDGETS, targets, strict=True)
    ]
    gaps = [(reached(n, b) - p, n, b) for n in results for b, p in zip(BUDGETS, PROTOTYPE[n], strict=True)]
    gains = [(reached(n, b) - reached(n, 0), n, b) for n in results for b in BUDGETS[1:]]
    for what, (gap, name, budget), target in ("the prototype", min(gaps), -2), ("0 labels", min(gains), 0):
        rows.append(least(f"smallest gain over {what} ({name}, {budget} labels)", gap, target))
    random = reached("mean", 500, "in-kb/random")
    rows.append(least("`auto` with 200 against `random` with 500, mean", reached("mean", 200), random))
    for name, target in RECALL_TARGETS.items():
        recall = reached(name, 200, path="candidate_recall.accuracy")
        rows.append(least(f"candidate recall on {name}, 200 labels", recall, target))
    for what, kind in ("with NIL", "nil/auto"), ("in-KB only", "in-kb/auto"):
        error = reached("mean", 200, kind, "calibration_error") / 100
        met = "yes" if error <= 0.05 else "**no**"
        rows.append([f"calibration error {what}, mean, 200 labels", f"{error:.3f}", "at most 0.05", met])
    return table(["figure", "reached", "target", "met"], rows)


def tables(
    data: Path, quick: bool, corpora: Sequence[str] = SIX, strategies: Sequence[str] = STRATEGIES
) -> dict[str, str]:
    results = {}
    for name in corpora:
        print(f"Learning curves on {name}", file=sys.stderr, flush=True)
        results[name] = runs_of(data, name, strategies, quick)
    found = {
        "accuracy": accuracy_table(results),
        "strategies": strategies_table(results, strategies),
        "recall": recall_table(results),
        "nil": nil_table(results),
        "completion": completion_table(results),
    }
    if not quick and set(corpora) == set(SIX) and "random" in strategies:
        found["accuracy-targets"] = targets_table(results)
    return found


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--corpus", choices=SIX, action="append", help="may be repeated; default: all")
    parser.add_argument("--strategy", choices=STRATEGIES, action="append", help="beside auto; default: all")
    options = parser.parse_args()
    strategies = list(dict.fromkeys(["auto", *(options.strategy or STRATEGIES)]))
    show(tables(options.data, options.quick, options.corpus or SIX, strategies))


if __name__ == "__main__":
    main()
