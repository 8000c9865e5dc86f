"""`formulas`: a pure-Python engine, independent of the one that computed the stored values."""

import io
import warnings
from datetime import date, time, timedelta
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import openpyxl
from formulas.functions import Error, XlError
from numpy.typing import NDArray
from openpyxl.utils.datetime import to_excel
from schedula import EMPTY

from excel_nn.engines.formulas_shapes import Compiled, compile_shape, split
from excel_nn.errors import InputError
from excel_nn.xlsx import Area, CellError, Package, Rows, Value


def _value(raw: Any) -> Value:
    if raw is EMPTY:
        return None
    if isinstance(raw, XlError):
        return CellError(str(raw))
    if isinstance(raw, bool | np.bool_):
        return bool(raw)
    return str(raw) if isinstance(raw, str) else float(raw)


def _constant(cell: Any) -> Any:
    if cell.data_type == "e":
        return Error.errors.get(cell.value, Error.errors["#VALUE!"])
    if isinstance(cell.value, date | time | timedelta):
        return to_excel(cell.value)  # type: ignore[no-untyped-call]
    # openpyxl undoes this escape in shared strings, but not in inline ones.
    return cell.value.replace("_x005F_", "_") if cell.data_type == "s" else cell.value


class FormulasEngine:
    def open(self, package: Package) -> None:
        self._label = package.label
        self._grids: dict[str, NDArray[np.object_]] = {}
        self._formulas: dict[Area, tuple[Compiled, list[Area]]] = {}
        names = {name.casefold(): area for name, area in package.names.items()}
        with warnings.catch_warnings(action="ignore"):  # About parts that only saving would lose.
            book: Any = openpyxl.load_workbook(io.BytesIO(package.content), read_only=True, keep_links=False)
            for sheet in package.sheets:
                for cell in (cell for row in book[sheet].iter_rows() for cell in row if cell.value is not None):
                    area = Area.cell(sheet, cell.row, cell.column)
                    if cell.data_type == "f":
                        shape, reads = split(getattr(cell.value, "text", cell.value), sheet, names)
                        self._formulas[area] = compile_shape(shape), reads
                    self._view(area)[0, 0] = _constant(cell)
        self._order = self._dependency_order()

    def _view(self, area: Area) -> NDArray[np.object_]:
        grid = self._grids.get(area.sheet, np.empty((0, 0), object))
        height, width = grid.shape
        if area.bottom > height or area.right > width:
            # Doubling keeps loading linear.
            larger = np.empty((height if area.bottom <= height else 2 * area.bottom, max(width, area.right)), object)
            larger[:] = EMPTY  # np.full would turn this token into plain text.
            larger[:height, :width] = grid
            grid = self._grids[area.sheet] = larger
        return grid[area.top - 1 : area.bottom, area.left - 1 : area.right]

    def _dependency_order(self) -> list[Area]:
        needs = {cell: reads for cell, (_, reads) in self._formulas.items()}
        # A range is one node, so many readers of a long column do not multiply the edges.
        for area in {area for reads in needs.values() for area in reads if area.height * area.width > 1}:
            cells = (Area.cell(area.sheet, row, column) for row, column in area.positions())
            needs[area] = [cell for cell in cells if cell in self._formulas]
        try:
            return [area for area in TopologicalSorter(needs).static_order() if area in self._formulas]
        except CycleError as error:
            raise InputError(
                f"{self._label}: {error.args[1][0]} is circular, and the formulas engine cannot iterate. "
                "Use --engine formualizer or libreoffice."
            ) from error

    def set(self, area: Area, rows: Rows) -> None:
        self._view(area)[:] = [[EMPTY if value is None else value for value in row] for row in rows]

    def calculate(self) -> None:
        with np.errstate(all="ignore"):
            for cell in self._order:
                function, reads = self._formulas[cell]
                result = np.asarray(function([self._view(area) for area in reads]), object).flat[0]
                self._view(cell)[0, 0] = 0 if result is EMPTY else result

    def read(self, area: Area) -> Rows:
        return [[_value(raw) for raw in row] for row in self._view(area)]

    def close(self) -> None:
        pass
