"""What the network is trained on: labels, and for its warm-up the KB and the pool's unambiguous mentions."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from modeling.arrays import Bools, Floats, Ints
from modeling.features.tables import Table, objects
from modeling.hashing import stable_rank
from modeling.kb import KnowledgeBase
from modeling.ranking import Ranking
from modeling.records import Document, Mention
from modeling.refined.chunks import described
from modeling.refined.questions import PADDING, PRIORS, Questions
from modeling.sparse import Sparse
from modeling.tensor.parameters import targets_of

UNAMBIGUOUS = 0.85
# Without a limit, the warm-up would teach the very shortcut that training is meant to avoid.
MOST_PER_ENTITY = 20
RIVALS = 3
FEWEST_FOR_A_FOLD = 20
FOLD_SHARE = 0.2
LARGEST_FOLD = 500
PASSAGE_CHARACTERS = 400


@dataclass(frozen=True)
class Lessons(Table):
    """A row for each mention. `targets` is (mentions, width + 1), and its last column is NIL.

    Only `labelled` rows teach the combining layer: the others were chosen for being easy.
    """

    places: np.ndarray
    shortlists: Ints
    priors: Floats
    targets: Floats
    labelled: Bools

    def __len__(self) -> int:
        return len(self.places)


def from_labels(questions: Questions, answers: Sparse) -> Lessons:
    """NIL is the target whenever no right entity is on the shortlist."""
    right = questions.table(targets_of(answers, questions.pairs)) > 0
    return _lessons(questions, right, labelled=True)


def from_pool(questions: Questions, ranking: Ranking, most: int, seed: int) -> Lessons:
    """Mentions about which `ranking` has no doubt. Their entities take turns, so the rare ones all count."""
    right = questions.table(ranking.probabilities >= UNAMBIGUOUS)
    lessons = _lessons(questions, right, labelled=False)
    turns: list[tuple[int, int, int]] = []
    counts: Counter[int] = Counter()
    for row, column in np.random.default_rng(seed).permutation(np.argwhere(right)):
        entity = lessons.shortlists[row, column]
        counts[entity] += 1
        if counts[entity] <= MOST_PER_ENTITY:
            turns.append((counts[entity], len(turns), row))
    return lessons[np.array([row for *_, row in sorted(turns)[:most]], np.int64)]


def from_kb(kb: KnowledgeBase, shortlists: Ints, most: int, seed: int) -> Lessons:
    """An alias followed by its entity's description, to be told from the rivals on one of these shortlists.

    Only entities that lead a shortlist are taught, so the cost does not grow with the KB.
    """
    random = np.random.default_rng(seed)
    cells = random.permutation(np.argwhere(shortlists[:, :RIVALS] != PADDING))
    _, firsts = np.unique(shortlists[tuple(cells.T)], return_index=True)
    rows, columns = cells[np.sort(firsts)[:most]].T
    places = []
    for position in shortlists[rows, columns]:
        entity = kb.entities[position]
        names = entity.aliases or (entity.name,)
        name = names[random.integers(len(names))]
        text = described(name, entity)[: len(name) + PASSAGE_CHARACTERS]
        places.append((Document(entity.id, text, (Mention(0, len(name)),)), 0, len(name)))
    width = shortlists.shape[1]
    return Lessons(
        objects(places),
        shortlists[rows],
        np.zeros((len(rows), width, len(PRIORS)), np.float32),
        np.eye(width + 1, dtype=np.float32)[columns],
        np.zeros(len(rows), bool),
    )


def early_stopping_fold(groups: np.ndarray, seed: int) -> Bools:
    """Which labels to hold out: whole documents, unless they are too few or too large to make a fold."""
    held_out = np.zeros(len(groups), bool)
    if len(groups) < FEWEST_FOR_A_FOLD:
        return held_out
    size = min(round(FOLD_SHARE * len(groups)), LARGEST_FOLD)
    for group in sorted(set(groups), key=lambda group: stable_rank(seed, "early stopping", group)):
        if (larger := held_out | (groups == group)).sum() <= size:
            held_out = larger
    if held_out.sum() < size / 2:
        return np.random.default_rng(seed).permutation(len(groups)) < size
    return held_out


def _lessons(questions: Questions, right: Bools, *, labelled: bool) -> Lessons:
    targets = np.column_stack([right, ~right.any(axis=1)]).astype(np.float32)
    return Lessons(
        objects(questions.places),
        questions.shortlists,
        questions.table(questions.priors),
        targets / targets.sum(axis=1, keepdims=True),
        np.full(len(targets), labelled),
    )
