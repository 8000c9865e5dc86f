"""The network's formulas, from a scaled point to the winning class."""

from excel_nn.reference.rbf import TIE
from excel_nn.reference.scaling import Scaling
from excel_nn.sheet import Cell, Cells, Expr, theme
from excel_nn.sheet.functions import EXP, IF, MATCH, MAX, SUM, SUMIF, SUMPRODUCT, SUMXMY2


def exponent(sample: Cells, point: Cells, sigma: Cell, scaling: Scaling) -> Expr:
    if scaling == "unit":
        return (SUMPRODUCT(sample, point) - 1) / sigma**2
    return -SUMXMY2(sample, point) / (2 * sigma**2)


def class_sum(classes: Cells, number: Cell | float, activations: Cells) -> Expr:
    return SUMIF(classes, number, activations)


def winner(scores: Cells) -> Expr:
    return MATCH(MAX(scores), scores, 0)


class Vote:
    """Each neuron's φ is taken as a share of the nearest one's: far from all samples, φ itself is 0.

    Classes are summed by number, since SUMIF would merge the labels "cat" and "Cat" and take "c*"
    for a pattern.
    """

    def __init__(self, exponents: Cells, classes: Cells, numbers: Cells) -> None:
        self.largest = Cell(MAX(exponents), theme.NUMBER.digits(3))
        relative = (EXP(each - self.largest) for each in exponents)
        self.relative = Cells(relative, exponents.width, theme.NUMBER.digits(4))
        shares = (class_sum(classes, number, self.relative) / SUM(self.relative) for number in numbers)
        self.shares = Cells(shares, numbers.width, theme.RESULT.percent())
        is_tie = SUMPRODUCT((self.shares > MAX(self.shares) - TIE) * 1) > 1
        self.winner = Cell(IF(is_tie, 0, winner(self.shares)))
