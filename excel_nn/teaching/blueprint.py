"""A workbook as it was built: each shape of formula once, its fixed numbers and texts, and what its charts draw."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from excel_nn.sheet import Chart, Expr, Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.places import NEXT_SHEET, Places, row_and_column
from excel_nn.sheet.rules import Anything, Given
from excel_nn.sheet.shapes import Shape
from excel_nn.teaching.page import LessonBook
from excel_nn.xlsx import Area, Value
from excel_nn.xlsx.charts import Plot, Plotted
from excel_nn.xlsx.styles import decimals_shown

# A format with more decimals cannot turn 0.731 into something else.
COARSE_DECIMALS = 1


class Placed(NamedTuple):
    places: Places
    values: NDArray[Any]


class Asked(NamedTuple):
    """An input. Its values as built are the fixed ones in `copy`, which the self-check compares with."""

    rule: Rule
    shape: tuple[int, ...]
    copy: Area


@dataclass
class Blueprint:
    """`coarse` has the decimals of the cells that show few. `results` are the names that NumPy vouched for."""

    sheets: list[str]
    names: dict[str, Area]
    shapes: list[Shape]
    numbers: Placed
    texts: Placed
    coarse: Placed
    plots: list[Plot]
    inputs: dict[str, Asked]
    results: list[str]
    iterates: bool

    @classmethod
    def of(cls, book: LessonBook, canvases: list[Canvas], results: Iterable[str]) -> "Blueprint":
        cells = [cell for canvas in canvases for cell in canvas.cells]
        typed = {id(cell) for entry in book.inputs.values() for cell in entry.cells}
        fixed = [it for it in cells if not isinstance(it.content, Expr | None) and id(it) not in typed]
        fixed = [it for it in fixed if it.content != "" and it not in book.record]
        decimals = {key: decimals_shown(look.format) for key, look in {id(it.look): it.look for it in cells}.items()}
        coarse = {key: count for key, count in decimals.items() if count <= COARSE_DECIMALS}
        return cls(
            [canvas.name for canvas in canvases],
            {name: each.area for name, each in book.names.items()},
            [shape for canvas in canvases for shape in canvas.shapes],
            _placed(
                [(it.place, stored_number(it.content)) for it in fixed if isinstance(it.content, float | int)],
                np.float64,
            ),
            _placed([(it.place, it.content) for it in fixed if isinstance(it.content, str)], object),
            _placed([(it.place, coarse[id(it.look)]) for it in cells if id(it.look) in coarse], np.int64),
            [_plot(chart) for canvas in canvases for chart, _ in canvas.charts if isinstance(chart, Chart)],
            {name: Asked(it.rule, it.values.shape, book.copies[name].area) for name, it in book.inputs.items()},
            list(results),
            book.iterates,
        )

    def cells(self, places: Places) -> list[Area]:
        sheets = np.array(self.sheets, object)[places // NEXT_SHEET].tolist()
        rows, columns = (each.tolist() for each in row_and_column(places))
        return list(map(Area._make, zip(sheets, rows, columns, rows, columns, strict=True)))

    def by_cell(self, placed: Placed) -> dict[Area, Any]:
        return dict(zip(self.cells(placed.places), placed.values.tolist(), strict=True))

    def formulas(self) -> Iterator[tuple[Area, str]]:
        for shape in self.shapes:
            yield from zip(self.cells(shape.places), shape.texts(), strict=True)

    def givens(self, constants: dict[Area, Value]) -> dict[str, Given]:
        found = {}
        for name, (rule, shape, copy) in self.inputs.items():
            kind = object if isinstance(rule, Anything) else np.float64
            values = [rule.number_for(constants.get(cell)) for cell in copy.cells()]
            found[name] = Given(np.array(values, kind).reshape(shape), rule)
        return found


def _placed(pairs: list[tuple[int, Any]], kind: type) -> Placed:
    pairs.sort()
    return Placed(np.array([place for place, _ in pairs], np.int64), np.array([value for _, value in pairs], kind))


def _plot(chart: Chart) -> Plot:
    series = (
        Plotted(it.name if isinstance(it.name, str) else it.name.area, it.x.area, it.y.area) for it in chart.series
    )
    return Plot(chart.title, list(series))
