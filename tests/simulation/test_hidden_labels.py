"""Neither selection nor training can see a label that has not been paid for."""

import random
from dataclasses import replace
from unittest.mock import patch

import pytest

from modeling import learning, simulation
from modeling.corpus import Corpus
from modeling.records import NIL, Label, labels_of, spans_of
from modeling.settings import MODELS, STRATEGIES, Settings

BUDGETS = (0, 10, 22)


def scrambled(halves, documents, paid):
    """Every label but the paid ones becomes a different one."""
    rng = random.Random(0)
    labels = [NIL, *(Label((entity.id,)) for entity in halves.kb.entities)]
    return [
        replace(
            document,
            mentions=tuple(
                m if span in paid else replace(m, label=rng.choice([x for x in labels if x != m.label]))
                for span, m in zip(document.spans, document.mentions, strict=True)
            ),
        )
        for document in documents
    ]


def history(halves, settings, paid=None, train=lambda pool: learning.train):
    """The picks in order, and the predictions at each budget. With `paid`, all other labels are scrambled."""
    pool, test = halves.pool, halves.test
    if paid is not None:
        pool, test = scrambled(halves, pool, paid), scrambled(halves, test, ())
    corpus, picks, predictions = Corpus(halves.kb, pool + test, halves.embeddings), [], []

    def select(*arguments, **options):
        batch = learning.select(*arguments, **options)
        picks.extend(pick.span for pick in batch)
        return batch

    def evaluate(linker, *_):
        predictions.append(linker.predict(corpus, spans_of(pool + test)))

    with patch.multiple(simulation, select=select, evaluate=evaluate, train=train(labels_of(pool))):
        simulation.learning_curve(corpus, labels_of(pool), labels_of(test), BUDGETS, settings)
    return picks, predictions


@pytest.mark.parametrize(
    "settings",
    [Settings(strategy=strategy) for strategy in STRATEGIES] + [Settings(model) for model in MODELS[1:]],
    ids=lambda settings: f"{settings.model}-{settings.strategy}",
)
def test_scrambling_the_unpaid_labels_changes_neither_picks_nor_predictions(halves, settings):
    picks, predictions = history(halves, settings)
    assert len(set(picks)) == len(picks) == BUDGETS[-1]
    assert history(halves, settings, paid=picks) == (picks, predictions)

    # With only the first ten paid for, nothing changes until the next batch has been picked.
    early_picks, early_predictions = history(halves, settings, paid=picks[:10])
    assert early_picks[:20] == picks[:20]
    assert early_predictions[:2] == predictions[:2]
    assert early_predictions[2] != predictions[2]


def test_scrambling_exposes_a_trainer_that_peeks_at_one_label(halves):
    def peeking(pool):
        return lambda corpus, paid, *rest, **options: learning.train(
            corpus, paid | {unpaid: pool[unpaid]}, *rest, **options
        )

    settings = Settings(strategy="random")
    picks, _ = history(halves, settings)
    unpaid = min(labels_of(halves.pool).keys() - picks)
    assert history(halves, settings, picks, peeking) != history(halves, settings, None, peeking)
