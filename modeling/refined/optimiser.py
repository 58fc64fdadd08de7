"""Gradient steps that fit in the device's memory."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

from modeling.arrays import blocks
from modeling.errors import InputError
from modeling.refined.chunks import Chunk
from modeling.refined.network import Network
from modeling.refined.reader import half_precision

# Multiples of the encoders' learning rate, by the start of a weight's name.
RATES = {
    "mention_encoder": 1.0,
    "description_encoder": 1.0,
    "mention_projection": 1.0,
    "description_projection": 3.0,
    "typing": 100.0,
    "combination": 100.0,
}
LARGEST_GRADIENT = 1.0


class Optimiser:
    """AdamW. A batch is read `at_once` chunks at a time, and that number halves when memory runs out."""

    def __init__(self, network: Network, at_once: int) -> None:
        self.at_once = at_once
        self.weights = {name: value for name, value in network.named_parameters() if value.requires_grad}
        groups = [
            {"params": [v for name, v in self.weights.items() if name.startswith(part)], "multiple": multiple}
            for part, multiple in RATES.items()
        ]
        self._adam = torch.optim.AdamW(groups, fused=True)
        device = network.device
        self._scaler = torch.GradScaler(device.type, enabled=half_precision(device) == torch.float16)

    def step(self, loss: Callable[[Sequence[Chunk]], Tensor], batch: Sequence[Chunk], rate: float) -> float:
        """`loss` is summed over some chunks' mentions. Returns its mean over the batch's."""
        while (mean := self._gradients(loss, batch)) is None:
            if min(self.at_once, len(batch)) == 1:
                raise InputError("Fine-tuning ran out of memory. Use the cpu preset, or a larger device.")
            self.at_once = min(self.at_once, len(batch)) // 2
            torch.cuda.empty_cache()
        self._scaler.unscale_(self._adam)
        for group in self._adam.param_groups:
            group["lr"] = rate * group["multiple"]
        torch.nn.utils.clip_grad_norm_(
            [value for name, value in self.weights.items() if name != "combination"], LARGEST_GRADIENT
        )
        self._scaler.step(self._adam)
        self._scaler.update()
        return mean

    def moments(self) -> dict[str, Tensor]:
        state = self._adam.state_dict()["state"]
        return {f"{number}.{name}": value for number in state for name, value in state[number].items()}

    def resume(self, moments: Mapping[str, Tensor]) -> None:
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in moments.items():
            number, name = key.split(".")
            state.setdefault(int(number), {})[name] = value
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state})

    def _gradients(self, loss: Callable[[Sequence[Chunk]], Tensor], batch: Sequence[Chunk]) -> float | None:
        """None if memory ran out. The error is dropped here, since it keeps the failed pass's tensors."""
        self._adam.zero_grad()
        mentions, mean = sum(len(chunk.rows) for chunk in batch), 0.0
        try:
            for block in blocks(len(batch), self.at_once):
                share = loss(batch[block]) / mentions
                self._scaler.scale(share).backward()
                mean += share.item()
        except torch.OutOfMemoryError:
            return None
        return mean
