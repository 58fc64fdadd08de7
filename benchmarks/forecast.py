"""Is the forecast honest? Its error, and how often its 95% interval holds what a run went on to reach.

    python -m benchmarks.forecast DATA_DIR [--quick]

Each corpus is labelled once by the simulator with the default settings, NIL left in, and every version is
scored on all the held-out mentions. Audits of several sizes are then drawn from those mentions as the app
draws them. Each gives a forecast at 50, 100 and 200 labels, which is compared with the accuracy on all the
held-out mentions at twice and four times the labels.

The forecast's constants were chosen on the tuning cuts, which --quick uses. The tables use the test splits.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.command import kept_unless, parser_for, show
from benchmarks.corpora import SIX, for_testing, for_tuning
from benchmarks.results import percent, table
from modeling.evaluation.metrics import Outcome
from modeling.insight.advice import NEXT_LABELS, WORTHWHILE_GAIN, verdict
from modeling.insight.forecast import checkpoints, forecast
from modeling.settings import Settings
from modeling.simulation import linkers

BUDGETS = (0, 12, 25, 50, 100, 150, 200, 300, 400, 800)
FORECAST_AT = (50, 100, 200)
AUDIT_SIZES = (40, 100, 1000)
AUDITS = 40
SCORED = 2000

Run = dict[str, Any]


def simulate(data: Path, name: str, quick: bool) -> Run:
    """Each held-out mention's document, and for each budget a 1 or a 0 for each: right or wrong."""
    task = (for_tuning if quick else for_testing)(data, name)
    spans = [span for span, label in task.held_out.items() if not label.rejected][:SCORED]
    right = [
        "".join(
            str(int(Outcome.of("", task.held_out[span], prediction).answered_right))
            for span, prediction in zip(spans, linker.predict(task.corpus, spans), strict=True)
        )
        for _, linker in linkers(task.corpus, task.pool, BUDGETS, Settings())
    ]
    documents = np.unique([span.document for span in spans], return_inverse=True)[1]
    return {"documents": " ".join(map(str, documents)), "right": right}


def audit(documents: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Documents are drawn with replacement, since the held-out ones stand for a larger collection."""
    names = np.unique(documents)
    aside = [np.flatnonzero(documents == name) for name in random.choice(names, len(names))]
    mentions = np.array([(row, cluster) for cluster, rows in enumerate(aside) for row in rows])
    return random.permutation(mentions)[:size].T


def trials(run: Run) -> Iterator[dict[str, Any]]:
    right = np.array([list(row) for row in run["right"]]) == "1"
    truth = dict(zip(BUDGETS, right.mean(axis=1), strict=True))
    documents, random = np.array(run["documents"].split()), np.random.default_rng(0)
    for size in AUDIT_SIZES:
        for _ in range(AUDITS):
            rows, clusters = audit(documents, size, random)
            for now in FORECAST_AT:
                fitted = checkpoints(BUDGETS[: BUDGETS.index(now) + 1])
                curves = forecast([BUDGETS[k] for k in fitted], right[fitted][:, rows], clusters.tolist())
                for later in (2 * now, 4 * now):
                    start, end = curves.accuracies([0, later - now]).T
                    low, middle, high = np.quantile(end, [0.025, 0.5, 0.975])
                    gain = truth[later] - truth[now]
                    least, likely, most = np.quantile(end - start, [0.025, 0.5, 0.975])
                    yield {
                        "size": size,
                        "times": later // now,
                        "bias": middle - truth[later],
                        "error": abs(middle - truth[later]),
                        "unchanged": abs(right[fitted[-1], rows].mean() - truth[later]),
                        "gain_error": abs(likely - gain),
                        "held": low <= truth[later] <= high,
                        "width": high - low,
                        "gain_held": least <= gain <= most,
                        "verdict": verdict(curves, goal=1),
                        "worthwhile": truth[now + NEXT_LABELS] - truth[now] >= WORTHWHILE_GAIN,
                    }


def summary(runs: dict[str, Run], quick: bool) -> dict[str, str]:
    found = {name: list(trials(run)) for name, run in runs.items()}
    everything = [trial for of_corpus in found.values() for trial in of_corpus]

    def means(chosen: list[dict[str, Any]], *keys: str) -> list[str]:
        return [percent([float(trial[key]) for trial in chosen]) if chosen else "–" for key in keys]

    figures = {
        "error": "mean error",
        "unchanged": "of “no change”",
        "held": "intervals that hold it",
        "width": "mean width",
        "gain_error": "error of the gain",
        "gain_held": "gain intervals that hold it",
    }
    by_size = [
        [
            size,
            f"{times}×",
            *means([t for t in everything if (t["size"], t["times"]) == (size, times)], *figures),
        ]
        for size in AUDIT_SIZES
        for times in (2, 4)
    ]
    by_corpus = [[name, *means(chosen, "bias", "error", "held")] for name, chosen in found.items()]
    advice = [
        [size, said, percent([t["verdict"] == said for t in sized]), *means(agreeing, "worthwhile")]
        for size in AUDIT_SIZES
        for sized in [[t for t in everything if t["size"] == size]]
        for said in ("continue", "unclear", "levelling_off")
        for agreeing in [[t for t in sized if t["verdict"] == said]]
    ]
    source = "cuts of the train splits, on which the constants were chosen" if quick else "the test splits"
    sizes = table(["scored mentions", "labels", *figures.values()], by_size)
    return {
        "forecast": f"The held-out mentions are from {source}.\n\n{sizes}",
        "forecast-corpora": table(["corpus", "bias", "mean error", "intervals that hold it"], by_corpus),
        "forecast-advice": table(["scored mentions", "advice", "given", "a point was gained"], advice),
    }


def tables(data: Path, quick: bool) -> dict[str, str]:
    runs = {
        name: kept_unless(quick, f"forecast/{name}", partial(simulate, data, name, quick)) for name in SIX
    }
    return summary(runs, quick)


def main() -> None:
    options = parser_for(__doc__).parse_args()
    show(tables(options.data, options.quick))


if __name__ == "__main__":
    main()
