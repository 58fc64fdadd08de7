"""The counterfactual training paper's table, `combined` against `tensor`, and what fine-tuning costs.

    python -m benchmarks.refined DATA_DIR [--quick] [--table NAME]

Labels are drawn at random, and a seed gives every method the same labels, fold and order of batches. Rates
are per second of processor time. --quick uses one seed, 60 labels and the tuning cut of train.
"""

import resource
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks.command import kept_unless, parser_for, show
from benchmarks.corpora import Task, for_testing, for_tuning
from benchmarks.results import percent, table
from modeling.evaluation.metrics import Outcome, accuracy
from modeling.hashing import stable_rank
from modeling.learning import fine_tuning, select
from modeling.linker import Linker
from modeling.records import Labels, Prediction
from modeling.refined.fine_tuning import FineTuning
from modeling.refined.fold import recommended
from modeling.refined.model import RefinedModel
from modeling.refined.presets import preset_of
from modeling.settings import Settings
from modeling.simulation import in_kb_only

PAPER_SEEDS = {"none": 5, "cft": 5, "focal": 2, "entity-masking": 2, "cfi": 2}
CORPORA = ("coarsewsd20", "aida", "toponyms")
SEEDS = 2
METRICS = ("sha", "top", "in_kb")
MODELS = ("tensor", "refined", "combined")
# coarsewsd20 has 10,196 test mentions, and sixteen models to score on them.
SCORED = 5000
TIMED, TIMINGS = 400, 5
QUICK_LABELS, QUICK_SCORED = 60, 200
ROBERTA_LABELS = 100

Run = dict[str, Any]


class Runs:
    def __init__(self, data: Path, quick: bool) -> None:
        self._data, self._quick = data, quick
        self._task = lru_cache(maxsize=1)(self._read)

    def seeds(self, name: str, labels: int, debias: str, count: int = SEEDS) -> list[Run]:
        """`cfi` trains as `none` does, so it is scored in the same run."""
        trained = "none" if debias == "cfi" else debias
        runs = [
            self._kept(f"{name}/{labels}-{trained}-{seed}", partial(self._run, name, labels, trained, seed))
            for seed in range(1 if self._quick else count)
        ]
        return [run | run["cfi"] for run in runs] if debias == "cfi" else runs

    def speed(self) -> Run:
        return self._kept("speed", self._speed)

    def roberta(self) -> Run:
        return self._kept("roberta", self._roberta)

    def _kept(self, name: str, run: Callable[[], Run]) -> Run:
        return kept_unless(self._quick, f"refined/{name}", run)

    def _read(self, name: str) -> Task:
        task = (for_tuning if self._quick else for_testing)(self._data, name)
        test = in_kb_only(task.held_out)
        spans = sorted(test, key=lambda span: (stable_rank(0, span.document), span))
        spans = spans[: QUICK_SCORED if self._quick else SCORED]
        task.corpus.prepare(spans)
        return Task(task.corpus, in_kb_only(task.pool), {span: test[span] for span in spans})

    def _labels(self, task: Task, count: int, settings: Settings) -> Labels:
        count = QUICK_LABELS if self._quick else count
        picks = select(task.corpus, list(task.pool), count, replace(settings, strategy="random"), labels={})
        return {pick.span: task.pool[pick.span] for pick in picks}

    def _start(self, task: Task, count: int, debias: str, seed: int) -> FineTuning:
        settings = Settings(model="combined", debias=debias, seed=seed, preset="cpu", device="cpu")
        return fine_tuning(task.corpus, self._labels(task, count, settings), settings, pool=list(task.pool))

    def _run(self, name: str, count: int, debias: str, seed: int) -> Run:
        task = self._task(name)
        started = time.process_time()
        run = self._start(task, count, debias, seed)
        run.finish()
        linker = run.linker()
        result = {"seconds": time.process_time() - started, "steps": len(run.history.losses)}
        result |= _scored(linker, task)
        if debias == "none" and count == 300 and seed < PAPER_SEEDS["cfi"]:
            result["cfi"] = _scored(replace(linker, model=replace(_model(linker), debias="cfi")), task)
        return result | {"recommended": recommended(_model(linker).fold_scores), "peak_gb": _peak_gb()}

    def _speed(self) -> Run:
        """The two take turns, so that whatever else the machine is doing slows both alike."""
        task = self._task("coarsewsd20")
        runs = {debias: self._start(task, 300, debias, 0) for debias in ("none", "cft")}
        training = dict.fromkeys(runs, 0.0)
        while any(run.share < 1 for run in runs.values()):
            for debias, run in runs.items():
                if run.share < 1:
                    training[debias] += _seconds(run.step)
        linkers, spans = {debias: run.linker() for debias, run in runs.items()}, list(task.held_out)[:TIMED]
        turns = [
            {
                debias: _seconds(partial(linker.predict, task.corpus, spans))
                for debias, linker in linkers.items()
            }
            for _ in range(TIMINGS)
        ]
        return {
            "training": training,
            "rate": {debias: len(spans) / median(turn[debias] for turn in turns) for debias in runs},
        }

    def _roberta(self) -> Run:
        """The paper's preset with a batch of 8, four epochs and no warm-up, which a CPU can afford."""
        task, settings = self._task("coarsewsd20"), Settings(model="refined", preset="paper", device="cpu")
        preset = replace(preset_of(settings, gpu=False), batch=8, epochs=4, from_kb=0, from_pool=0)
        run = FineTuning(
            task.corpus, self._labels(task, ROBERTA_LABELS, settings), settings, (), None, preset
        )
        seconds = _seconds(run.finish)
        losses = run.history.losses
        return {"losses": losses, "fold_losses": run.history.fold_losses, "seconds": seconds}


def _model(linker: Linker) -> RefinedModel:
    assert isinstance(linker.model, RefinedModel)
    return linker.model


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _peak_gb() -> float:
    """Of the whole process so far, with its corpus and its earlier runs."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def _scored(linker: Linker, task: Task) -> Run:
    spans, started = list(task.held_out), time.process_time()
    each = linker.predict_each(task.corpus, spans)
    rate, priors = len(spans) / (time.process_time() - started), task.corpus.prior_choices(spans)

    def figures(predictions: list[Prediction]) -> dict[str, float | None]:
        outcomes = [
            Outcome(
                span.document,
                task.held_out[span],
                p.entity,
                p.candidates[0].id if p.candidates else None,
                prior,
            )
            for span, p, prior in zip(spans, predictions, priors, strict=True)
        ]
        return {metric: accuracy(outcomes, metric).accuracy for metric in METRICS}

    return {"rate": rate} | {model: figures(predictions) for model, predictions in each.items()}


def _figures(runs: Sequence[Run], metric: str, model: str = "refined") -> list[float]:
    return [run[model][metric] for run in runs]


def _gains(better: Sequence[float], worse: Sequence[float]) -> str:
    gains = [a - b for a, b in zip(better, worse, strict=True)]
    return "+" * (fmean(gains) >= 0) + percent(gains, spread=True)


def _method_rows(methods: dict[str, list[Run]]) -> list[list[object]]:
    rows: list[list[object]] = [
        [
            f"`{debias}`",
            len(runs),
            *(percent(_figures(runs, metric), spread=True) for metric in METRICS),
            f"{fmean(run['rate'] for run in runs):.0f}",
        ]
        for debias, runs in methods.items()
    ]
    gains = [_gains(_figures(methods["cft"], m), _figures(methods["none"], m)) for m in METRICS]
    return [*rows, ["`cft` − `none`, paired", len(methods["cft"]), *gains, ""]]


def paper_table(runs: Runs) -> str:
    methods = {debias: runs.seeds("coarsewsd20", 300, debias, count) for debias, count in PAPER_SEEDS.items()}
    return table(["method", "seeds", "Sha", "Top", "all", "mentions/s"], _method_rows(methods))


def combined_table(runs: Runs) -> str:
    found = {name: runs.seeds(name, 500, "cft") for name in CORPORA}
    figures = {name: {m: _figures(found[name], "in_kb", m) for m in MODELS} for name in CORPORA}
    figures["mean"] = {
        model: [fmean(seed) for seed in zip(*(figures[name][model] for name in CORPORA), strict=True)]
        for model in MODELS
    }
    rows = [
        [
            name,
            *(percent(each[model], spread=True) for model in MODELS),
            _gains(each["combined"], each["tensor"]),
            ", ".join(f"`{run['recommended']}`" for run in found.get(name, ())),
        ]
        for name, each in figures.items()
    ]
    return table(["corpus", *(f"`{model}`" for model in MODELS), "gain", "recommended, by seed"], rows)


def corpora_table(runs: Runs) -> str:
    rows = [
        [name, *row]
        for name in CORPORA[1:]
        for row in _method_rows({debias: runs.seeds(name, 500, debias) for debias in ("none", "cft")})
    ]
    return table(["corpus", "method", "seeds", "Sha", "Top", "all", "mentions/s"], rows)


def cost_table(runs: Runs) -> str:
    speed = runs.speed()
    large = [run for name in CORPORA for run in runs.seeds(name, 500, "cft")]
    rows = [
        [
            "linking rate, `cft` over `none`",
            f"{speed['rate']['cft'] / speed['rate']['none']:.2f}",
            "0.95 to 1.05",
        ],
        [
            "training time, `cft` over `none`",
            f"{speed['training']['cft'] / speed['training']['none']:.2f}",
            "at most 2.2",
        ],
        [
            "slowest fine-tuning on 500 labels, processor minutes",
            f"{max(r['seconds'] for r in large) / 60:.1f}",
            "at most 10",
        ],
        ["peak memory of the benchmark's process, GB", f"{max(r['peak_gb'] for r in large):.1f}", "under 4"],
    ]
    return table(["figure", "reached", "target"], rows)


def roberta_table(runs: Runs) -> str:
    run = runs.roberta()
    losses = run["losses"]
    row = [
        len(losses),
        f"{fmean(losses[:10]):.2f}",
        f"{fmean(losses[-10:]):.2f}",
        ", ".join(f"{loss:.2f}" for loss in run["fold_losses"]),
        f"{run['seconds']:.0f}",
    ]
    return table(
        ["steps", "loss, first ten", "last ten", "fold's loss, by epoch", "processor seconds"], [row]
    )


TABLES = {
    "refined-paper": paper_table,
    "refined-combined": combined_table,
    "refined-corpora": corpora_table,
    "refined-cost": cost_table,
    "refined-roberta": roberta_table,
}


def tables(data: Path, quick: bool, names: Sequence[str] = tuple(TABLES)) -> dict[str, str]:
    runs = Runs(data, quick)
    return {name: TABLES[name](runs) for name in names}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--table", choices=TABLES, action="append", help="may be repeated; default: all")
    options = parser.parse_args()
    show(tables(options.data, options.quick, options.table or tuple(TABLES)))


if __name__ == "__main__":
    main()
