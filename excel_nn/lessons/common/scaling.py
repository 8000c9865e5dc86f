"""Putting features on a common scale, in formulas."""

from collections.abc import Iterable

from excel_nn.locales import _
from excel_nn.models.scaling import Scaling
from excel_nn.sheet import Cell, Cells, theme
from excel_nn.sheet.functions import AVERAGE, IF, MAX, MIN, SQRT, STDEVP, SUMSQ

_SCALED = theme.NUMBER.digits(3)


class Scaler:
    """`statistics` are the labelled rows that the caller must place, one cell under each feature."""

    def __init__(self, samples: Cells, values: list[list[float]], scaling: Scaling) -> None:
        self.scaling = scaling
        self.looks = [theme.NUMBER.for_sizes(column) for column in zip(*values, strict=True)]
        self.statistics: list[tuple[str, Cells]] = []
        if scaling == "standard":
            features = list(zip(samples.columns, self.looks, strict=True))
            self.means = Cells.row(Cell(AVERAGE(column), look) for column, look in features)
            # A feature that never varies would divide by zero.
            self.spreads = Cells.row(
                Cell(IF(MAX(column) > MIN(column), STDEVP(column), 1), look) for column, look in features
            )
            self.statistics = [(_("Mean"), self.means), (_("Std. deviation"), self.spreads)]

    def scale(self, point: Cells) -> tuple[list[Cell], Cells]:
        """The point's length, if this scaling needs it, and the scaled point as a row."""
        if self.scaling == "unit":
            # The guard itself reads the length, to refuse a point at the origin.
            length = Cell(SQRT(SUMSQ(point)), _SCALED, guarded=False)
            return [length], Cells.row((IF(length > 0, value / length, 0) for value in point), _SCALED)
        if self.scaling == "standard":
            columns = zip(point, self.means, self.spreads, strict=True)
            return [], Cells.row(((value - mean) / spread for value, mean, spread in columns), _SCALED)
        return [], Cells.row(map(Cell.echo, point))

    def titles(self, features: Iterable[str]) -> list[str]:
        second_line = {"unit": "÷ |x|", "standard": _("standardised"), "none": _("as given")}[self.scaling]
        return [f"{name}\n{second_line}" for name in features]
