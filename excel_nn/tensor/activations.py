"""The activation functions as formulas, for single cells and for tensors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from excel_nn.reference import Floats
from excel_nn.reference import activations as reference
from excel_nn.sheet import Cell, Expr
from excel_nn.sheet.formula import Reference
from excel_nn.sheet.functions import CHOOSE, COUNTIF, EXP, MAX, MIN, TANH
from excel_nn.tensor import elementwise
from excel_nn.tensor.core import Tensor, Tensorial, mapped, tensor

# EXP overflows a little above this.
_LARGEST_EXPONENT = 700


def sigmoid_formula(signal: Expr, height: Expr | float = 1) -> Expr:
    return height / (1 + EXP(-signal))


def clamped_sigmoid_formula(signal: Expr, height: Expr | float = 1) -> Expr:
    """For tools and workings, where no input may make it overflow."""
    return height / (1 + EXP(MIN(-signal, _LARGEST_EXPONENT)))


def sigmoid_can_take(sums: Reference) -> Expr:
    return COUNTIF(sums, "<-709").equals(0)


def clamped(sums: Tensorial) -> Tensor:
    """Such that the plain sigmoid cannot overflow. It is 0 to 300 decimals there, so nothing is lost."""
    return mapped(elementwise.MAXIMUM, sums, -_LARGEST_EXPONENT)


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
relu = Activation(reference.ACTIVATIONS["relu"].of, lambda total: MAX(total, 0), lambda y: y > 0)
identity = Activation(reference.ACTIVATIONS["identity"].of, lambda total: total, lambda y: 1)
ACTIVATIONS = {"sigmoid": sigmoid, "tanh": tanh, "relu": relu, "identity": identity}
clamped_sigmoid = replace(sigmoid, formula=clamped_sigmoid_formula)
CLAMPED_ACTIVATIONS = ACTIVATIONS | {"sigmoid": clamped_sigmoid}


def chosen_activation(number: Cell, choices: Sequence[Activation]) -> Activation:
    """Whichever of these the cell picks, counting from 1."""
    return Activation(
        lambda sums: choices[int(tensor(number).numpy()) - 1].numpy(sums),
        lambda total: CHOOSE(number, *(choice.formula(total) for choice in choices)),
        lambda y: mapped(elementwise.CHOOSE, number, *(choice.slope(y) for choice in choices)),
    )
