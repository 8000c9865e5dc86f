"""The charts of a fitted curve: the rows with the curve and its band, and the residuals."""

from collections.abc import Sequence

import numpy as np

from excel_nn.locales import _
from excel_nn.sheet import Axis, Cells, Chart, Grid, Series, theme
from excel_nn.sheet.functions import IF, MAX
from excel_nn.sheet.layout import Column
from excel_nn.teaching.sigmoids.data import ANY_NUMBER, CurveData
from excel_nn.teaching.sigmoids.formula import position_of
from excel_nn.teaching.sigmoids.known import Known
from excel_nn.teaching.sigmoids.quality import Quality

_CURVE_POINTS = 121
_BAND = "56B4E9"


class Trace:
    """Points along the axis, at which a curve is drawn: all along, or as far as the rows of one group go."""

    def __init__(self, data: CurveData, group: Known | None = None) -> None:
        self.data = data
        left, right = (
            (MAX(it, data.left_edge) for it in (group.least_x, group.most_x))
            if group
            else (data.left_edge, data.most_x)
        )
        shares = Cells.column(np.linspace(0, 1, _CURVE_POINTS).tolist(), theme.INDEX.digits(3))
        places = (data.by_scale(left + (right - left) * it, left * (right / left) ** it) for it in shares)
        self.x = data.book.round_display(Cells.column(places, ANY_NUMBER), 6)
        self.columns: list[Column] = [(_("Share"), shares), ("x", self.x)]

    def curve(self, title: str, known: Known) -> Cells:
        values = Cells.column((known.at(position_of(x, self.data.log)) for x in self.x), ANY_NUMBER)
        self.columns.append((title, values))
        return values

    def band(self, known: Known, curve: Cells) -> list[Cells]:
        """Its lower and its upper edge. While it is not known, both lie on the curve."""
        gradients = Cells.grid((known.gradient(position_of(x, self.data.log)) for x in self.x), ANY_NUMBER)
        each = zip(gradients.rows, curve, strict=True)
        margins = Cells.column(
            (IF(known.is_current * known.student > 0, known.margin(*it), 0) for it in each), ANY_NUMBER
        )
        pairs = list(zip(curve, margins, strict=True))
        edges = [
            Cells.column((y - it for y, it in pairs), ANY_NUMBER),
            Cells.column((y + it for y, it in pairs), ANY_NUMBER),
        ]
        slopes = [f"∂y/∂c{index % 3 + 1}" for index in range(gradients.width - 1)]
        self.columns += [
            ([*slopes, "∂y/∂c4"], gradients),
            ("±", margins),
            (_("95% from"), edges[0]),
            (_("to"), edges[1]),
        ]
        return edges

    def tuck_away(self) -> None:
        self.data.book.tuck_away(Grid.table(*self.columns))


def curve_series(x: Cells, curve: Cells, edges: Sequence[Cells]) -> list[Series]:
    return [
        Series(_("Curve"), x, curve, theme.BLUE, line=2.5),
        Series(_("95% of new rows"), x, edges[0], _BAND, line=1),
        Series("", x, edges[1], _BAND, line=1),
    ]


def drawn_residuals(quality: Quality) -> Cells:
    """A gap repeats the first real point."""
    data = quality.data
    return data.where_used(list(quality.residuals), ANY_NUMBER, data.first_used(quality.residuals))


def residual_chart(series: list[Series], ends: Cells, x_axis: Axis, width: int, rows: int) -> tuple[Chart, Grid]:
    """With the cells of its line of no miss, which runs between these two `ends`."""
    zeros = Cells.column([0, 0], ANY_NUMBER)
    line = Series("", ends, zeros, theme.BLUE, line=1.5)
    chart = Chart(_("Residuals"), [*series, line], x_axis, Axis(_("Residual")), rows=rows, width=width)
    return chart, Grid.table(("x", ends), (_("Residual"), zeros))
