"""The activation functions as formulas, for single cells and for tensors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from excel_nn.reference import Floats
from excel_nn.reference import activations as reference
from excel_nn.sheet import Cell, Expr
from excel_nn.sheet.functions import CHOOSE, EXP, MAX, MIN, TANH
from excel_nn.tensor import elementwise
from excel_nn.tensor.core import Tensor, Tensorial, mapped

# EXP overflows a little above this.
_LARGEST_EXPONENT = 700


def sigmoid_formula(signal: Expr, height: Expr | float = 1) -> Expr:
    return height / (1 + EXP(MIN(-signal, _LARGEST_EXPONENT)))


@dataclass(frozen=True)
class Activation:
    """A function of a node's sum. Its slope is in terms of the node's output, as textbooks have it."""

    numpy: Callable[..., Floats]
    formula: Callable[[Expr], Expr]
    slope: Callable[[Tensor], Tensorial]

    def __call__(self, sums: Tensorial) -> Tensor:
        return mapped(elementwise.Function(self.numpy, self.formula, lambda g, y, x: [g * self.slope(y)]), sums)


sigmoid = Activation(reference.sigmoid, sigmoid_formula, lambda y: y * (1 - y))
tanh = Activation(reference.ACTIVATIONS["tanh"].of, TANH, lambda y: 1 - y**2)
relu = Activation(reference.ACTIVATIONS["relu"].of, lambda total: MAX(total, 0), lambda y: y > reference.LEAST_ACTIVE)
identity = Activation(reference.ACTIVATIONS["identity"].of, lambda total: total, lambda y: 1)
ACTIVATIONS = {"sigmoid": sigmoid, "tanh": tanh, "relu": relu, "identity": identity}


def chosen_activation(number: Cell, names: Iterable[str]) -> Callable[[Tensor], Tensor]:
    """Whichever of these the cell picks, counting from 1."""
    choices = [ACTIVATIONS[name] for name in names]
    function = elementwise.Function(
        lambda picked, sums: elementwise.choose(picked, *(choice.numpy(sums) for choice in choices)),
        lambda picked, total: CHOOSE(picked, *(choice.formula(total) for choice in choices)),
        lambda g, y, picked, x: [None, g * mapped(elementwise.CHOOSE, picked, *(each.slope(y) for each in choices))],
    )
    return lambda sums: mapped(function, number, sums)
