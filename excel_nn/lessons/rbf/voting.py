"""The network's formulas, from a scaled point to the winning class."""

from excel_nn.reference.rbf import TIE
from excel_nn.reference.scaling import Scaling
from excel_nn.sheet import Cell, Cells, Expr
from excel_nn.sheet.functions import IF, MATCH, MAX, SUMIF, SUMPRODUCT, SUMXMY2


def exponent(sample: Cells, point: Cells, sigma: Cell, scaling: Scaling) -> Expr:
    if scaling == "unit":
        return (SUMPRODUCT(sample, point) - 1) / sigma**2
    return -SUMXMY2(sample, point) / (2 * sigma**2)


def class_sum(classes: Cells, number: Cell | float, activations: Cells) -> Expr:
    """By number, since SUMIF would merge the labels "cat" and "Cat" and take "c*" for a pattern."""
    return SUMIF(classes, number, activations)


def winner(scores: Cells) -> Expr:
    return MATCH(MAX(scores), scores, 0)


def leaders(shares: Cells) -> Expr:
    return SUMPRODUCT((shares > MAX(shares) - TIE) * 1)


def winner_or_tie(shares: Cells, leader_count: Expr) -> Expr:
    return IF(leader_count > 1, 0, winner(shares))
