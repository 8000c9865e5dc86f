"""Putting features on a common scale, in formulas."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from excel_nn.locales import _
from excel_nn.reference.scaling import LEAST_RANGE, Scaling
from excel_nn.sheet import Cell, Cells, Expr, theme
from excel_nn.sheet.functions import AVERAGE, IF, MAX, MIN, SQRT, STDEVP, SUMPRODUCT, SUMSQ
from excel_nn.sheet.theme import Look

_SCALED = theme.NUMBER.digits(3)
# This many ranges from zero, as timestamps are, a mean loses digits unless it is counted from the least value.
_FAR = 1000


def standardised(value: Expr | float, centre: Expr, spread: Expr) -> Expr:
    return (value - centre) / spread


class Standard:
    """The mean and the spread of each column, one cell under each.

    With `origins`, values are counted from those, and `mean_of` averages a formula of a column.
    """

    def __init__(
        self,
        columns: Sequence[Cells],
        looks: Sequence[Look],
        origins: Iterable[Expr] = (),
        mean_of: Callable[[Expr], Expr] = AVERAGE,
    ) -> None:
        def row(formulas: Iterable[Expr]) -> Cells:
            return Cells.row(map(Cell, formulas, looks))

        self.origins, self.deviations = row(origins), row(())
        counted = [self.counted(column, index) for index, column in enumerate(columns)]
        self.means = row(map(mean_of, counted))
        if self.origins.width:
            self.deviations = row(SQRT(mean_of((it - mean) ** 2)) for it, mean in zip(counted, self.means, strict=True))
            self.spreads = row(IF(deviation > LEAST_RANGE, deviation, 1) for deviation in self.deviations)
        else:
            self.spreads = row(IF(MAX(it) - MIN(it) > LEAST_RANGE, STDEVP(it), 1) for it in columns)

    def counted(self, value: Any, feature: int) -> Any:
        return value - self.origins[feature] if self.origins.width else value

    def of(self, counted: Expr | float, feature: int) -> Expr:
        return standardised(counted, self.means[feature], self.spreads[feature])


class Scaler:
    """`statistics` are the labelled rows that the caller must place."""

    def __init__(self, samples: Cells, values: list[list[float]], scaling: Scaling) -> None:
        self.scaling = scaling
        self.looks = [theme.NUMBER.for_sizes(column) for column in zip(*values, strict=True)]
        self.statistics: list[tuple[str, Cells]] = []
        if scaling != "standard":
            return
        columns, count = samples.columns, len(values)
        if any(min(map(abs, column)) > _FAR * (max(column) - min(column)) > 0 for column in zip(*values, strict=True)):
            self.standard = found = Standard(columns, self.looks, map(MIN, columns), lambda it: SUMPRODUCT(it) / count)
            self.statistics = [
                (_("Least"), found.origins),
                (_("Mean − least"), found.means),
                (_("Std. deviation"), found.deviations),
                (_("Divisor"), found.spreads),
            ]
        else:
            self.standard = found = Standard(columns, self.looks)
            self.statistics = [(_("Mean"), found.means), (_("Std. deviation"), found.spreads)]

    def standardised(self, value: Expr | float, feature: int) -> Expr:
        return self.standard.of(self.standard.counted(value, feature), feature)

    def scale(self, point: Cells, may_be_zero: bool = False) -> tuple[list[Cell], Cells]:
        """The point's length, if this scaling needs it, and the scaled point as a row."""
        if self.scaling == "unit":
            length = Cell(IF(SUMSQ(point) > 0, SQRT(SUMSQ(point)), 1) if may_be_zero else SQRT(SUMSQ(point)), _SCALED)
            return [length], Cells.row((value / length for value in point), _SCALED)
        if self.scaling == "standard":
            return [], Cells.row(map(self.standardised, point, range(len(point))), _SCALED)
        return [], Cells.row(map(Cell.echo, point))

    def titles(self, features: Iterable[str]) -> list[str]:
        second_line = {"unit": "÷ |x|", "standard": _("standardised"), "none": _("as given")}[self.scaling]
        return [f"{name}\n{second_line}" for name in features]
