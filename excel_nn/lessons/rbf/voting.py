"""The network's formulas, from a scaled point to the winning class."""

from excel_nn.reference.rbf import TIE
from excel_nn.reference.scaling import Scaling
from excel_nn.sheet import Cell, Cells, Expr, theme
from excel_nn.sheet.functions import EXP, IF, MATCH, MAX, SUMIF, SUMPRODUCT, SUMXMY2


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


def relative_to_loudest(exponents: Cells) -> tuple[Cell, Cells]:
    """The largest exponent, and each φ as a share of that one's: far from all samples, φ itself is 0."""
    largest = Cell(MAX(exponents), theme.NUMBER.digits(3))
    return largest, Cells((EXP(each - largest) for each in exponents), exponents.width, theme.NUMBER.digits(4))
