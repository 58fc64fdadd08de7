"""ReFinED's three modules: description score, typing score, and the layer that combines them (A.1.1)."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, PreTrainedModel

from modeling.arrays import offsets_of
from modeling.refined.chunks import Chunk
from modeling.refined.presets import Preset
from modeling.refined.questions import PADDING

# Vectors have length one, and their dot product is multiplied by this.
SHARPNESS = 12.0
# The dot product at which a candidate's description is as likely as NIL.
NIL_SIMILARITY = 0.1
IMPOSSIBLE = -1e4
LEAST_LOG_PROBABILITY = -12.0
# For the description's log probability, the typing score, and each of `PRIORS`; then the bias.
STARTING_COMBINATION = (0.75, 0.7, 0.55, 0.0)
STARTING_BIAS = 4.5


class Network(nn.Module):
    """An `anchored` network was copied from the encoder that made the entities' frozen vectors.

    Its description encoder then learns a correction to those, so that it ranks well before any training.
    """

    def __init__(self, encoder: PreTrainedModel, preset: Preset, types: int, *, anchored: bool) -> None:
        super().__init__()
        size = encoder.config.hidden_size
        self.anchored = anchored
        self.mention_encoder, self.description_encoder = encoder, _shallow(encoder, preset.description_layers)
        encoder.get_input_embeddings().requires_grad_(False)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = preset.dropout

        shared = nn.init.orthogonal_(torch.empty(preset.dimensions or size, size))
        self.mention_projection = nn.Parameter(shared.clone())
        self.description_projection = nn.Parameter(torch.zeros_like(shared) if anchored else shared.clone())
        self.typing = nn.Parameter(torch.zeros(types, size))
        self.typing_bias = nn.Parameter(torch.full((types,), -float(np.log(max(types, 1)))))
        self.combination = nn.Parameter(torch.tensor([*STARTING_COMBINATION, STARTING_BIAS]))

    @property
    def device(self) -> torch.device:
        return self.combination.device

    def entity_vectors(self, descriptions: Tensor, frozen: Tensor) -> Tensor:
        """From the description encoder's (entities, size) to (entities, dimensions)."""
        vectors = functional.linear(functional.normalize(descriptions), self.description_projection)
        if self.anchored:
            vectors = vectors + functional.linear(frozen, self.mention_projection)
        return functional.normalize(vectors)

    def description_logits(self, mentions: Tensor, entities: Tensor, shortlists: Tensor) -> Tensor:
        """(mentions, width + 1), with NIL last. `shortlists` (mentions, width) holds rows of `entities`."""
        projected = functional.normalize(functional.linear(mentions, self.mention_projection))
        similarities = (projected @ entities.T).gather(1, shortlists.clamp(min=0))
        return _with_nil(SHARPNESS * (similarities - NIL_SIMILARITY), shortlists)

    def type_logits(self, mentions: Tensor) -> Tensor:
        """(mentions, types)"""
        return functional.linear(mentions, self.typing, self.typing_bias)

    def combined_logits(self, scores: Tensor, priors: Tensor, shortlists: Tensor) -> Tensor:
        """(mentions, width + 1). The scores are detached, so no gradient goes from here to the encoders."""
        inputs = torch.cat([scores.detach(), priors], dim=-1)
        return _with_nil(inputs @ self.combination[:-1] + self.combination[-1], shortlists)


def candidate_scores(descriptions: Tensor, predicted: Tensor, types: Tensor, shortlists: Tensor) -> Tensor:
    """(mentions, width, 2): the description's log probability, and minus the distance between the types.

    `descriptions` and `predicted` are logits, and `types` is (entities, types).
    """
    distances = torch.cdist(predicted.sigmoid(), types).gather(1, shortlists.clamp(min=0))
    described = descriptions.log_softmax(dim=1)[:, :-1].clamp(min=LEAST_LOG_PROBABILITY)
    return torch.stack([described, -distances], dim=-1)


def mean_states(encoder: PreTrainedModel, chunks: Sequence[Chunk], padding: int) -> Tensor:
    """(ranges, size): in one pass, the mean of each range's tokens in the last layer."""
    lengths = np.array([len(chunk.tokens) for chunk in chunks])
    present = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.full(present.shape, padding)
    tokens[present] = np.concatenate([chunk.tokens for chunk in chunks])
    bags = [
        row * lengths.max() + np.arange(first, last)
        for row, chunk in enumerate(chunks)
        for first, last in chunk.ranges
    ]
    ids, attention, positions, offsets = (
        torch.as_tensor(array, device=encoder.device, dtype=torch.long)
        for array in (tokens, present, np.concatenate(bags), offsets_of(map(len, bags))[:-1])
    )
    states = encoder(input_ids=ids, attention_mask=attention).last_hidden_state
    return functional.embedding_bag(positions, states.flatten(0, 1).float(), offsets, mode="mean")


def _with_nil(logits: Tensor, shortlists: Tensor) -> Tensor:
    """NIL's logit is a constant zero."""
    return functional.pad(logits.masked_fill(shortlists == PADDING, IMPOSSIBLE), (0, 1))


def _shallow(encoder: PreTrainedModel, layers: int) -> PreTrainedModel:
    """A copy of the encoder's first layers, which shares its word embeddings."""
    config = deepcopy(encoder.config)
    config.num_hidden_layers = min(layers, config.num_hidden_layers)
    shallow = AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)
    shallow.load_state_dict(encoder.state_dict(), strict=False)
    shallow.set_input_embeddings(encoder.get_input_embeddings())
    return shallow
