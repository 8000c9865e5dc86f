"""A workbook in an engine, worked through its defined names."""

import math
import numbers
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time

from excel_nn.basics.errors import InputError
from excel_nn.engines.base import Engine
from excel_nn.xlsx import Area, CellError, Package, Rows, Value
from excel_nn.xlsx.days import day_number
from excel_nn.xlsx.ours import blanks_behind
from excel_nn.xlsx.storing import store

_SPARSEST = 20


def flatten(values: object) -> list[Value]:
    """The values of a scalar, list, nested list or array, row by row."""
    if type(values) is float:
        return [values]
    if getattr(values, "dtype", None) == "float64" and hasattr(values, "ravel"):
        return list(values.ravel().tolist())
    if hasattr(values, "tolist"):
        values = values.tolist()
    if values is None or isinstance(values, str | bool | CellError):
        return [values]
    if isinstance(values, numbers.Real):
        return [float(values)]
    if isinstance(values, date):
        return [day_number(values if isinstance(values, datetime) else datetime.combine(values, time()))]
    if isinstance(values, time):
        return [(3600 * values.hour + 60 * values.minute + values.second) / 86400]
    if isinstance(values, Sequence):
        return [value for item in values for value in flatten(item)]
    return [str(values)]


def rows_for(name: str, values: object, size: int, width: int) -> Rows:
    flat = flatten(values)
    if len(flat) != size:
        hint = " In --set a comma parts values: write 1200, 1.2 or a text in quotes." if size == 1 < len(flat) else ""
        raise InputError(f"{name} takes {size} value(s), but got {len(flat)}.{hint}")
    if any(isinstance(value, float) and not math.isfinite(value) for value in flat):
        raise InputError(f"{name}: a cell cannot hold an infinite or undefined number.")
    return [flat[start : start + width] for start in range(0, size, width)]


class OpenBook:
    """Reading gives fresh results: the engine calculates first if anything has changed."""

    def __init__(self, engine: Engine, package: Package) -> None:
        self.engine = engine
        self.package = package
        self.typed: dict[Area, Rows] = {}
        self._calculated = False
        # Names that stand for only some of their cells.
        self.scattered: Mapping[str, list[Area]] = {}
        engine.open(package)

    def set(self, name: str, values: object) -> None:
        area = self.package.area(name)
        if cells := self._scattered(name):
            for cell, row in zip(cells, rows_for(name, values, len(cells), 1), strict=True):
                self.type_in(cell, [row])
        else:
            self.type_in(area, rows_for(name, values, area.size, area.width))

    def type_in(self, area: Area, rows: Rows) -> None:
        if self.package.iterates:
            # Circular formulas have memory, so they must see each edit on its own.
            self._calculate()
        self.typed.pop(area, None)  # The latest of overlapping edits must be stored last.
        self.typed[area] = rows
        self.engine.set(area, rows)
        self._calculated = False

    def read(self, area: Area) -> Rows:
        self._calculate()
        return self.engine.read(area)

    def size(self, name: str) -> int:
        return len(self._scattered(name)) or self.package.area(name).size

    def values(self, name: str) -> list[Value]:
        if cells := self._scattered(name):
            return list(map(self.values_at(cells).__getitem__, cells))
        return [value for row in self.read(self.package.area(name)) for value in row]

    def values_at(self, cells: Iterable[Area]) -> dict[Area, Value]:
        """Read in few blocks, but never one much larger than the cells in it."""
        by_sheet: dict[str, list[Area]] = defaultdict(list)
        for cell in cells:
            by_sheet[cell.sheet].append(cell)
        groups, found = [sorted(each) for each in by_sheet.values()], dict[Area, Value]()
        while groups:
            group = groups.pop()
            columns = [cell.left for cell in group]
            area = Area(group[0].sheet, group[0].top, min(columns), group[-1].top, max(columns))
            if area.size > _SPARSEST * len(group):
                groups += group[: len(group) // 2], group[len(group) // 2 :]
            else:
                rows = self.read(area)
                found.update((cell, rows[cell.top - area.top][cell.left - area.left]) for cell in group)
        return found

    def errors(self) -> Iterator[tuple[Area, CellError]]:
        for sheet in self.package.sheets:
            for row, values in enumerate(self.read(self.package.extent(sheet)), 1):
                for column, value in enumerate(values, 1):
                    if isinstance(value, CellError):
                        yield Area.cell(sheet, row, column), value

    def snapshot(self) -> Package:
        """The file as it stands now, with a stored value in every formula cell and chart."""
        return store(self.package, self.read, self.typed)

    def _scattered(self, name: str) -> list[Area]:
        return blanks_behind(self.package, name) or self.scattered.get(name, [])

    def _calculate(self) -> None:
        if not self._calculated:
            self.engine.calculate()
            self._calculated = True
