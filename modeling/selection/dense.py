"""Dense diversity: section 4.2 of Primadhanty and Quattoni."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from modeling.arrays import Floats
from modeling.selection.cover import cross_product
from modeling.selection.pool import Pick, Pool


def dense(pool: Pool, count: int) -> list[Pick]:
    """k-means over b_mc + the mean of the candidates' b_e. Until there are vectors, word pairs stand in."""
    if pool.corpus.cold:
        return cross_product(pool, count)
    pairs, entity_vectors = pool.examples.pairs, pool.corpus.featurizer.comparison.vectors.profiles
    shares = (1 / np.diff(pairs.offsets)[pairs.rows]).astype(np.float32)
    means = csr_array((shares, pairs.entities, pairs.offsets), (len(pool.spans), len(entity_vectors)))
    points = pool.examples.views.context_vector + means @ entity_vectors
    return [
        Pick(pool.spans[row], f"Is the most typical of {size:,} similar mentions.")
        for row, size in cluster_centres(points, count, pool.taken, pool.seed)
    ]


def cluster_centres(points: Floats, count: int, taken: int, seed: int) -> list[tuple[int, int]]:
    """The row nearest the centre of each of `count` clusters, with the cluster's size.

    It clusters for the new total and takes the largest clusters that hold none of the first `taken` rows.
    Where repeated points leave too few such clusters, it goes round them all again.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        means = KMeans(taken + count, n_init=1, max_iter=20, random_state=seed).fit(points)
    distances = np.linalg.norm(points - means.cluster_centers_[means.labels_], axis=1)
    sizes = np.bincount(means.labels_)
    held = np.bincount(means.labels_[:taken], minlength=len(sizes))
    queue = []
    for row in taken + np.argsort(distances[taken:], kind="stable"):
        cluster = means.labels_[row]
        queue.append((int(held[cluster]), -int(sizes[cluster]), int(row)))
        held[cluster] += 1
    return [(row, -size) for _, size, row in sorted(queue)[:count]]
