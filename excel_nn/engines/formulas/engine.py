"""`formulas`: a pure-Python engine, independent of the one that computed the stored values."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from formulas.functions import Error, XlError
from schedula import EMPTY

from excel_nn.basics.errors import InputError
from excel_nn.basics.memory import collector_paused
from excel_nn.engines.formulas.plain import NOT_PLAIN, Written
from excel_nn.engines.formulas.scope import Unsupported
from excel_nn.engines.formulas.shapes import compile_shape, plain_shape
from excel_nn.xlsx import Area, CellError, Package, Rows, Value
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.formula_text import Formula

_LARGEST_RANGE = 5_000_000
_MOST_CELLS_KEPT = 2_000_000
CIRCULAR = "it is part of a circular reference"


def _unevaluated(reason: str) -> CellError:
    return CellError("#NAME?", reason)


def _raw(value: Value) -> Any:
    if isinstance(value, CellError):
        if value.reason:
            raise Unsupported(value.reason)
        return Error.errors.get(value.code, Error.errors["#VALUE!"])
    return EMPTY if value is None else value


def _value(raw: Any) -> Value:
    if isinstance(raw, XlError):
        return CellError(str(raw))
    if isinstance(raw, bool | np.bool_):
        return bool(raw)
    if isinstance(raw, str):
        return 0.0 if raw is EMPTY else str(raw)
    return float(raw) if isinstance(raw, Real) and math.isfinite(raw) else CellError("#NUM!")


class Calculator:
    """Evaluates one formula at a time, on values that `lookup` gives and that must not change once it has read them."""

    cell: Area
    reads: Sequence[Area]

    def __init__(self, lookup: Callable[[Any], Value]) -> None:
        self._lookup = lookup
        self._blocks: dict[Area, Any] = {}
        self._lists: dict[Area, list[float]] = {}
        self._cells_kept = self._numbers_kept = 0
        self._spills: dict[Area, Any] = {}

    def value(self, cell: Area) -> Any:
        value = self._lookup(cell)
        return value if type(value) is float else _raw(value)

    def _numbers(self, area: Area) -> list[float]:
        if (numbers := self._lists.get(area)) is None:
            sheet, top, left, bottom, right = area
            if (size := (bottom - top + 1) * (right - left + 1)) > _LARGEST_RANGE:
                raise TypeError
            if (kept := self._numbers_kept + size) > _MOST_CELLS_KEPT:
                self._lists, kept = {}, size
            lookup, columns, self._numbers_kept = self._lookup, range(left, right + 1), kept
            values: list[Any] = [lookup((sheet, row, it, row, it)) for row in range(top, bottom + 1) for it in columns]
            numbers = self._lists[area] = values if set(map(type, values)) == {float} else []
        if not numbers:
            raise TypeError
        return numbers

    def block(self, area: Area) -> Any:
        if (block := self._blocks.get(area)) is None:
            if (size := area.size) > _LARGEST_RANGE:
                raise Unsupported("it reads a range that is too large for the engine")
            if (kept := self._cells_kept + size) > _MOST_CELLS_KEPT:
                self._blocks, kept = {}, size
            sheet, lookup, self._cells_kept = area.sheet, self._lookup, kept
            values = [lookup((sheet, row, column, row, column)) for row, column in area.positions()]
            block = np.empty(size, object)
            block[:] = [value if type(value) is float else _raw(value) for value in values]
            block = self._blocks[area] = block.reshape(area.height, area.width)
        return block

    def evaluate(self, cell: Area, formula: Formula) -> Value:
        """A formula that cannot be evaluated, or that reads such a one, gives an error with a `reason`."""
        with np.errstate(all="ignore"):
            return self.evaluate_noisily(cell, formula)

    def evaluate_noisily(self, cell: Area, formula: Formula) -> Value:
        """For a caller that silences NumPy's warnings once for many cells."""
        if not formula.spill and (plain := plain_shape(formula.shape)):
            try:
                result = plain(self._lookup, self._numbers, formula.reads)
            except NOT_PLAIN:
                result = None
            if type(result) is float and result - result == 0:
                return result
            if type(result) is Written:
                return str(result)
        self.cell, self.reads = formula.spill or cell, formula.reads
        try:
            if formula.spill:
                return self._part_of_array(cell, formula, formula.spill)
            result = compile_shape(formula.shape)(self)
            return result if type(result) is float else _value(np.asarray(result, object).flat[0])
        except Unsupported as error:
            return _unevaluated(str(error))
        except Exception:  # Its functions raise whatever NumPy does.
            return _unevaluated("the engine fails on it")

    def _part_of_array(self, cell: Area, formula: Formula, spill: Area) -> Value:
        if spill not in self._spills:
            self._spills[spill] = np.atleast_2d(np.asarray(compile_shape(formula.shape)(self), object))
        result = self._spills[spill]
        height, width = result.shape
        row, column = (cell.top - spill.top) * (height > 1), (cell.left - spill.left) * (width > 1)
        return _value(result[row, column]) if row < height and column < width else CellError("#N/A")


class FormulasEngine:
    @collector_paused()
    def open(self, package: Package) -> None:
        contents = Contents.of(package)
        self._order, circular = contents.dependencies.order, contents.dependencies.circular
        if circular and package.iterates:
            raise InputError(
                f"{package.label}: {min(circular)} is circular, and the formulas engine cannot iterate. "
                "Use --engine formualizer or libreoffice."
            )
        self._formulas = {cell: formula for cell, formula in contents.formulas.items() if cell not in circular}
        self._values = contents.values | dict.fromkeys(contents.formulas, _unevaluated(CIRCULAR))

    def set(self, area: Area, rows: Rows) -> None:
        for cell, value in zip(area.cells(), (value for row in rows for value in row), strict=True):
            self._values[cell] = value
            self._formulas.pop(cell, None)

    def calculate(self) -> None:
        values, evaluate = self._values, Calculator(self._values.get).evaluate_noisily
        with np.errstate(all="ignore"):
            for cell in self._order:
                if formula := self._formulas.get(cell):
                    values[cell] = evaluate(cell, formula)

    def read(self, area: Area) -> Rows:
        lookup: Callable[[Any], Value] = self._values.get
        sheet, columns = area.sheet, range(area.left, area.right + 1)
        return [
            [lookup((sheet, row, column, row, column)) for column in columns]
            for row in range(area.top, area.bottom + 1)
        ]

    def close(self) -> None:
        pass
