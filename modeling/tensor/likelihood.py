"""Maximum likelihood for a softmax over each mention's candidates, with Gaussian penalties.

With an L2 penalty, the best A, W and Z are sums of outer products of training mentions and their
candidates. So they are fitted as one coefficient for each training pair, thousands in place of millions,
and `kernel` turns coefficients into the scores that those matrices give.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from modeling.arrays import Floats, Ints, list_softmax, list_sums, owners_of

MOST_STEPS = 60
LINE_STEPS = 8
# The Hessian is dear, and after these steps it barely changes.
HESSIAN_STEPS = (0, 2, 10)


@dataclass(frozen=True)
class Fit:
    """`weights` (features,) and `coefficients` (pairs,), with the `scores` (pairs,) that they give."""

    weights: Floats
    coefficients: Floats
    scores: Floats


@dataclass(frozen=True)
class Likelihood:
    """score = start + features @ weights + kernel(coefficients).

    `targets` (pairs,) sums to one over a mention's right candidates. It is all zero for a mention that is
    held out, which is then scored without being learnt from. `variances` (features,) is the weights' prior.
    """

    offsets: Ints
    targets: Floats
    start: Floats
    features: Floats
    variances: Floats
    kernel: Callable[[Floats], Floats]

    def loss(self, weights: Floats, coefficients: Floats) -> float:
        bilinear = self.kernel(coefficients)
        scores = self.start + self.features @ weights + bilinear
        penalty = weights @ (weights / self.variances) + coefficients @ bilinear
        return log_loss(scores, self.offsets, self.targets) + float(penalty) / 2

    def gradients(self, weights: Floats, coefficients: Floats, scores: Floats) -> tuple[Floats, Floats]:
        """The gradient for the weights, and that for the bilinear matrices, as coefficients of their own."""
        residuals = self._probabilities(scores) - self.targets
        return self.features.T @ residuals + weights / self.variances, residuals + coefficients

    def minimise(self, tolerance: float = 1e-4) -> Fit:
        """Conjugate gradients (Polak-Ribière), with one use of the kernel for each step.

        SciPy's optimisers would measure distance between coefficients, not between the matrices they stand
        for, and take many times more steps. The weights are preconditioned by their Hessian.
        """
        count = self.features.shape[1]
        point = np.zeros(count + len(self.start))
        scores = self.start.astype(np.float64)
        direction, change = np.zeros_like(point), np.zeros_like(scores)
        previous: tuple[Floats, float] | None
        for number in range(MOST_STEPS):
            if number in HESSIAN_STEPS:
                hessian, previous = self._hessian(scores), None
            for_weights, for_matrices = self.gradients(point[:count], point[count:], scores)
            steepest = np.concatenate([np.linalg.solve(hessian, for_weights), for_matrices])
            through_kernel = self.kernel(for_matrices)
            gradient = np.concatenate([for_weights, through_kernel])
            size = float(gradient @ steepest)
            if size <= tolerance * max(1.0, float(self.targets.sum())):
                break
            momentum = max(0.0, (size - float(gradient @ previous[0])) / previous[1]) if previous else 0.0
            direction, change = momentum * direction - steepest, momentum * change - through_kernel
            previous = steepest, size

            shrunk = direction[:count] / self.variances
            along = self.features @ direction[:count] + change
            step = self._line_search(
                scores,
                along,
                slope=float(point[:count] @ shrunk + point[count:] @ change),
                curvature=float(direction[:count] @ shrunk + direction[count:] @ change),
            )
            point, scores = point + step * direction, scores + step * along
        return Fit(point[:count], point[count:], scores)

    def _line_search(self, scores: Floats, along: Floats, *, slope: float, curvature: float) -> float:
        """Newton's method, kept inside a bracket. `slope` and `curvature` are the penalty's."""
        step, low, high = 0.0, 0.0, np.inf
        for _ in range(LINE_STEPS):
            probabilities = self._probabilities(scores + step * along)
            means = np.bincount(self._owners, probabilities * along)
            first = (probabilities - self.targets) @ along + slope + step * curvature
            second = probabilities @ along**2 - means @ means + curvature
            low, high = (step, high) if first < 0 else (low, step)
            guess = step - float(first) / max(float(second), 1e-12)
            if abs(guess - step) <= 1e-3 * step:
                break
            step = guess if low <= guess <= high else (low + high) / 2
        return step

    def _hessian(self, scores: Floats) -> Floats:
        probabilities = self._probabilities(scores)
        shape = (len(self.offsets) - 1, len(scores))
        means = csr_array((probabilities, np.arange(len(scores)), self.offsets), shape) @ self.features
        spread = (self.features * probabilities[:, None]).T @ self.features - means.T @ means
        return spread + np.diag(1 / self.variances)

    def _probabilities(self, scores: Floats) -> Floats:
        return list_softmax(scores, self.offsets) * self._learnt

    @cached_property
    def _owners(self) -> Ints:
        return owners_of(self.offsets)

    @cached_property
    def _learnt(self) -> Floats:
        return list_sums(self.targets, self._owners)[self._owners]


def log_loss(scores: Floats, offsets: Ints, targets: Floats) -> float:
    return float(-targets @ np.log(np.maximum(list_softmax(scores, offsets), 1e-300)))
