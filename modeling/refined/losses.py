"""ReFinED's three losses, with the paper's counterfactual training and the methods that it is compared to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn import functional

from modeling.features.featurizer import Featurizer
from modeling.refined.chunks import Chunk
from modeling.refined.lessons import Lessons
from modeling.refined.network import candidate_scores
from modeling.refined.reader import Reader

FOCUS = 2.0
TYPING_WEIGHT = 0.2


class Losses(NamedTuple):
    """L_d, L_t and L_c, each summed over the mentions."""

    description: Tensor
    typing: Tensor
    combined: Tensor

    @property
    def total(self) -> Tensor:
        return self.description + TYPING_WEIGHT * self.typing + self.combined


def losses(
    reader: Reader, featurizer: Featurizer, lessons: Lessons, chunks: Sequence[Chunk], debias: str
) -> Losses:
    """`cfi` changes only inference, so it trains as `none` does."""
    network = reader.network
    taught = lessons[np.sort(np.concatenate([chunk.rows for chunk in chunks]))]
    targets = reader.tensor(taught.targets)
    vectors, types, listed = reader.candidates(featurizer, taught.shortlists, reader.entity_vectors)
    masked = [chunk.without_mentions(reader.chunker.mask) for chunk in chunks]
    mentions = reader.read(network.mention_encoder, masked if debias == "entity-masking" else chunks)

    logits = network.description_logits(mentions, vectors, listed)
    description = (focal_loss if debias == "focal" else cross_entropy)(logits, targets).sum()
    if debias == "cft":
        # Equations 3 and 4.
        counterfactual = network.description_logits(
            reader.read(network.mention_encoder, masked), vectors, listed
        )
        description = description + reader.preset.mu * cross_entropy(counterfactual, targets).sum()

    predicted, linked = network.type_logits(mentions), targets[:, -1] == 0
    right = listed.gather(1, targets[:, :-1].argmax(dim=1, keepdim=True))[linked, 0]
    typing = functional.binary_cross_entropy_with_logits(predicted[linked], types[right], reduction="sum")

    scores = candidate_scores(logits, predicted, types, listed)
    combined = cross_entropy(network.combined_logits(scores, reader.tensor(taught.priors), listed), targets)
    return Losses(description, typing, combined[reader.tensor(taught.labelled)].sum())


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Equation 2, for each mention."""
    return functional.cross_entropy(logits, targets, reduction="none")


def focal_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Lin et al. (2017): the cross-entropy, discounted where the answer is already likely."""
    loss = cross_entropy(logits, targets)
    return (1 - (-loss).exp()) ** FOCUS * loss
