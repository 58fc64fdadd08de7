"""A 95% interval for an accuracy whose mentions cluster in documents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from scipy.special import ndtri, stdtrit


@dataclass(frozen=True, slots=True)
class Estimate:
    """A share of `n` mentions with its 95% interval. The figures are None while `n` is 0."""

    n: int
    accuracy: float | None = None
    low: float | None = None
    high: float | None = None


def estimate(correct: Sequence[bool], clusters: Sequence[str]) -> Estimate:
    """Wilson's interval at the effective sample size."""
    n = len(correct)
    if not n:
        return Estimate(0)
    share, size, z = sum(correct) / n, effective_size(correct, clusters), float(ndtri(0.975))
    centre = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * sqrt(share * (1 - share) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    return Estimate(n, share, max(0.0, min(centre - half, share)), min(1.0, max(centre + half, share)))


def effective_size(correct: Sequence[bool], clusters: Sequence[str]) -> float:
    """How many independent mentions these are worth, reduced for few clusters as Korn and Graubard do."""
    n, sizes = len(correct), Counter(clusters)
    share, count = sum(correct) / n, len(sizes)
    if count == 1 or share in (0, 1):
        # The answers cannot show how alike a cluster's mentions are, so each cluster counts once.
        return float(count)
    hits = Counter(cluster for cluster, right in zip(clusters, correct, strict=True) if right)
    squares = sum((hits[cluster] - share * mentions) ** 2 for cluster, mentions in sizes.items())
    design_effect = max(1.0, count / (count - 1) * squares / (n * share * (1 - share)))
    return max(1.0, n / design_effect * float(stdtrit(n - 1, 0.975) / stdtrit(count - 1, 0.975)) ** 2)
