"""A formula as one Python expression, for as long as all that it reads are plain numbers.

Nearly every cell of a network is such a one. Anything else raises, and is then left to the functions of `formulas`.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from formulas.tokens.operand import Number, Range, String

from excel_nn.engines.formulas.repairs import COMPARISONS, cancelled, whole_part
from excel_nn.xlsx import Area
from excel_nn.xlsx.formula_text import PLACEHOLDER

# It takes a cell's value, a range's numbers, and the areas that the formula reads.
Plain = Callable[[Callable[[Any], Any], Callable[[Area], list[float]], Sequence[Area]], Any]
NOT_PLAIN = (TypeError, ValueError, ArithmeticError, IndexError)

_SUM, _PRODUCT, _ATOM, _TRUTH, _RANGE = range(5)
_OF_ONE_NUMBER = {"ABS": "abs", "EXP": "math.exp", "LN": "math.log", "SQRT": "math.sqrt", "TANH": "math.tanh"}
_OF_MANY = {"MAX": "max", "MIN": "min", "SUM": "sum", "SUMSQ": "sum_of_squares"}


class Written(str):
    """A text that stands in the formula. Two cells' texts that Python has added are none."""


def _number(value: Any) -> float:
    if type(value) is float and value - value == 0:
        return value
    raise TypeError


def _products(numbers: Callable[[Area], list[float]], a: Area, b: Area) -> float:
    if (a[3] - a[1], a[4] - a[2]) != (b[3] - b[1], b[4] - b[2]):
        raise TypeError
    total: float = sum(map(operator.mul, numbers(a), numbers(b)))
    return total


def _found(numbers: Callable[[Area], list[float]], wanted: float, line: Area, inexactness: float) -> float:
    if inexactness or min(line.height, line.width) > 1:
        raise TypeError
    return numbers(line).index(wanted) + 1.0


def _place(number: float, count: int) -> int:
    if not 1 <= number <= count:
        raise IndexError
    return int(number) - 1


def _at(line: Area, number: float) -> tuple[str, int, int, int, int]:
    sheet, row, column, bottom, right = line
    if row == bottom:
        column += _place(number, right - column + 1)
    elif column == right:
        row += _place(number, bottom - row + 1)
    else:
        raise IndexError
    return sheet, row, column, row, column


_NAMES = {
    "__builtins__": {"abs": abs, "max": max, "min": min, "sum": sum},
    "math": math,
    "number": _number,
    "products": _products,
    "place": _place,
    "at": _at,
    "found": _found,
    "sum_of_squares": lambda values: sum(value * value for value in values),
    "whole_part": whole_part,
    "cancelled": cancelled,
    "comparisons": COMPARISONS,
}


class PlainBuilder(list[tuple[str, int]]):
    """Takes the parser's tokens in postfix order. No text of the formula gets into the code, only numbers do."""

    def __init__(self, match: object = None) -> None:
        super().__init__()
        self._constants: list[Any] = []
        self._last_term = ""

    def append(self, token: Any) -> None:
        if isinstance(token, Range) and (read := PLACEHOLDER.fullmatch(token.name)):
            area = f"reads[{int(read[2])}]"
            super().append((area, _RANGE) if read[1].lower() == "range" else (f"value({area})", _ATOM))
        elif isinstance(token, Number | String) and not isinstance(constant := token.compile(), bool):
            self._constants.append(Written(constant) if isinstance(constant, str) else float(constant))
            super().append((f"constant_{len(self._constants) - 1}", _ATOM))
        elif hasattr(token, "get_n_args"):
            operands = [self.pop() for _ in range(token.get_n_args)][::-1]
            self._last_term = operands[-1][0] if token.name in ("+", "-") else ""
            super().append(_call(token.name.upper(), operands))
        else:
            raise NotImplementedError

    def finish(self) -> None:
        pass

    def function(self) -> Plain:
        constants = {f"constant_{index}": each for index, each in enumerate(self._constants)}
        code = f"cancelled({self[0][0]}, lambda: {self._last_term})" if self._last_term else _term(self[0], _SUM)
        compiled: Plain = eval(f"lambda value, numbers, reads: {code}", _NAMES | constants)
        return compiled


def _term(operand: tuple[str, int], binding: int) -> str:
    code, kind = operand
    if kind > _ATOM:
        raise NotImplementedError
    return code if kind >= binding else f"({code})"


def _checked(operand: tuple[str, int]) -> str:
    """A sum of overflows stays one, but a function or a division might hide it."""
    return f"number({_term(operand, _SUM)})"


def _call(name: str, operands: list[tuple[str, int]]) -> tuple[str, int]:
    kinds = [kind for _, kind in operands]
    if name in ("+", "-"):
        return f"{_term(operands[0], _SUM)} {name} {_term(operands[1], _PRODUCT)}", _SUM
    if name in ("*", "/"):
        right = _checked(operands[1]) if name == "/" else _term(operands[1], _ATOM)
        return f"{_term(operands[0], _PRODUCT)} {name} {right}", _PRODUCT
    if name == "U-":
        return f"(-{_term(operands[0], _ATOM)})", _ATOM
    if name == "^":
        return f"math.pow({_checked(operands[0])}, {_checked(operands[1])})", _ATOM
    if name in COMPARISONS:
        return f"comparisons[{name!r}]({_checked(operands[0])}, {_checked(operands[1])})", _TRUTH
    if name in _OF_ONE_NUMBER and len(operands) == 1:
        return f"{_OF_ONE_NUMBER[name]}({_checked(operands[0])})", _ATOM
    if name in _OF_MANY and operands:
        items = (f"*numbers({each[0]})" if each[1] == _RANGE else _checked(each) for each in operands)
        return f"{_OF_MANY[name]}(({', '.join(items)},))", _ATOM
    if name == "SUMPRODUCT" and kinds == [_RANGE, _RANGE]:
        return f"products(numbers, {operands[0][0]}, {operands[1][0]})", _ATOM
    if name == "INDEX" and len(operands) == 2 and kinds[0] == _RANGE:
        return f"number(value(at({operands[0][0]}, {_checked(operands[1])})))", _ATOM
    if name == "INT" and len(operands) == 1:
        return f"whole_part({_checked(operands[0])})", _ATOM
    if name == "MATCH" and kinds[1:] == [_RANGE, _ATOM]:
        return f"found(numbers, {_checked(operands[0])}, {operands[1][0]}, {_checked(operands[2])})", _ATOM
    if name == "IF" and len(operands) == 3:
        test = operands[0][0] if kinds[0] == _TRUTH else _checked(operands[0])
        return f"({_term(operands[1], _SUM)} if {test} else {_term(operands[2], _SUM)})", _ATOM
    if name == "CHOOSE" and len(operands) > 1:
        choices = "".join(f"lambda: {_term(each, _SUM)}, " for each in operands[1:])
        return f"({choices})[place({_checked(operands[0])}, {len(operands) - 1})]()", _ATOM
    raise NotImplementedError
