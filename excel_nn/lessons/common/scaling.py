"""Putting features on a common scale, in formulas."""

from collections.abc import Iterable

from excel_nn.locales import _
from excel_nn.models.scaling import LEAST_RANGE, Scaling
from excel_nn.sheet import Cell, Cells, Expr, theme
from excel_nn.sheet.functions import AVERAGE, IF, MAX, MIN, SQRT, STDEVP, SUMPRODUCT, SUMSQ

_SCALED = theme.NUMBER.digits(3)
# This many ranges from zero, as timestamps are, a mean loses digits unless it is counted from the least value.
_FAR = 1000


class Scaler:
    """`statistics` are the labelled rows that the caller must place, one cell under each feature."""

    def __init__(self, samples: Cells, values: list[list[float]], scaling: Scaling) -> None:
        self.scaling = scaling
        self.looks = [theme.NUMBER.for_sizes(column) for column in zip(*values, strict=True)]
        self.statistics: list[tuple[str, Cells]] = []
        if scaling != "standard":
            return
        columns, count = samples.columns, len(values)
        self.origins: Cells | None = None
        if any(min(map(abs, column)) > _FAR * (max(column) - min(column)) > 0 for column in zip(*values, strict=True)):
            self.origins = self._row(map(MIN, columns))
            counted = [column - least for column, least in zip(columns, self.origins, strict=True)]
            self.means = self._row(SUMPRODUCT(column) / count for column in counted)
            gaps = (column - mean for column, mean in zip(counted, self.means, strict=True))
            deviations = [SQRT(SUMPRODUCT(gap**2) / count) for gap in gaps]
            self.statistics = [(_("Least"), self.origins), (_("Mean − least"), self.means)]
        else:
            self.means, deviations = self._row(map(AVERAGE, columns)), [STDEVP(column) for column in columns]
            self.statistics = [(_("Mean"), self.means)]
        varies = (MAX(column) - MIN(column) > LEAST_RANGE for column in columns)
        self.spreads = self._row(IF(test, deviation, 1) for test, deviation in zip(varies, deviations, strict=True))
        self.statistics.append((_("Std. deviation"), self.spreads))

    def _row(self, formulas: Iterable[Expr]) -> Cells:
        return Cells.row(map(Cell, formulas, self.looks))

    def standardised(self, value: Expr | float, feature: int) -> Expr:
        counted = value if self.origins is None else value - self.origins[feature]
        return (counted - self.means[feature]) / self.spreads[feature]

    def scale(self, point: Cells) -> tuple[list[Cell], Cells]:
        """The point's length, if this scaling needs it, and the scaled point as a row."""
        if self.scaling == "unit":
            # The guard itself reads the length, to refuse a point at the origin.
            length = Cell(SQRT(SUMSQ(point)), _SCALED, guarded=False)
            return [length], Cells.row((IF(length > 0, value / length, 0) for value in point), _SCALED)
        if self.scaling == "standard":
            return [], Cells.row(map(self.standardised, point, range(len(point))), _SCALED)
        return [], Cells.row(map(Cell.echo, point))

    def titles(self, features: Iterable[str]) -> list[str]:
        second_line = {"unit": "÷ |x|", "standard": _("standardised"), "none": _("as given")}[self.scaling]
        return [f"{name}\n{second_line}" for name in features]
