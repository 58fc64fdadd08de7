"""The network with its tokenizer and types: all that is needed to score mentions, and to store it."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field

import numpy as np
import torch
from torch import Tensor
from transformers import AutoConfig, AutoModel, PreTrainedModel

from modeling.arrays import Floats, Ints, blocks
from modeling.errors import InputError
from modeling.features.encoder import Encoder
from modeling.features.featurizer import Featurizer
from modeling.features.kernels import use_onednn
from modeling.features.pretrained import refuse_code
from modeling.ranking import State
from modeling.records import Entity
from modeling.refined.chunks import Chunk, Chunker
from modeling.refined.network import Network, candidate_scores, mean_states
from modeling.refined.presets import Preset
from modeling.refined.questions import PADDING, Questions

MOST_TYPES = 1400
BATCH_TOKENS = {"cpu": 1024, "cuda": 8192}
MENTIONS_PER_BLOCK = 256
# The λ of equation 7.
SURFACE_EFFECT = 0.2
WEIGHTS = "weights."


@dataclass
class Reader:
    """An entity's vector is computed when it is first a candidate, and kept in `vectors`.

    With `mixed` precision the encoders are about three times as fast, and exact to two or three digits.
    """

    network: Network
    chunker: Chunker
    preset: Preset
    types: list[str]
    mixed: bool = False
    linking_on: str = ""
    vectors: dict[Entity, Tensor] = field(default_factory=dict)

    @classmethod
    def pretrained(cls, featurizer: Featurizer, preset: Preset, device: str) -> "Reader":
        encoder = Encoder(preset.encoder, device)
        model, tokenizer = encoder.model, encoder.tokenizer
        _use_own_kernels(model)
        if model.device.type == "cpu":
            # On a CPU, the fused attention's backward pass alone takes a third of a step.
            model.set_attn_implementation("eager")
        if tokenizer.mask_token_id is None:
            raise InputError(f"The encoder {preset.encoder!r} has no mask token, so it cannot be fine-tuned.")
        definition = tokenizer.backend_tokenizer.to_str()
        chunker = Chunker(
            definition,
            encoder.opening,
            encoder.closing,
            tokenizer.mask_token_id,
            tokenizer.pad_token_id or 0,
        )
        counts = Counter(name for entity in featurizer.kb.entities for name in entity.types)
        types = sorted(counts, key=lambda name: (-counts[name], name))[:MOST_TYPES]
        anchored = featurizer.embeddings is not None and featurizer.embeddings.encoder_name == preset.encoder
        network = Network(model, preset, len(types), anchored=anchored).to(model.device)
        return cls(network, chunker, preset, types)

    def scores(self, featurizer: Featurizer, questions: Questions, debias: str) -> Floats:
        """(pairs, 2): see `candidate_scores`. Each chunk is read once, but for `cfi`."""
        if not len(questions.pairs.entities):
            return np.zeros((0, 2), np.float32)
        network, preset, mask = self.network.eval(), self.preset, self.chunker.mask
        chunks = self.chunker.mentions(questions.places, preset.linking_tokens, preset.margin, fixed=True)
        if debias == "entity-masking":
            chunks = [chunk.without_mentions(mask) for chunk in chunks]
        tables, shortlists = [], questions.shortlists
        with torch.inference_mode():
            mentions = self.read(network.mention_encoder, chunks)
            if debias == "cfi":
                alone = self.read(network.mention_encoder, [chunk.without_context(mask) for chunk in chunks])
            for block in blocks(len(shortlists), MENTIONS_PER_BLOCK):
                vectors, types, listed = self.candidates(featurizer, shortlists[block], self._kept_vectors)
                logits = network.description_logits(mentions[block], vectors, listed)
                if debias == "cfi":
                    logits -= SURFACE_EFFECT * network.description_logits(alone[block], vectors, listed)
                tables.append(candidate_scores(logits, network.type_logits(mentions[block]), types, listed))
        return questions.per_pair(torch.cat(tables).cpu().numpy())

    def read(self, encoder: PreTrainedModel, chunks: Sequence[Chunk]) -> Tensor:
        """A vector for each of the chunks' rows, in ascending order. Batching by length saves padding."""
        waiting, parts = sorted(chunks, key=lambda chunk: -len(chunk.tokens)), []
        rows = np.concatenate([chunk.rows for chunk in waiting])
        while waiting:
            count = max(1, BATCH_TOKENS.get(encoder.device.type, 1024) // len(waiting[0].tokens))
            with self._precision():
                parts.append(mean_states(encoder, waiting[:count], self.chunker.padding))
            waiting = waiting[count:]
        return torch.cat(parts)[self.tensor(np.argsort(rows))]

    def candidates(
        self, featurizer: Featurizer, shortlists: Ints, vectors: Callable[[Featurizer, Ints], Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The vector and the types of each distinct entity, and the shortlists as rows of those."""
        distinct, rows = np.unique(np.maximum(shortlists, 0), return_inverse=True)
        columns = {name: column for column, name in enumerate(self.types)}
        types = np.zeros((len(distinct), len(columns)), np.float32)
        for row, position in enumerate(distinct):
            types[row, [columns[n] for n in featurizer.kb.entities[position].types if n in columns]] = 1
        listed = np.where(shortlists == PADDING, PADDING, rows)
        return vectors(featurizer, distinct), self.tensor(types), self.tensor(listed)

    def entity_vectors(self, featurizer: Featurizer, positions: Ints) -> Tensor:
        entities = [featurizer.kb.entities[position] for position in positions]
        chunks = self.chunker.descriptions(entities, self.preset.description_tokens)
        frozen = self.tensor(featurizer.comparison.vectors.profiles[positions])
        return self.network.entity_vectors(self.read(self.network.description_encoder, chunks), frozen)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.network.device)

    def link_on(self, device: str) -> None:
        """Move to this device, with kernels that cannot train."""
        if device == self.linking_on:
            return
        _use_own_kernels(self.network)
        self.network.to(device if device != "auto" else "cuda" if torch.cuda.is_available() else "cpu")
        if self.network.device.type == "cpu":
            use_onednn(self.network)
        self.linking_on, self.vectors = device, {}

    def state(self) -> State:
        """Weights are stored in half precision."""
        weights = {name: value.detach().cpu().half() for name, value in self.network.named_parameters()}
        return {
            **{WEIGHTS + name: value.numpy() for name, value in weights.items()},
            "config": self.network.mention_encoder.config.to_dict(),
            "anchored": self.network.anchored,
            "chunker": asdict(self.chunker),
            "preset": asdict(self.preset),
            "types": self.types,
        }

    @classmethod
    def restore(cls, state: State) -> "Reader":
        try:
            refuse_code(state["config"])
        except InputError as error:
            raise InputError(f"The fine-tuned encoder was not opened: {error}.") from None
        preset = Preset(**state["preset"])
        model = AutoModel.from_config(
            AutoConfig.for_model(**state["config"]), trust_remote_code=False, dtype=torch.float32
        )
        network = Network(model, preset, len(state["types"]), anchored=state["anchored"])
        for name, value in network.named_parameters():
            value.data = torch.from_numpy(state[WEIGHTS + name].astype(np.float32).reshape(value.shape))
        return cls(network, Chunker(**state["chunker"]), preset, state["types"])

    def _kept_vectors(self, featurizer: Featurizer, positions: Ints) -> Tensor:
        entities = [featurizer.kb.entities[position] for position in positions]
        if new := [row for row, entity in enumerate(entities) if entity not in self.vectors]:
            computed = self.entity_vectors(featurizer, positions[new])
            self.vectors |= {entities[row]: vector for row, vector in zip(new, computed, strict=True)}
        return torch.stack([self.vectors[entity] for entity in entities])

    def _precision(self) -> AbstractContextManager[object]:
        device = self.network.device
        half = half_precision(device)
        return torch.autocast(device.type, half, enabled=self.mixed and half is not None)


def _use_own_kernels(model: torch.nn.Module) -> None:
    """Undo `use_onednn`."""
    for layer in model.modules():
        vars(layer).pop("forward", None)


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this device is fast in, if any."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else None
