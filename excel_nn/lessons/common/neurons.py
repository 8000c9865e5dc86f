"""The formulas of a neuron and of a layer, written once for every template."""

from excel_nn.sheet import Cells, Expr, theme
from excel_nn.sheet.functions import EXP, MIN, SUMPRODUCT

# EXP overflows a little above this.
_LARGEST_EXPONENT = 700


def sigmoid(signal: Expr, height: Expr | float = 1) -> Expr:
    return height / (1 + EXP(MIN(-signal, _LARGEST_EXPONENT)))


def layer(inputs: Cells, weights: Cells) -> tuple[Cells, Cells]:
    """A row of sums and a row of outputs, from a column of inputs and a column of weights per node."""
    sums = Cells.row((SUMPRODUCT(inputs, node) for node in weights.columns), theme.RESULT.digits(4))
    return sums, Cells.row(map(sigmoid, sums), theme.ANSWER.digits(4))
