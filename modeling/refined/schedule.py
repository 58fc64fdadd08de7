"""The order of training, fixed in advance so that a run can resume at any step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modeling.arrays import blocks
from modeling.refined.chunks import Chunk
from modeling.refined.presets import Preset

WARM_UP, LABELS, FOLD = "warm-up", "labels", "fold"
# Few labels get more epochs than the preset's, and very many get fewer.
FEWEST_STEPS = 12
MOST_STEPS = 2000
RISING_SHARE = 0.1
FOLD_RATE = 0.3


@dataclass(frozen=True)
class Step:
    """`checked` steps end an epoch, and are followed by a look at the early-stopping fold."""

    stage: str
    batch: Sequence[Chunk]
    rate: float
    checked: bool


def schedule(
    warm_up: list[Chunk], labels: list[Chunk], fold: list[Chunk], preset: Preset, seed: int
) -> list[Step]:
    """The warm-up, epochs of the labels, then the fold: it has done its work, and its labels were dear.

    The fold is mixed with as many other labels, so that it does not displace them.
    """
    random = np.random.default_rng(seed)

    def shuffled(chunks: list[Chunk]) -> list[Chunk]:
        return [chunks[number] for number in random.permutation(len(chunks))]

    def batches(chunks: list[Chunk]) -> list[list[Chunk]]:
        chunks = shuffled(chunks)
        return [chunks[block] for block in blocks(len(chunks), preset.batch)]

    planned = [(WARM_UP, batch, False) for batch in batches(warm_up)]
    length = max(1, math.ceil(len(labels) / preset.batch))
    for _ in range(min(max(preset.epochs, FEWEST_STEPS // length), max(1, MOST_STEPS // length))):
        planned += [(LABELS, b, bool(fold) and n == length) for n, b in enumerate(batches(labels), 1)]
    steps = [
        Step(stage, batch, preset.learning_rate * _triangle(number, len(planned)), checked)
        for number, (stage, batch, checked) in enumerate(planned)
    ]
    last = batches(fold + shuffled(labels)[: len(fold)])
    rate = FOLD_RATE * preset.learning_rate
    return steps + [Step(FOLD, batch, rate * _triangle(n, len(last)), False) for n, batch in enumerate(last)]


def _triangle(step: int, steps: int) -> float:
    rising = max(1.0, RISING_SHARE * steps)
    return min((step + 1) / rising, (steps - step) / (steps - rising + 1))
