"""Operations on each element, with broadcasting."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from excel_nn.reference import Floats
from excel_nn.sheet import Expr, Operand
from excel_nn.sheet import functions as sheet
from excel_nn.sheet.filling import Indices
from excel_nn.sheet.formula import Call
from excel_nn.tensor.operation import Node, Operation, Shape, before_broadcast


class Function(NamedTuple):
    """`rule` takes the result's gradient, the result and the inputs. Only a formula can do without the other two."""

    numpy: Callable[..., Any] | None
    formula: Callable[..., Operand]
    rule: Callable[..., list[Node | None]] | None


class Elementwise(Operation):
    def __init__(self, function: Function, shapes: Sequence[Shape]) -> None:
        self._function, self.shape = function, np.broadcast_shapes(*shapes)

    def numpy(self, *values: Floats) -> Floats:
        if not self._function.numpy:
            raise ValueError("A formula that was written by hand has no NumPy meaning.")
        return np.asarray(self._function.numpy(*values), np.float64)

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        operands = [each.formula(before_broadcast(at, each.shape, self.shape)) for each in inputs]
        if self._function.numpy and all(type(each) is float for each in operands):
            return float(self.numpy(*map(np.array, operands)))
        return self._function.formula(*operands)

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        if not self._function.rule:
            raise ValueError("A formula that was written by hand has no gradient.")
        return self._function.rule(gradient, result, *inputs)


def _is(operand: Operand, number: float) -> bool:
    return type(operand) is float and operand == number


# Gradients are full of zeros and ones, which nobody would write.
def _plus(a: Any, b: Any) -> Any:
    return b if _is(a, 0) else a if _is(b, 0) else a + b


def _minus(a: Any, b: Any) -> Any:
    return -b if _is(a, 0) else a if _is(b, 0) else a - b


def _times(a: Any, b: Any) -> Any:
    return 0.0 if _is(a, 0) or _is(b, 0) else b if _is(a, 1) else a if _is(b, 1) else a * b


def _over(a: Any, b: Any) -> Any:
    return a if _is(a, 0) or _is(b, 1) else a / b


def _where(test: Operand, then: Operand, otherwise: Operand) -> Operand:
    if not isinstance(test, Expr):
        return then if test else otherwise
    is_comparison = isinstance(test, Call) and test.function == "IF" and all(map(_is, test.arguments[1:], (1, 0)))
    return sheet.IF(test.arguments[0] if is_comparison else test, then, otherwise)  # type: ignore[attr-defined]


def _comparison(numpy: Callable[..., Any], formula: Callable[..., Any]) -> Function:
    """It gives 1 or 0: functions such as SUM would pass over TRUE."""
    return Function(numpy, lambda a, b: sheet.IF(formula(a, b), 1.0, 0.0), lambda g, y, a, b: [None, None])


def choose(number: Floats, *choices: Floats) -> Floats:
    """Counting from 1."""
    return np.asarray(np.choose(number.astype(int) - 1, choices))


def power(exponent: float) -> Function:
    def rule(g: Node, y: Node, x: Node) -> list[Node | None]:
        return [g * (exponent * x ** (exponent - 1)) if exponent else None]

    return Function(
        lambda x: x**exponent, lambda x: 1.0 if exponent == 0 else x if exponent == 1 else x**exponent, rule
    )


ADD = Function(np.add, _plus, lambda g, y, a, b: [g, g])
SUBTRACT = Function(np.subtract, _minus, lambda g, y, a, b: [g, -g])
MULTIPLY = Function(np.multiply, _times, lambda g, y, a, b: [g * b, g * a])
DIVIDE = Function(np.divide, _over, lambda g, y, a, b: [g / b, -g * y / b])
NEGATE = Function(np.negative, operator.neg, lambda g, y, x: [-g])
EXP = Function(np.exp, sheet.EXP, lambda g, y, x: [g * y])
LOG = Function(np.log, sheet.LN, lambda g, y, x: [g / x])
SQRT = Function(np.sqrt, sheet.SQRT, lambda g, y, x: [g / (2 * y)])
ABS = Function(np.abs, sheet.ABS, lambda g, y, x: [(x < 0).where(-g, g)])
MAXIMUM = Function(np.maximum, sheet.MAX, lambda g, y, a, b: [(a > b).where(g, 0), (a > b).where(0, g)])
MINIMUM = Function(np.minimum, sheet.MIN, lambda g, y, a, b: [(a < b).where(g, 0), (a < b).where(0, g)])
WHERE = Function(np.where, _where, lambda g, y, test, a, b: [None, test.where(g, 0), test.where(0, g)])
LESS, AT_MOST = _comparison(np.less, operator.lt), _comparison(np.less_equal, operator.le)
GREATER, AT_LEAST = _comparison(np.greater, operator.gt), _comparison(np.greater_equal, operator.ge)
EQUAL = _comparison(np.equal, lambda a, b: a.equals(b) if isinstance(a, Expr) else b.equals(a))
CHOOSE = Function(
    choose,
    sheet.CHOOSE,
    lambda g, y, number, *choices: [None, *(number.equals(n).where(g, 0) for n in range(1, len(choices) + 1))],
)
