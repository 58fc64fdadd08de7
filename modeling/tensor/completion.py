"""Low-rank attention completion: Algorithm 1 of Primadhanty and Quattoni."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import aslinearoperator, svds

from modeling.arrays import Floats, Ints
from modeling.sparse import Sparse

RANKS = 20
THRESHOLD = 0.1
# A reconstruction that is zero on paper comes out as rounding error, which must not count as positive.
ROUNDING = 1e-7


@dataclass(frozen=True)
class Completion:
    """A* as the factors of A's SVD: `left` (context words, ranks) and `right` (description words, ranks).

    A* is dense, so only the cells that are asked for are computed.
    """

    left: Floats
    right: Floats

    @classmethod
    def of(cls, contexts: Sparse, descriptions: Sparse) -> "Completion":
        """The completion of A = contexts.T @ descriptions, which is never formed unless it is tiny."""
        contexts, descriptions = contexts.astype(np.float64), descriptions.astype(np.float64)
        if not (contexts.nnz and descriptions.count_nonzero()):
            return cls(*(np.zeros((m.shape[1], RANKS), np.float32) for m in (contexts, descriptions)))
        if min(contexts.shape[1], descriptions.shape[1]) <= 2 * RANKS:
            u, s, vt = np.linalg.svd((contexts.T @ descriptions).toarray(), full_matrices=False)
        elif contexts.shape[0] <= 2 * RANKS:
            basis, mixing = np.linalg.qr(contexts.T.toarray())
            u, s, vt = np.linalg.svd(mixing @ descriptions, full_matrices=False)
            u = basis @ u
        else:
            attention = aslinearoperator(contexts.T) @ aslinearoperator(descriptions)
            u, s, vt = svds(attention, k=RANKS, tol=1e-6, rng=0)
        best = np.argsort(-s)[:RANKS]
        # Only signs matter, so the scale is fixed. Past A's rank, every reconstruction is A itself.
        left, right = u[:, best] * s[best] / max(s.max(), 1e-300), vt[best].T
        padding = ((0, 0), (0, RANKS - len(best)))
        return cls(np.pad(left, padding).astype(np.float32), np.pad(right, padding).astype(np.float32))

    def cells(self, context_words: Ints, description_words: Ints) -> Floats:
        """A* at these rows and columns.

        With p the share of reconstructions that are positive, their mean minus their variance is p².
        """
        truncated = self.left[context_words][None] * np.tri(RANKS, dtype=np.float32)[:, None]
        reconstructions = truncated.reshape(-1, RANKS) @ self.right[description_words].T
        positive = (reconstructions > ROUNDING).reshape(RANKS, len(context_words), len(description_words))
        return np.maximum((positive.sum(axis=0, dtype=np.uint8) / np.float32(RANKS)) ** 2, THRESHOLD)

    def excess(self, contexts: Sparse, descriptions: Sparse, offsets: Ints) -> Floats:
        """The sum of A* - threshold over each pair's cells, to which a word that A lacks adds nothing.

        `contexts` has a row for each mention, and `descriptions` one for each pair.
        """
        by_word = np.zeros(descriptions.nnz)
        for mention in range(contexts.shape[0]):
            rows = contexts.indices[contexts.indptr[mention] : contexts.indptr[mention + 1]]
            words = slice(descriptions.indptr[offsets[mention]], descriptions.indptr[offsets[mention + 1]])
            if len(rows) and words.stop > words.start:
                by_word[words] = (self.cells(rows, descriptions.indices[words]) - THRESHOLD).sum(axis=0)
        return np.diff(np.concatenate([[0], np.cumsum(by_word)])[descriptions.indptr])
