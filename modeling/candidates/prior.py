"""The choice that the prior alone makes, which divides mentions into overshadowed and common ones."""

from collections.abc import Sequence

import numpy as np

from modeling.arrays import offsets_of, owners_of
from modeling.candidates.retrieval import Retriever
from modeling.kb import KnowledgeBase
from modeling.records import Candidate

Question = tuple[str, tuple[Candidate, ...] | None]


def prior_choices(kb: KnowledgeBase, retriever: Retriever, questions: Sequence[Question]) -> list[str | None]:
    """For each string and its given candidates: the highest prior, else similarity, then popularity.

    No encoder or label has a part in it, so it stays the same throughout a project.
    """
    choices: dict[Question, str | None] = {}
    open_questions = []
    for question in dict.fromkeys(questions):
        if stated := [candidate for candidate in question[1] or () if candidate.prior is not None]:
            choices[question] = max(stated, key=lambda candidate: candidate.prior or 0).id
        else:
            open_questions.append(question)
    if open_questions:
        texts = [text for text, _ in open_questions]
        lists = [
            found if given is None else np.array([kb.position(c.id) for c in given], np.int64)
            for (_, given), found in zip(open_questions, retriever.by_spelling(texts), strict=True)
        ]
        entities, rows = np.concatenate(lists), owners_of(offsets_of(map(len, lists)))
        similarity = kb.alias_index.similarity(kb.alias_index.strings(texts), rows, entities).round(4)
        for pair in np.lexsort((-kb.popularity[entities], -similarity, rows)):
            choices.setdefault(open_questions[rows[pair]], kb.entities[entities[pair]].id)
    return [choices.get(question) for question in questions]
