"""An x axis that is drawn in cells. A chart's own cannot turn logarithmic, or to dates, as the data do."""

import math

from excel_nn.lessons.sigmoid_autofit.rows import Rows
from excel_nn.locales import _
from excel_nn.sheet import Axis, Cell, Cells, Expr, Grid, Series, theme
from excel_nn.sheet.formula import chain
from excel_nn.sheet.functions import IF, INT, LN, MAX, MIN, MOD
from excel_nn.teaching.sigmoids.data import ANY_NUMBER

_STEPS = 5
# Keeps a round number on the same side of INT in every engine.
_NUDGE = 1e-9
_FIRST_OF_MARCH_1900, _DAYS_IN_FOUR_YEARS = 61, 1461


def _date_text(day: Expr) -> tuple[Expr, list[Cell]]:
    """Up to 2099, with the cells on the way. TEXT would need the reader's own letters for a year and a month."""
    days = Cell(INT(day) - _FIRST_OF_MARCH_1900, ANY_NUMBER)
    years = Cell(INT((4 * days + 3) / _DAYS_IN_FOUR_YEARS), ANY_NUMBER)
    since_march = Cell(days - INT(_DAYS_IN_FOUR_YEARS * years / 4), ANY_NUMBER)
    months = Cell(INT((5 * since_march + 2) / 153), ANY_NUMBER)
    month, date = MOD(months + 2, 12) + 1, since_march - INT((153 * months + 2) / 5) + 1
    text = chain(
        "&", [1900 + years + IF(months > 9, 1, 0), IF(month < 10, "-0", "-"), month, IF(date < 10, "-0", "-"), date]
    )
    assert isinstance(text, Expr)
    return text, [days, years, since_march, months]


class DrawnAxis:
    """The chart counts x in steps from a round number. Each whole step has a label, which is a series of one point."""

    def __init__(self, rows: Rows) -> None:
        self._data = data = rows.data
        low, high = (Cell(self._decades(x), ANY_NUMBER) for x in (data.left_edge, data.most_x))
        least = Cell((high - low) / _STEPS, ANY_NUMBER)
        power = Cell(10 ** INT(LN(least) / math.log(10) + _NUDGE), ANY_NUMBER)
        times = least / power - _NUDGE
        rounded = power * IF(times <= 1, 1, IF(times <= 2, 2, IF(times <= 5, 5, 10)))
        self._step = Cell(data.by_scale(rounded, MAX(INT(least + 1 - _NUDGE), 1)), ANY_NUMBER)
        self._origin = Cell(INT(low / self._step + _NUDGE), ANY_NUMBER)
        last = Cell(INT(high / self._step + _NUDGE) - self._origin, ANY_NUMBER)
        self._places = Cells.column((MIN(index, last) for index in range(_STEPS + 2)), theme.INDEX)
        self._labels, table = [], []
        for place in self._places:
            value = Cell((self._origin + place) * self._step, ANY_NUMBER)
            is_date = rows.is_dates * IF(value > _FIRST_OF_MARCH_1900, 1, 0) * IF(value < 73_000, 1, 0) > 0
            date, workings = _date_text(IF(is_date, value, _FIRST_OF_MARCH_1900))
            self._labels.append(Cell(data.by_scale(IF(is_date, date, value), 10**value), theme.NUMBER.for_words()))
            table.append([place, value, self._labels[-1], *workings])
        data.book.tuck_away(
            Grid([[_("Labels of the axis")], [low, high, least, power, self._step, self._origin, last], *table])
        )
        self.axis = Axis(data.spec.x_name, step=1, format=";;;")

    def _decades(self, x: Expr) -> Expr:
        decades: Expr = self._data.by_scale(x, LN(x) / math.log(10))
        return decades

    def drawn(self, xs: Cells) -> Cells:
        places = Cells.column((self._decades(x) / self._step - self._origin for x in xs), ANY_NUMBER)
        self._data.book.tuck_away(Grid.table((_("x on the chart"), places)))
        return places

    def labels(self, lowest: Expr, highest: Expr) -> list[Series]:
        """Just under what the chart draws."""
        y = Cell(lowest - (highest - lowest) / 10, ANY_NUMBER)
        self._data.book.tuck_away(Grid.table(("y", y)))
        look = {"labelled": True, "label_colour": theme.MUTED, "label_fill": theme.WHITE, "label_size": 10}
        return [Series(label, place, y, **look) for label, place in zip(self._labels, self._places, strict=True)]  # type: ignore[arg-type]
