"""Learning curves, with a labelled pool standing in for the expert."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from modeling.corpus import Corpus
from modeling.evaluation.report import Report, evaluate
from modeling.learning import select, train
from modeling.linker import Linker
from modeling.progress import Progress, silent
from modeling.records import Label, Labels, Span
from modeling.settings import Settings

SMALLEST_BATCH = 10
# Later batches add this share of the labels so far, which keeps a long curve to a few dozen retrains.
BATCH_GROWTH = 0.15


@dataclass(frozen=True)
class Point:
    """`labels` falls short of `budget` only when the pool has run out."""

    budget: int
    labels: int
    report: Report


def learning_curve(
    corpus: Corpus,
    pool: Labels,
    test: Labels,
    budgets: Sequence[int],
    settings: Settings,
    progress: Progress = silent,
) -> list[Point]:
    return learning_curves(corpus, pool, test, budgets, [settings], progress)[0]


def runs_of(variants: Sequence[Settings]) -> list[list[Settings]]:
    """The variants, with those together that one fine-tuning serves."""
    runs: dict[Settings, list[Settings]] = {}
    for settings in variants:
        shared = replace(settings, model="combined") if settings.fine_tuned else settings
        runs.setdefault(shared, []).append(settings)
    return list(runs.values())


def learning_curves(
    corpus: Corpus,
    pool: Labels,
    test: Labels,
    budgets: Sequence[int],
    run: Sequence[Settings],
    progress: Progress = silent,
) -> list[list[Point]]:
    """A curve for each variant in one of `runs_of`."""
    curves: list[list[Point]] = [[] for _ in run]
    for budget, trained in linkers(corpus, pool, budgets, run[0], progress):
        for settings, curve in zip(run, curves, strict=True):
            linker = trained.as_model(settings.model) if settings.fine_tuned else trained
            curve.append(Point(budget, linker.labels, evaluate(linker, corpus, test, progress)))
    return curves


def linkers(
    corpus: Corpus, pool: Labels, budgets: Sequence[int], settings: Settings, progress: Progress = silent
) -> Iterator[tuple[int, Linker]]:
    """The linker at each budget. The pool's labels are read in one place, once each has been paid for.

    As in a project, `tensor` chooses the mentions for a fine-tuned model, which trains only at the budgets.
    """
    spans, quick = list(pool), settings.while_labelling
    paid: dict[Span, Label] = {}
    linker = train(corpus, paid, quick, progress=progress)
    for budget in sorted(set(budgets)):
        while len(paid) < min(budget, len(spans)):
            # Only `auto` asks the model, so the others lose nothing by going straight to the next budget.
            batch = (
                max(SMALLEST_BATCH, round(BATCH_GROWTH * len(paid)))
                if settings.strategy == "auto"
                else budget
            )
            picks = select(
                corpus,
                spans,
                min(batch, budget - len(paid)),
                quick,
                labels=paid,
                linker=linker,
                progress=progress,
            )
            paid |= {pick.span: pool[pick.span] for pick in picks}
            linker = train(corpus, paid, quick, linker, progress)
            progress("Simulating", len(paid) / max(budgets))
        yield (
            budget,
            train(corpus, paid, settings, None, progress, pool=spans) if settings.fine_tuned else linker,
        )


def in_kb_only(labels: Labels) -> dict[Span, Label]:
    return {span: label for span, label in labels.items() if label.entities}
