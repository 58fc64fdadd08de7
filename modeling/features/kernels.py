"""Faster matrix products for a frozen transformer on the CPU."""

import os
from functools import partial

import torch
from torch.nn import functional

# oneDNN and PyTorch each keep a kernel for the last 1,024 shapes. Batches of text rarely repeat a shape, so
# that gains nothing, and the kept kernels fragment the heap by gigabytes. Both read these at first use.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "64")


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
