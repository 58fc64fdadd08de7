"""Settings chosen by cross-validation on the labels alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from modeling.arrays import Floats, Ints, owners_of
from modeling.hashing import stable_rank
from modeling.tensor.likelihood import Fit, Likelihood, log_loss

FOLDS = 4
FEWEST_LABELS = 20
STRENGTHS = (1.0, 0.3, 3.0)
# Another strength must make the held-out labels this much likelier, in nats, to displace the default.
EVIDENCE = 2.0
SHARPNESS_SPREAD = 0.15
COMPLETION_SPREAD = 2.0


@dataclass(frozen=True)
class Tuning:
    """`strength` is the inverse of the bilinear terms' penalty, and `sharpness` an inverse temperature."""

    labels: int = 0
    strength: float = 1.0
    sharpness: float = 1.0
    completion_weight: float = 0.0

    def outgrown_by(self, labels: int) -> bool:
        return labels >= max(FEWEST_LABELS, 2 * self.labels)


def strengthened(likelihood: Likelihood, strength: float) -> Likelihood:
    return replace(likelihood, kernel=lambda coefficients: strength * likelihood.kernel(coefficients))


def folds_of(groups: np.ndarray, seed: int) -> Ints:
    """A fold for each labelled mention, which keeps a group together."""
    ordered = sorted(set(groups), key=lambda group: stable_rank(seed, "fold", group))
    folds = {group: number % FOLDS for number, group in enumerate(ordered)}
    return np.array([folds[group] for group in groups])


def tune(
    likelihood: Likelihood,
    folds: Ints,
    completion_feature: Callable[[Floats, Ints], Floats] | None,
    strengths: tuple[float, ...] = STRENGTHS,
) -> Tuning:
    """`completion_feature` takes a fit's coefficients and the mentions that it held out.

    On the mentions that made A, that feature would only repeat their labels and earn any weight.
    """
    pair_folds = folds[owners_of(likelihood.offsets)]
    trials = {}
    for strength in strengths:
        whole = strengthened(likelihood, strength)
        fits = [
            replace(whole, targets=whole.targets * (pair_folds != fold)).minimise(tolerance=1e-2)
            for fold in range(FOLDS)
        ]
        loss = log_loss(_held_out(fits, pair_folds), whole.offsets, whole.targets)
        trials[strength] = loss + EVIDENCE * (strength != strengths[0]), fits
    strength = min(trials, key=lambda tried: trials[tried][0])

    fits = trials[strength][1]
    scores, completed = _held_out(fits, pair_folds), np.zeros(len(pair_folds))
    if completion_feature:
        for fold, fit in enumerate(fits):
            completed[pair_folds == fold] = completion_feature(
                fit.coefficients, np.flatnonzero(folds == fold)
            )
    variances = np.array([SHARPNESS_SPREAD, COMPLETION_SPREAD]) ** 2
    features = np.column_stack([scores, completed])
    last = Likelihood(likelihood.offsets, likelihood.targets, scores, features, variances, np.zeros_like)
    extra_sharpness, weight = last.minimise().weights.tolist()
    return Tuning(len(folds), strength, max(0.25, 1 + extra_sharpness), weight)


def _held_out(fits: list[Fit], pair_folds: Ints) -> Floats:
    return np.choose(pair_folds, [fit.scores for fit in fits])
