"""Document coherence: a mention's candidates against the likely entities of the mentions around it."""

import numpy as np
from scipy.sparse import csr_array

from modeling.arrays import Floats, unit
from modeling.features.examples import Company, Pairs, Surroundings, Views
from modeling.kb import KnowledgeBase
from modeling.sparse import Sparse

LIKELY = 0.05
NEIGHBOURS = 3


def company_of(
    kb: KnowledgeBase, profiles: Floats, views: Views, around: Surroundings, pairs: Pairs, beliefs: Floats
) -> Company:
    """`beliefs` is a probability for each pair, and `profiles` (entities, size) are centred unit vectors.

    Mentions of one string in one section form a group that has one vote, and no say about itself.
    """
    likely = beliefs >= LIKELY
    shape = (len(views), len(kb))
    believed = csr_array((beliefs[likely], (pairs.rows[likely], pairs.entities[likely])), shape, np.float32)
    in_section = _membership(list(around.section))
    in_group = _membership(list(zip(around.section, views.string, strict=True)))
    section_groups = (in_section.T @ in_group).sign()
    votes = (in_group.T @ believed).multiply(1 / in_group.sum(axis=0)[:, None]).tocsr()

    def of_others(values: Sparse) -> Sparse:
        return section_groups.T @ (section_groups @ values) - values

    return Company(
        entities=_per_mention(in_group, of_others(votes)),
        words=_per_mention(in_group, of_others(votes @ kb.stems)),
        vector=in_group @ unit(_without_noise(of_others(votes @ profiles))),
        neighbours_vector=_neighbours(believed @ profiles, around.section, views.string),
        kin_words=_tidied(believed @ kb.stems_beyond_name),
        shared_words=_per_mention(in_group, in_group.T @ around.adjacent_words),
        shared_vector=in_group @ unit(in_group.T @ views.context_vector),
    )


def _membership(keys: list[object]) -> Sparse:
    """(mentions, distinct keys), with a one where the mention has the key."""
    numbers: dict[object, int] = {}
    columns = [numbers.setdefault(key, len(numbers)) for key in keys]
    return csr_array((np.ones(len(keys), np.float32), (np.arange(len(keys)), columns)))


def _per_mention(in_group: Sparse, support: Sparse) -> Sparse:
    return _tidied(support)[in_group.indices]


def _tidied(support: Sparse) -> Sparse:
    """Votes with diminishing returns, and without those too faint to count."""
    support = support.tocsr()
    support.data = np.where(support.data > LIKELY, np.log1p(np.abs(support.data)), 0).astype(np.float32)
    support.eliminate_zeros()
    support.sort_indices()
    return support


def _without_noise(vectors: Floats) -> Floats:
    """What is left of a sum once its only term is taken away again is rounding error."""
    return vectors * (np.linalg.norm(vectors, axis=1, keepdims=True) > 1e-3)


def _neighbours(expected: Floats, sections: np.ndarray, strings: np.ndarray) -> Floats:
    total = np.zeros_like(expected)
    for step in range(1, NEIGHBOURS + 1):
        related = (sections[step:] == sections[:-step]) & (strings[step:] != strings[:-step])
        total[step:] += expected[:-step] * related[:, None] / step
        total[:-step] += expected[step:] * related[:, None] / step
    return unit(total)
