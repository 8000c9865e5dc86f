"""A curve's data in a sheet: a table that may have gaps, and what other formulas need to know about it."""

from dataclasses import replace
from typing import Any

import numpy as np

from excel_nn.catalog import template_defaults
from excel_nn.curves.curve import coefficient_count
from excel_nn.curves.sample import LARGEST_NUMBER, SMALLEST_RANGE
from excel_nn.curves.uncertainty import LARGEST_LOGARITHM
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Expr, Grid, Operand, Series, Text, theme
from excel_nn.sheet.book import Named
from excel_nn.sheet.charts import round_axis
from excel_nn.sheet.formula import stored_number
from excel_nn.sheet.functions import AND, COUNT, EXP, IF, IFERROR, INDEX, LN, MATCH, MAX, MIN, SMALL, SUM, SUMPRODUCT
from excel_nn.sheet.layout import Column, apart
from excel_nn.sheet.rules import NumberOrNothing
from excel_nn.sheet.theme import Look
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.sigmoids.formula import by_scale, position_of
from excel_nn.teaching.sigmoids.spec import CurveLesson

ANY_NUMBER = theme.NUMBER.any_size(104)
_CALENDAR = {"date": ("yyyy-mm-dd", 96), "datetime": ("yyyy-mm-dd hh:mm", 140), "time": ("[h]:mm:ss", 84)}
_FEW_DAYS = 5
_LEAST_ROWS = coefficient_count(1) + 1


def _always(formula: Expr, look: Look = ANY_NUMBER) -> Cell:
    """The guard reads this cell, so it must work, and stay free of errors, whatever the table holds."""
    return Cell(formula, look, guarded=False)


class CurveData:
    """`xs` and `ys` copy the table, with a real point in place of each gap: a chart cannot take an empty text.

    Where the sheet itself chooses the scale, `log` and `is_dates` are cells that hold 1 or 0.
    """

    def __init__(
        self,
        spec: CurveLesson,
        book: LessonBook,
        x: list[float],
        y: list[float],
        rows: int,
        log: bool | Cell,
        is_dates: Cell | None = None,
    ) -> None:
        self.spec, self.book, self.log, self._is_dates = spec, book, log, is_dates
        self.x_width = _CALENDAR.get(spec.x_kind, _CALENDAR["date"])[1]
        self._span = Cell(look=ANY_NUMBER)
        spare = [None] * (rows - len(x))
        self.x = self.x_input("data_x", x + spare, _("Data x"))
        y_rule = NumberOrNothing(-LARGEST_NUMBER, LARGEST_NUMBER)
        self.y = self.input("data_y", y + spare, y_rule, _("Data y"), theme.INPUT)
        self.below = book.end_of_table(_("Data"), 2, rows)

        self.used = Cells.column(
            _always(IF(COUNT(*pair).equals(2), 1, 0), theme.INDEX) for pair in zip(self.x, self.y, strict=True)
        )
        self.count = _always(SUM(self.used))
        self.stand_in = [_always(IFERROR(self.first_used(each), 0)) for each in (self.x, self.y)]
        self.xs, self.ys = (
            Cells.column(_always(IF(used.equals(1), cell, other)) for used, cell in zip(self.used, column, strict=True))
            for column, other in zip((self.x, self.y), self.stand_in, strict=True)
        )
        self.least_x, self.most_x, self.least_y = _always(MIN(self.xs)), _always(MAX(self.xs)), _always(MIN(self.ys))
        self._span.content = self.most_x - self.least_x
        self.y_range = book.name("y_range", _always(MAX(self.ys) - self.least_y))
        self.second_x = self._next_x(self.least_x)
        self.third_x = self._next_x(self.second_x)
        # Counted from the least value, so that a large offset costs no digits.
        self.mean_rise = Cell(SUMPRODUCT(self.used * (self.ys - self.least_y)) / self.count, ANY_NUMBER)

        # The axis runs from the first to the last position; x = 0 has none on a log scale.
        has_zero = self.least_x.equals(0)
        self.first = Cell(self.by_scale(self.least_x, LN(IF(has_zero, self.second_x, self.least_x))), ANY_NUMBER)
        self.last = Cell(self.by_scale(self.most_x, LN(self.most_x)), ANY_NUMBER)
        self.left_edge = Cell(self.by_scale(self.least_x, IF(has_zero, self.second_x / 10, self.least_x)), ANY_NUMBER)
        self.positions, self.drawn_x = self.xs, self.xs
        if log is not False:
            self.positions = Cells.column((position_of(each, log) for each in self.xs), ANY_NUMBER)
            self.drawn_x = Cells.column((MAX(each, self.left_edge) for each in self.xs), ANY_NUMBER)
        self._require_usable_rows()

    def input(self, name: str, values: list[float | None], rule: NumberOrNothing, label: str, look: Look) -> Cells:
        return self.book.gappy_input(name, values, rule, label, replace(look, width=max(look.width, 76)))

    def x_input(self, name: str, values: list[float | None], label: str) -> Cells:
        rule = NumberOrNothing(0 if self.log is True else -LARGEST_NUMBER, LARGEST_NUMBER)
        look = theme.INPUT if self._is_dates is None else theme.INPUT.any_size(self.x_width)
        return self._as_dates(self.input(name, values, rule, label, self.x_look(look)))

    def by_scale(self, linear: Any, logarithmic: Any) -> Any:
        return by_scale(self.log, linear, logarithmic)

    def x_of(self, position: Expr) -> Expr:
        x: Expr = self.by_scale(position, EXP(MIN(position, LARGEST_LOGARITHM)))
        return x

    def first_used(self, column: Cells) -> Expr:
        return INDEX(column, MATCH(1, self.used, 0))

    def round_x(self) -> float:
        """A tidy number to predict at, in the midst of the data."""
        x = self.spec.data_x
        middle = float(np.median(x))
        step = (round_axis("", min(x), middle).step or 1) / 10
        return stored_number(round(middle / step) * step)

    def _as_dates(self, cells: Cells) -> Cells:
        if (is_dates := self._is_dates) is not None:
            with_clock, plain = (Look(format=_CALENDAR[kind][0]) for kind in ("datetime", "date"))
            self.book.highlight(cells, lambda _index: AND(is_dates.equals(1), self._span < _FEW_DAYS), with_clock)
            self.book.highlight(cells, lambda _index: is_dates.equals(1), plain)
        return cells

    def shown_like_x(self, cells: Cells) -> None:
        if self.spec.x_kind == "number":
            self.book.round_display(self._as_dates(cells), 4 if self.log is True else 6)
        for cell in cells:
            cell.look = self.x_look(cell.look)

    def x_look(self, look: Look) -> Look:
        if self.spec.x_kind in _CALENDAR:
            calendar, width = _CALENDAR[self.spec.x_kind]
            return replace(look, format=calendar, width=width)
        return look

    def _next_x(self, x: Cell) -> Cell:
        return _always(IFERROR(SMALL(self.xs, SUMPRODUCT((self.xs <= x) * 1) + 1), self.most_x))

    def _require_usable_rows(self) -> None:
        book, label = self.book, _("Data")
        filled = SUMPRODUCT(self.x.differs("") * self.y.differs(""))
        book.require(
            label, filled.equals(self.count), _("cells were inserted or moved. Undo that, and copy and paste instead.")
        )
        too_few = _("at least {rows} rows need both an x and a y.").format(rows=_LEAST_ROWS)
        book.require(label, self.count >= _LEAST_ROWS, too_few)
        varies = AND(self.most_x - self.least_x > SMALLEST_RANGE, self.third_x < self.most_x)
        book.require(label, varies, _("x needs at least four different values."))
        book.require(
            label, self.y_range > SMALLEST_RANGE, _("y is the same in every row, so there is no curve to fit.")
        )

    def where_used(self, formulas: list[Expr], look: Look, otherwise: Operand = "") -> Cells:
        pairs = zip(self.used, formulas, strict=True)
        return Cells.column((IF(used.equals(1), formula, otherwise) for used, formula in pairs), look)

    def rounded_like_y(self, cells: Named) -> Named:
        return self.book.round_display(cells, 4, self.y_range)

    def axes(self) -> tuple[Axis, Axis]:
        """They follow the data, which may be replaced."""
        x_axis = Axis(self.spec.x_name, logarithmic=self.log is True, format=self.x_look(theme.NUMBER).format)
        return x_axis, Axis(self.spec.y_name)

    def series(self) -> Series:
        size = 7 if len(self.spec.data_x) <= 200 else 3
        return Series(_("Data"), self.drawn_x, self.ys, theme.INK, marker="circle", size=size)

    def chart_captions(self) -> list[Block]:
        controls = IF(self.least_x.equals(0), _("Rows with x = 0 are drawn at a tenth of the next x."), "")
        return [] if self.log is False else [Text(self.by_scale("", controls), theme.NOTE)]

    def example_caption(self) -> list[Block]:
        is_ours = self.spec.data_y in (template_defaults(it)["data_y"] for it in ("sigmoid-fit", "sigmoid-autofit"))
        return [Text(_("The example that comes with this workbook was made up."), theme.NOTE)] if is_ours else []

    def draw_workings(self, columns: list[Column], *statistics: tuple[str, Cell]) -> None:
        logarithms: list[Column] = (
            [] if self.log is False else [(_("x or ln x"), self.positions), (_("x on the chart"), self.drawn_x)]
        )
        table = apart((_("Used"), self.used), ("x", self.xs), ("y", self.ys), *logarithms, *columns)
        summary = _("The rows that have both an x and a y. Each gap repeats a real point, which counts for nothing.")
        self.book.workings(_("Rows used"), _("Rows used"), summary, Beside(table, self._statistics(*statistics)))

    def _statistics(self, *more: tuple[str, Cell]) -> Block:
        return Grid.fields(
            (_("Rows used"), self.count),
            (_("x for gaps"), self.stand_in[0]),
            (_("y for gaps"), self.stand_in[1]),
            (_("Least x"), self.least_x),
            (_("Next x"), self.second_x),
            (_("Next x"), self.third_x),
            (_("Greatest x"), self.most_x),
            (_("Range of x"), self._span),
            (_("Start of the axis"), self.first),
            (_("End of the axis"), self.last),
            (_("Left edge of the chart"), self.left_edge),
            (_("Least y"), self.least_y),
            (_("Range of y"), self.y_range),
            (_("Mean − least"), self.mean_rise),
            *more,
        )
