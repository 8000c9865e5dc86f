"""For plain numbers and conditions, the wrappers that `formulas` has for arrays, blanks and errors are skipped."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from formulas.functions import Error, get_functions, replace_empty
from schedula import EMPTY

from excel_nn.engines.formulas.scope import Compiled, Read, Scope, as_array, bare

# Their module is among the costly ones, and for numbers and gaps they come to this.
OVER_NUMBERS: dict[str, Callable[[list[float]], Any]] = {"MIN": min, "MAX": max, "COUNT": len, "AVERAGE": np.mean}


def over_numbers(name: str, operands: list[Compiled]) -> Compiled:
    def call(scope: Scope) -> Any:
        values = [as_array(each(scope)) if isinstance(each, Read) else each(scope) for each in operands]
        found: list[Any] = []
        for each, value in zip(operands, values, strict=True):
            cells = value.ravel().tolist() if isinstance(each, Read) else None
            found += [bare(value)] if cells is None else [it for it in cells if not _is_passed_over(it)]
        if set(map(type, found)) == {float}:
            return float(OVER_NUMBERS[name](found))
        return 0.0 if not found and name != "AVERAGE" else get_functions()[name](*values)

    return call


def _is_passed_over(cell: Any) -> bool:
    return cell is EMPTY or type(cell) is str


class Steps:
    """Operators, or a function of plain numbers, from left to right. A long sum is one loop, and does not recurse."""

    def __init__(self, core: Callable[..., Any], general: Callable[..., Any], first: Compiled, second: Compiled | None):
        step = core, general, second
        self._first: Compiled = first._first if isinstance(first, Steps) else first
        self._steps: list[Any] = [*first._steps, step] if isinstance(first, Steps) else [step]

    def __call__(self, scope: Scope) -> Any:
        left, is_read = self._first(scope), isinstance(self._first, Read)
        for core, general, second in self._steps:
            values = [left] if second is None else [left, second(scope)]
            result = _on_numbers(core, [each if type(each) is float else bare(each) for each in values])
            if result is None:
                reads = is_read, isinstance(second, Read)
                result = general(*[as_array(each) if read else each for each, read in zip(values, reads, strict=False)])
            left, is_read = result, False
        return left


def _on_numbers(core: Callable[..., Any], values: list[Any]) -> Any:
    if type(values[0]) is not float or type(values[-1]) is not float:
        return None
    try:
        result = core(*values)
    except (ArithmeticError, ValueError):
        return Error.errors["#DIV/0!" if values[0] == 0 else "#NUM!"]
    if type(result) is bool:
        return result
    return float(result) if isinstance(result, float) and result - result == 0 else None


def _taken(value: Any) -> Any:
    return value if type(value) is float else as_array(replace_empty(value))


def branching(general: Callable[..., Any], test: Compiled, then: Compiled, otherwise: Compiled) -> Compiled:
    """On a plain condition, IF need work out only the branch that it takes."""
    choose = inspect.unwrap(general)

    def call(scope: Scope) -> Any:
        condition = test(scope)
        if type(condition) not in (bool, float):
            condition = bare(condition)
        if type(condition) in (bool, float):
            return _taken(choose(condition, then, otherwise)(scope))
        return general(condition, then(scope), otherwise(scope))

    return call


def choosing(general: Callable[..., Any], number: Compiled, *choices: Compiled) -> Compiled:
    def call(scope: Scope) -> Any:
        index = bare(number(scope))
        if type(index) is float and 1 <= index <= len(choices):
            return _taken(choices[int(index) - 1](scope))
        return general(index, *[each(scope) for each in choices])

    return call
