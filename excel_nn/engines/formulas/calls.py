"""Calling the functions of `formulas`."""

import inspect
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from formulas.cell import CELL
from formulas.functions import COMPILING, get_functions, not_implemented, wrap_func, xfilter
from formulas.tokens.operator import Operator
from schedula import EMPTY

from excel_nn.engines.formulas.references import of_places, offset, single
from excel_nn.engines.formulas.repairs import REPAIRED
from excel_nn.engines.formulas.scope import Compiled, Read, Unsupported, as_array, bare
from excel_nn.engines.formulas.shortcuts import OVER_NUMBERS, Steps, branching, choosing, over_numbers
from excel_nn.xlsx.limits import LONGEST_TEXT

# Any other function costs most of a second, for SciPy.
_LIGHT_MODULES = ("logic", "math", "look", "text", "info", "date")
_PLAIN_OPERATORS = {"+", "-", "U-", "*", "/", "^", "=", "<>", "<", "<=", ">", ">="}
_PLAIN_FUNCTIONS = {"ABS", "EXP", "INT", "LN", "MOD", "ROUND", "SQRT", "TANH"}
_COUNTING = {"COUNTIF": wrap_func(lambda cells, criterion: xfilter(len, cells, criterion))}
_OF_PLACES = {"ROW", "COLUMN", "ROWS", "COLUMNS"}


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
        return offset(*operands)
    if name in ("_XLFN.SINGLE", "SINGLE", "@") and len(operands) == 1:
        return single(*operands)
    if name in OVER_NUMBERS:
        return over_numbers(name, operands)
    entry = _entry(token)
    function, extra = (entry["function"], list(entry.get("extra_inputs", ()))) if type(entry) is dict else (entry, [])
    if name in _OF_PLACES:
        return of_places(function, operands, of_own_cell=extra == [CELL])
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
        return Steps(inspect.unwrap(function), general, operands[0], operands[1] if operands[1:] else None)
    if name == "IF" and len(operands) == 3:
        return branching(general, *operands)
    if name == "CHOOSE" and len(operands) > 1:
        return choosing(general, *operands)
    kinds = [(each, isinstance(each, Read)) for each in operands]
    return lambda scope: general(*[as_array(each(scope)) if is_read else each(scope) for each, is_read in kinds])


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


def load_every_function() -> None:
    get_functions()
