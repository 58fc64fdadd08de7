"""The definitions of Primadhanty and Quattoni, written as slowly as they are printed."""

import numpy as np

from modeling.tensor.completion import RANKS, THRESHOLD


def algorithm_1(attention):
    """A*, and the cells where no reconstruction is so near zero that rounding could decide its sign.

    A reconstruction that is zero on paper is not positive, and leaves no doubt.
    """
    u, s, vt = np.linalg.svd(attention, full_matrices=False)
    reconstructions = np.array([u[:, :r] @ np.diag(s[:r]) @ vt[:r] for r in range(1, RANKS + 1)])
    sizes = np.abs(reconstructions) / s[0]
    zero = sizes < 1e-12
    binary = (reconstructions > 0) & ~zero
    completed = binary.mean(axis=0) - binary.var(axis=0)
    return np.where(completed > THRESHOLD, completed, THRESHOLD), (zero | (sizes > 1e-6)).all(axis=0)


def plain_greedy(sets, count, taken, rarest):
    """Rows and their gains, for as long as any row gains something."""
    frequent = {item for item in set().union(*sets) if sum(item in row for row in sets) >= rarest}
    uncovered = frequent - set().union(*sets[:taken])
    picks = []
    while uncovered and len(picks) < count:
        best = max(range(taken, len(sets)), key=lambda row: (len(sets[row] & uncovered), -row))
        picks.append((best, len(sets[best] & uncovered)))
        uncovered -= sets[best]
    return picks


def softmax(scores):
    weights = np.exp(np.array(scores, float) - max(scores))
    return weights / weights.sum()
