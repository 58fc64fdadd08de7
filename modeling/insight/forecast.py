"""Where a learning curve is heading, as a sample of the curves that its points leave plausible.

The error after n labels is taken to be proportional to (n + onset) ** -slope. Every point is scored on the
same mentions, so a sample that happens to be easy lifts them all together. The fit therefore uses the points'
covariance, under which the curve's level is as uncertain as one point and its rise much less so.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, softmax

from modeling.arrays import Bools, Floats
from modeling.evaluation.intervals import effective_size

FEWEST_LABELS = 40
FEWEST_SCORED = 20
FEWEST_POINTS = 2
# Nothing is said beyond this many times the labels so far, which is as far as the forecast was checked.
REACH = 4
DRAWS = 4000

# The prior: a gamma distribution for the slope, and a log-uniform one for the onset.
SLOPE_MEAN, SLOPE_SHAPE = 0.2, 2.0
ONSETS = (5, 200)
# The slope to come is the slope so far times a log-normal factor.
DRIFT_SPREAD = 0.5
# How far a version strays from the smooth curve, in units of sqrt(error * (1 - error)).
WOBBLE = 0.025
# The covariance is shrunk as if this many more mentions had been scored, each as uncertain as can be.
IMAGINED_MENTIONS = 2


@dataclass(frozen=True)
class Forecast:
    """Equally likely curves, each an entry of the arrays. `errors` is their error now, at `labels`."""

    labels: int
    errors: Floats
    slopes: Floats
    onsets: Floats
    wobbles: Floats

    @property
    def reach(self) -> int:
        """The most further labels that it speaks of."""
        return (REACH - 1) * self.labels

    def accuracies(self, more: Floats | Sequence[int]) -> Floats:
        """(curves, len(more)): the accuracy after so many more labels."""
        growth = 1 + np.asarray(more) / (self.labels + self.onsets[:, None])
        errors = self.errors[:, None] * growth ** -self.slopes[:, None]
        # The next few versions share nearly all their labels with this one, and so its luck.
        strayed = self.wobbles[:, None] * np.sqrt(errors * (1 - errors) * (1 - 1 / growth))
        return np.clip(1 - errors + strayed, 0, 1)

    def labels_to_reach(self, goal: float) -> Floats:
        """For each curve, how many more labels it first needs: infinity if that is out of reach."""
        steps = np.unique(np.linspace(0, self.reach, 200).round())
        reached = self.accuracies(steps) >= goal
        return np.where(reached.any(axis=1), steps[reached.argmax(axis=1)], np.inf)


def checkpoints(labels: Sequence[int]) -> list[int]:
    """Which versions to fit, given each one's labels, oldest first: the newest, then by halves to the start.

    Versions that are closer than that differ by little but noise, and would count the same luck twice.
    """
    chosen: list[int] = []
    for position in reversed(range(len(labels))):
        spaced = not chosen or 2 * labels[position] <= labels[chosen[-1]] > 0
        if spaced and (not chosen or labels[position] >= FEWEST_LABELS / 4 or not labels[position]):
            chosen.append(position)
    return chosen[::-1]


def forecast(labels: Sequence[int], right: Bools, clusters: Sequence[str]) -> Forecast | None:
    """None while it is too early. `right` is (checkpoints, scored mentions), and `labels` has each row's."""
    if len(labels) < FEWEST_POINTS or labels[-1] < FEWEST_LABELS or len(clusters) < FEWEST_SCORED:
        return None
    random = np.random.default_rng(0)
    slopes = random.gamma(SLOPE_SHAPE, SLOPE_MEAN / SLOPE_SHAPE, DRAWS)
    onsets = np.geomspace(*ONSETS, DRAWS)
    shapes = ((np.array(labels) + onsets[:, None]) / (labels[-1] + onsets[:, None])) ** -slopes[:, None]

    # Given its shape a curve is linear in today's error, which is found by generalised least squares.
    observed = (np.sum(~right, axis=1) + IMAGINED_MENTIONS / 2) / (len(clusters) + IMAGINED_MENTIONS)
    wobble = WOBBLE**2 * observed * (1 - observed)
    precision = np.linalg.inv(_covariance(right, clusters) + np.diag(wobble))
    information = np.einsum("di,ij,dj->d", shapes, precision, shapes)
    levels = shapes @ precision @ observed / information
    kept = random.choice(DRAWS, DRAWS, p=softmax(information * levels**2 / 2 - np.log(information) / 2))

    level, spread = levels[kept], np.sqrt(1 / information[kept] + wobble[-1])
    between_0_and_1 = random.uniform(ndtr(-level / spread), ndtr((1 - level) / spread))
    return Forecast(
        labels=labels[-1],
        errors=level + spread * ndtri(between_0_and_1),
        slopes=slopes[kept] * random.lognormal(0, DRIFT_SPREAD, DRAWS),
        onsets=onsets[kept],
        wobbles=random.normal(0, WOBBLE, DRAWS),
    )


def _covariance(right: Bools, clusters: Sequence[str]) -> Floats:
    """Of the points' sampling errors: (checkpoints, checkpoints)."""
    points, n = right.shape
    lean = right.mean(axis=1) - 0.5
    imagined = (np.ones((points, points)) + np.eye(points)) / 8 + np.outer(lean, lean)
    of_one_mention = (n * np.cov(right, bias=True) + IMAGINED_MENTIONS * imagined) / (n + IMAGINED_MENTIONS)
    return of_one_mention / effective_size(right[-1].tolist(), clusters)
