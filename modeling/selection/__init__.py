"""Strategies for choosing the mentions to label next."""

from modeling.selection.auto import auto
from modeling.selection.cover import candidates, cross_product
from modeling.selection.dense import dense
from modeling.selection.pool import Strategy
from modeling.selection.uniform import uniform

STRATEGY_FUNCTIONS: dict[str, Strategy] = {
    "auto": auto,
    "cross-product": cross_product,
    "dense": dense,
    "candidates": candidates,
    "random": uniform,
}
