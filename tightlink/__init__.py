"""Tightlink's public Python API: `load` and the records that it returns. Importing it starts no Django."""

from modeling.card import Accuracy, Card
from modeling.errors import InputError
from modeling.records import Entity, RankedEntity
from tightlink.api import Link, Linker, load

__all__ = ["Accuracy", "Card", "Entity", "InputError", "Link", "Linker", "RankedEntity", "load"]
