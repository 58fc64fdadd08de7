"""What the bytes of a stored linker say about it, read without its knowledge base or a model."""

import json

import safetensors.numpy

from modeling.settings import Settings


def stored_settings(data: bytes) -> Settings:
    """`data` is what `Linker.to_bytes` gave."""
    return Settings(**json.loads(safetensors.numpy.load(data)["json"].tobytes())["settings"])
