"""The experiment of Primadhanty and Quattoni: four strategies, with and without completion, on aida."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path

from benchmarks.corpora import Task, for_testing
from benchmarks.results import kept, percent, table
from modeling.evaluation.report import evaluate
from modeling.learning import select, train
from modeling.settings import Settings
from modeling.simulation import in_kb_only
from modeling.tensor.paper import PaperModel

SPLITS = ("testa", "testb")
STRATEGIES = ("cross-product", "dense", "candidates", "random")
COMPLETIONS = ("off", "published", "scaled")
BUDGETS = (10, 50, 90, 200, 500)
SEEDS = (1, 2, 3, 4, 5)


def tables(data: Path, quick: bool) -> dict[str, str]:
    """`quick` takes two seeds."""
    task_of = cache(partial(for_testing, data, "aida"))
    runs = {
        (strategy, budget): [
            kept(f"paper/{strategy}-{budget}-{seed}", partial(_run, task_of, strategy, budget, seed))
            for seed in (SEEDS[:2] if quick else SEEDS)
        ]
        for strategy, budget in product(STRATEGIES, BUDGETS)
    }

    def row(split: str, strategy: str, completion: str) -> list[str]:
        accuracies = ([run[split][completion] for run in runs[strategy, budget]] for budget in BUDGETS)
        return [f"`{strategy}`", f"`{completion}`", *(percent(each, spread=True) for each in accuracies)]

    return {
        f"paper-{split}": table(
            ["strategy", "completion", *(f"{budget} labels" for budget in BUDGETS)],
            (row(split, strategy, completion) for completion, strategy in product(COMPLETIONS, STRATEGIES)),
        )
        for split in SPLITS
    }


def _run(task_of: Callable[[str], Task], strategy: str, budget: int, seed: int) -> dict[str, dict]:
    """In-KB accuracy by split and completion. As in the paper, the whole budget is chosen at once."""
    corpus, pool = task_of(SPLITS[0]).corpus, in_kb_only(task_of(SPLITS[0]).pool)
    settings = Settings(model="tensor-paper", strategy=strategy, completion="scaled", seed=seed)
    picks = select(corpus, list(pool), budget, settings, labels={})
    linker = train(corpus, {pick.span: pool[pick.span] for pick in picks}, settings)

    # Completion follows the fit and leaves A, W and Z as they are, so one fit serves all three.
    assert isinstance(linker.model, PaperModel)
    linkers = {name: replace(linker, model=replace(linker.model, completion=name)) for name in COMPLETIONS}
    return {
        split: {
            name: evaluate(each, task_of(split).corpus, in_kb_only(task_of(split).held_out)).in_kb.accuracy
            for name, each in linkers.items()
        }
        for split in SPLITS
    }


if __name__ == "__main__":
    print(*tables(Path(sys.argv[1]), "--quick" in sys.argv).values(), sep="\n\n")
