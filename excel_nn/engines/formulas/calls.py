"""Calling the functions of `formulas`. For plain numbers, its wrappers for arrays, blanks and errors are skipped."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, Protocol

import numpy as np
from formulas.cell import CELL
from formulas.functions import COMPILING, Error, get_functions, not_implemented, replace_empty, wrap_func, xfilter
from formulas.ranges import Ranges
from formulas.tokens.operator import Operator
from schedula import EMPTY

from excel_nn.engines.formulas.repairs import REPAIRED
from excel_nn.xlsx import Area
from excel_nn.xlsx.limits import LONGEST_TEXT

# Any other function costs most of a second, for SciPy.
_LIGHT_MODULES = ("logic", "math", "look", "text", "info", "date")
_PLAIN_OPERATORS = {"+", "-", "U-", "*", "/", "^", "=", "<>", "<", "<=", ">", ">="}
_PLAIN_FUNCTIONS = {"ABS", "EXP", "INT", "LN", "MOD", "ROUND", "SQRT", "TANH"}
# Their module is among the costly ones, and for numbers and gaps they come to this.
_OVER_NUMBERS: dict[str, Callable[[list[float]], Any]] = {"MIN": min, "MAX": max, "COUNT": len, "AVERAGE": np.mean}
_COUNTING = {"COUNTIF": wrap_func(lambda cells, criterion: xfilter(len, cells, criterion))}
_OF_PLACES = {"ROW", "COLUMN", "ROWS", "COLUMNS"}


class Unsupported(Exception):
    """This engine cannot evaluate a formula. That says nothing about the formula being right or wrong."""


class Scope(Protocol):
    """The cell that is being calculated, and the values around it."""

    cell: Area
    reads: Sequence[Area]

    def value(self, cell: Area) -> Any: ...

    def block(self, area: Area) -> Any: ...


Compiled = Callable[[Scope], Any]


@dataclass(frozen=True, slots=True)
class Read:
    index: int
    is_range: bool

    def __call__(self, scope: Scope) -> Any:
        return scope.block(scope.reads[self.index]) if self.is_range else scope.value(scope.reads[self.index])


def bare(value: Any) -> Any:
    """One value, out of its array and its NumPy type."""
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    return value.item() if isinstance(value, np.generic) else value


def as_array(value: Any) -> Any:
    """A function tells a cell's value from a typed one by its being an array."""
    if isinstance(value, np.ndarray):
        return value
    array = np.empty((1, 1), object)
    array[0, 0] = value
    return array


def _entry(token: Any) -> Any:
    name = token.name.upper()
    if found := REPAIRED.get(name) or _COUNTING.get(name):
        return found
    if isinstance(token, Operator):
        return token.compile()
    for module in _LIGHT_MODULES:
        if found := import_module(f"formulas.functions.{module}").FUNCTIONS.get(name):
            return found
    return get_functions()[name]


def compile_call(token: Any, operands: list[Compiled]) -> Compiled:
    name = token.name.upper()
    if name == "OFFSET":
        return _offset(*operands)
    if name in ("_XLFN.SINGLE", "SINGLE", "@") and len(operands) == 1:
        return _single(*operands)
    if name in _OVER_NUMBERS:
        return _over_numbers(name, operands)
    entry = _entry(token)
    function, extra = (entry["function"], list(entry.get("extra_inputs", ()))) if type(entry) is dict else (entry, [])
    if name in _OF_PLACES:
        return _of_places(function, operands, of_own_cell=extra == [CELL])
    if function is not_implemented or extra not in ([], [COMPILING]) or name in (":", ",", " "):
        raise Unsupported(
            f"the engine lacks {name.removeprefix('_XLFN.') if name[0] not in ':, ' else 'this reference'}"
        )
    general = partial(function, False) if extra else function
    if name == "INDEX":
        general = _indexing(general, of_cells=isinstance(operands[0], Read))
    if name == "REPT":
        general = _long_text_refused(general)
    if name == "MATCH":
        general = _to_last_of_equals(general)
    if name in ("SUMIF", "AVERAGEIF") and len(operands) == 3:
        general = _unequal_ranges_refused(general)
    if name in _PLAIN_OPERATORS | _PLAIN_FUNCTIONS and len(operands) in (1, 2):
        return _Steps(inspect.unwrap(function), general, operands[0], operands[1] if operands[1:] else None)
    if name == "IF" and len(operands) == 3:
        return _branching(general, *operands)
    if name == "CHOOSE" and len(operands) > 1:
        return _choosing(general, *operands)
    kinds = [(each, isinstance(each, Read)) for each in operands]
    return lambda scope: general(*[as_array(each(scope)) if is_read else each(scope) for each, is_read in kinds])


def _over_numbers(name: str, operands: list[Compiled]) -> Compiled:
    def call(scope: Scope) -> Any:
        values = [as_array(each(scope)) if isinstance(each, Read) else each(scope) for each in operands]
        found: list[Any] = []
        for each, value in zip(operands, values, strict=True):
            cells = value.ravel().tolist() if isinstance(each, Read) else None
            found += [bare(value)] if cells is None else [it for it in cells if not _is_passed_over(it)]
        if set(map(type, found)) == {float}:
            return float(_OVER_NUMBERS[name](found))
        return 0.0 if not found and name != "AVERAGE" else get_functions()[name](*values)

    return call


def _is_passed_over(cell: Any) -> bool:
    return cell is EMPTY or type(cell) is str


class _Steps:
    """Operators, or a function of plain numbers, from left to right. A long sum is one loop, and does not recurse."""

    def __init__(self, core: Callable[..., Any], general: Callable[..., Any], first: Compiled, second: Compiled | None):
        step = core, general, second
        self._first: Compiled = first._first if isinstance(first, _Steps) else first
        self._steps: list[Any] = [*first._steps, step] if isinstance(first, _Steps) else [step]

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


def _branching(general: Callable[..., Any], test: Compiled, then: Compiled, otherwise: Compiled) -> Compiled:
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


def _choosing(general: Callable[..., Any], number: Compiled, *choices: Compiled) -> Compiled:
    def call(scope: Scope) -> Any:
        index = bare(number(scope))
        if type(index) is float and 1 <= index <= len(choices):
            return _taken(choices[int(index) - 1](scope))
        return general(index, *[each(scope) for each in choices])

    return call


def _indexing(index: Callable[..., Any], of_cells: bool) -> Callable[..., Any]:
    """For INDEX(range, 2, 0), `formulas` gives the row's first cell, and for an empty cell of an array 0."""

    def call(cells: Any, *numbers: Any) -> Any:
        if any(type(number := bare(each)) in (float, int) and number == 0 for each in numbers):
            raise Unsupported("the engine lacks INDEX of a whole row or column")
        found = index(cells, *numbers)
        # The numbers in cells are all floats.
        return as_array(EMPTY) if of_cells and type(bare(found)) is int else found

    return call


def _to_last_of_equals(match: Callable[..., Any]) -> Callable[..., Any]:
    """An inexact MATCH ends on the last of equal cells, but that of `formulas` on an earlier one."""

    def call(wanted: Any, cells: Any, kind: Any = 1) -> Any:
        found = match(wanted, cells, kind)
        if type(place := bare(found)) is not int or bare(kind) not in (1, -1):
            return found
        line = np.ravel(cells)
        while place < len(line) and line[place] == line[place - 1]:
            place += 1
        return place

    return call


def _unequal_ranges_refused(function: Callable[..., Any]) -> Callable[..., Any]:
    """A spreadsheet stretches the second range to the shape of the first."""

    def call(tested: Any, criterion: Any, summed: Any) -> Any:
        if np.shape(tested) != np.shape(summed):
            raise Unsupported("the engine lacks SUMIF and AVERAGEIF over ranges of different shapes")
        return function(tested, criterion, summed)

    return call


def _long_text_refused(repeat: Callable[..., Any]) -> Callable[..., Any]:
    def call(text: Any, times: Any) -> Any:
        if type(count := bare(times)) in (float, int) and len(str(bare(text))) * count > LONGEST_TEXT:
            raise Unsupported("its text is longer than a cell can hold")
        return repeat(text, times)

    return call


def _place(operand: Compiled) -> int:
    if not isinstance(operand, Read):
        raise Unsupported("the engine lacks references that are calculated")
    return operand.index


def _of_places(function: Callable[..., Any], operands: list[Compiled], of_own_cell: bool) -> Compiled:
    indices = list(map(_place, operands))

    def call(scope: Scope) -> Any:
        areas = [scope.cell] * of_own_cell + [scope.reads[index] for index in indices]
        return function(*(Ranges(({"r1": it.top, "r2": it.bottom, "n1": it.left, "n2": it.right},)) for it in areas))

    return call


def _single(operand: Compiled) -> Compiled:
    """Excel's @: of a row or a column, the cell in line with the formula."""
    if not (isinstance(operand, Read) and operand.is_range):
        return lambda scope: as_array(operand(scope)).reshape(1, -1)[:, :1]

    def call(scope: Scope) -> Any:
        area, own = scope.reads[operand.index], scope.cell
        row, column = area.top if area.height == 1 else own.top, area.left if area.width == 1 else own.left
        is_inside = area.top <= row <= area.bottom and area.left <= column <= area.right
        return as_array(scope.value(Area.cell(area.sheet, row, column)) if is_inside else Error.errors["#VALUE!"])

    return call


def _offset(anchor: Compiled, *steps: Compiled) -> Compiled:
    """`formulas` has none. This one stays within its range: what lies outside may not be calculated yet."""
    index = _place(anchor)

    def call(scope: Scope) -> Any:
        whole, numbers = scope.reads[index], [bare(each(scope)) for each in steps]
        if len(numbers) in (2, 3, 4) and all(type(number) in (float, int) for number in numbers):
            down, across, height, width = [*map(int, numbers), *[whole.height, whole.width][len(numbers) - 2 :]]
            found = anchor(scope) if whole.size > 1 else as_array(anchor(scope))
            found = found[down : down + height, across : across + width]
            if min(down, across) >= 0 and found.shape == (height, width) and found.size:
                return found
        raise Unsupported("the engine lacks an OFFSET that leaves its range")

    return call


def load_every_function() -> None:
    get_functions()
