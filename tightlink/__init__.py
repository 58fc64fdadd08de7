"""Tightlink's public Python API: `load` and the records that it returns. Importing it starts no Django."""

from modeling.errors import InputError
from modeling.records import RankedEntity
from tightlink.api import Link, Linker, load

__all__ = ["InputError", "Link", "Linker", "RankedEntity", "load"]
