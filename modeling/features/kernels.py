"""Faster matrix products for a frozen transformer on the CPU."""

from functools import partial

import torch
from torch.nn import functional


def use_onednn(model: torch.nn.Module) -> None:
    """Send the model's linear layers through oneDNN, for inference only. Results agree to about 1e-6.

    PyTorch gives them to MKL, which leaves the AVX-512 units of AMD processors idle.
    """
    if torch.backends.cpu.get_cpu_capability() != "AVX512" or not torch.backends.mkldnn.is_available():
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear and layer.bias is not None:
            weight, bias = (tensor.detach().to_mkldnn() for tensor in (layer.weight, layer.bias))
            layer.forward = partial(_linear, weight=weight, bias=bias)  # type: ignore[method-assign]


def _linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return functional.linear(inputs.contiguous().to_mkldnn(), weight, bias).to_dense()
