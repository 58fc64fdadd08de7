"""An exported linker: a folder or zip of JSON and safetensors, which runs no code when it is opened."""

from modeling.bundle.layout import VERSION
from modeling.bundle.opening import Bundle
from modeling.bundle.saving import check_destination, save_bundle

__all__ = ["VERSION", "Bundle", "check_destination", "save_bundle"]
