"""The formulas of a neuron and of a layer, written once for every template."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from excel_nn.models.multilayer import LEAST_ACTIVE
from excel_nn.sheet import Cell, Cells, Expr, theme
from excel_nn.sheet.functions import CHOOSE, EXP, IF, MAX, MIN, SUMPRODUCT, TANH

# EXP overflows a little above this.
_LARGEST_EXPONENT = 700

_SUM, _OUTPUT = theme.RESULT.digits(4), theme.ANSWER.digits(4)


def sigmoid(signal: Expr, height: Expr | float = 1) -> Expr:
    return height / (1 + EXP(MIN(-signal, _LARGEST_EXPONENT)))


class Activation(NamedTuple):
    """A function of a node's sum, and its slope in terms of the node's output."""

    of: Callable[[Expr], Expr]
    slope: Callable[[Expr], Expr | float]


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, lambda output: output * (1 - output)),
    "tanh": Activation(TANH, lambda output: 1 - output**2),
    "relu": Activation(lambda total: MAX(total, 0), lambda output: IF(output > LEAST_ACTIVE, 1, 0)),
    "identity": Activation(lambda total: total, lambda output: 1),
}


def chosen_activation(number: Cell, names: Iterable[str]) -> Activation:
    """Whichever of these the cell picks, counting from 1."""
    choices = [ACTIVATIONS[name] for name in names]
    return Activation(
        lambda total: CHOOSE(number, *(choice.of(total) for choice in choices)),
        lambda output: CHOOSE(number, *(choice.slope(output) for choice in choices)),
    )


class Node(NamedTuple):
    """The weights must lie the same way as the inputs: both in a row, or both in a column."""

    weights: Cells
    bias: Cell | None = None

    @classmethod
    def with_bias_last(cls, cells: Iterable[Cell]) -> "Node":
        *weights, bias = cells
        return cls(Cells.row(weights), bias)

    def sum(self, inputs: Cells) -> Expr:
        products = SUMPRODUCT(inputs, self.weights)
        return products if self.bias is None else products + self.bias


def layer(
    inputs: Cells,
    nodes: Iterable[Node],
    activation: Activation = ACTIVATIONS["sigmoid"],
    looks: tuple[theme.Look, theme.Look] = (_SUM, _OUTPUT),
) -> tuple[Cells, Cells]:
    """A row of sums and a row of outputs."""
    sums = Cells.row((node.sum(inputs) for node in nodes), looks[0])
    return sums, Cells.row(map(activation.of, sums), looks[1])
