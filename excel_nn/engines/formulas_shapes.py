"""Turning a formula into a Python function with the parser and the functions of `formulas`.

Its own ExcelModel builds a graph for every cell, which is too slow for a training table. Here a
formula's references become arguments, so each distinct shape is parsed once.
"""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import formulas
import numpy as np
from formulas.errors import BaseError
from formulas.functions import COMPILING, Error, not_implemented, replace_empty, wrap_func
from formulas.tokens.operand import Operand, Range

from excel_nn.xlsx import Area
from excel_nn.xlsx.area import REFERENCE

Compiled = Callable[[Sequence[Any]], Any]

_ARGUMENT = "ARGUMENT_"
_PLAIN = {"+", "-", "U-", "*", "/", "=", "<>", "<", "<=", ">", ">="}
_NUMBERS = {float, int, np.float64}
_WORD = re.compile(rf'"(?:[^"]|"")*"|(?<![\w.])(?:{REFERENCE}|(?P<name>[^\W\d][\w.]*))(?![\w.(])')


def _offset(cells: Any, rows: Any, columns: Any, height: Any = None, width: Any = None) -> Any:
    """OFFSET within the given range: `formulas` hands a function no cell outside its arguments."""
    cells = np.atleast_2d(cells)
    sizes = (cells.shape[0] if height is None else height, cells.shape[1] if width is None else width)
    top, left, tall, wide = (int(np.ravel(number)[0]) for number in (rows, columns, *sizes))
    found = cells[top : top + tall, left : left + wide]
    if min(top, left) < 0 or found.shape != (tall, wide):
        return Error.errors["#REF!"]
    return found


formulas.get_functions()["OFFSET"] = wrap_func(_offset)


def split(formula: str, sheet: str, names: Mapping[str, Area]) -> tuple[str, list[Area]]:
    """Give a formula's shape and the areas that it reads. `names` has casefolded keys."""
    areas: list[Area] = []

    def to_argument(match: re.Match[str]) -> str:
        area = Area.from_match(match, sheet) if match["top"] else names.get((match["name"] or "").casefold())
        if area is None:
            return match[0]
        areas.append(area)
        return f"{_ARGUMENT}{len(areas) - 1}"

    return _WORD.sub(to_argument, formula), areas


def _bare(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def _with_shortcut(function: Callable[..., Any]) -> Callable[..., Any]:
    """For plain numbers, skip the wrapper in which `formulas` handles arrays, blanks and errors."""
    core = inspect.unwrap(function)

    def call(*values: Any) -> Any:
        bare = list(map(_bare, values))
        if all(type(value) in _NUMBERS for value in bare):
            result = core(*map(float, bare))
            if type(result) is bool or (type(result) is float and math.isfinite(result)):
                return result
        return function(*values)

    return call


def _branching(function: Callable[..., Any], test: Compiled, then: Compiled, otherwise: Compiled) -> Compiled:
    """On a plain condition, IF need work out only the branch that it takes."""
    choose = inspect.unwrap(function)

    def call(arguments: Sequence[Any]) -> Any:
        condition = test(arguments)
        if type(bare := _bare(condition)) is bool or type(bare) in _NUMBERS:
            return replace_empty(choose(bare, then, otherwise)(arguments))
        return function(condition, then(arguments), otherwise(arguments))

    return call


class _Builder(list[Compiled]):
    """Takes the parser's tokens in postfix order and leaves one function."""

    def __init__(self, match: object = None) -> None:
        super().__init__()

    def append(self, token: Any) -> None:
        if isinstance(token, Range):
            index = int(token.name.removeprefix(_ARGUMENT))
            super().append(lambda arguments: arguments[index])
        elif isinstance(token, Operand):
            constant = token.compile()
            super().append(lambda arguments: constant)
        else:
            operands = [self.pop() for _ in range(token.get_n_args)][::-1]
            function, leading = _function(token)
            if token.name.upper() == "IF" and len(operands) == 3:
                super().append(_branching(function, *operands))
                return
            if token.name.upper() in _PLAIN:
                function = _with_shortcut(function)
            super().append(lambda arguments: function(*leading, *[each(arguments) for each in operands]))

    def finish(self) -> None:
        pass


def _function(token: Any) -> tuple[Callable[..., Any], list[bool]]:
    found = token.compile()
    entry = found if isinstance(found, dict) else {"function": found}
    extra = list(entry.get("extra_inputs", ()))
    if entry["function"] is not_implemented or extra not in ([], [COMPILING]):
        raise NotImplementedError(token.name)
    return entry["function"], [False] * len(extra)


class _Parser(formulas.Parser):  # type: ignore[misc]
    ast_builder = _Builder


@cache
def compile_shape(shape: str) -> Compiled:
    """A shape that this engine cannot evaluate gives #NAME?, as an unknown function does in Excel."""
    try:
        compiled: Compiled = _Parser().ast(shape)[1][0]
    except (BaseError, NotImplementedError, ValueError, IndexError, AttributeError):
        return lambda arguments: Error.errors["#NAME?"]
    return compiled
