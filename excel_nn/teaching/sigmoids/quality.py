"""How well a curve fits the rows of a sheet."""

from collections.abc import Iterable

from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Expr, Grid, Text, phrase, theme
from excel_nn.sheet.functions import COUNT, IF, SUMPRODUCT
from excel_nn.sheet.layout import Column
from excel_nn.teaching.sigmoids.data import CurveData
from excel_nn.teaching.sigmoids.formula import root_mean_square

FIGURE_WIDTH = 88


class Quality:
    def __init__(self, data: CurveData, values: Iterable[Expr], rmse_look: theme.Look = theme.RESULT) -> None:
        """`values` is the curve at each row of the table."""
        self.data, book = data, data.book
        self.fitted = book.name("fitted", data.where_used(list(values), theme.RESULT.any_size(76)))
        misses = [y - fitted for y, fitted in zip(data.y, self.fitted, strict=True)]
        self.residuals = book.name("residuals", data.where_used(misses, theme.NUMBER.any_size(76)))
        self.rmse = book.name(
            "rmse", Cell(root_mean_square(self.residuals, data.count), rmse_look.any_size(FIGURE_WIDTH))
        )
        variance = SUMPRODUCT(data.used * (data.ys - data.least_y - data.mean_rise) ** 2) / data.count
        self.r_squared = book.name("r_squared", Cell(1 - self.rmse**2 / variance, theme.RESULT.digits(4)))
        self.rows_used = book.name("rows_used", Cell(data.count, theme.RESULT.any_size(FIGURE_WIDTH)))
        data.rounded_like_y(self.fitted)
        data.rounded_like_y(self.residuals)
        book.round_display(self.rmse, 4)

    def table(self, *more: Column) -> Block:
        data, spec = self.data, self.data.spec
        columns = [(spec.x_name, data.x), (spec.y_name, data.y), (_("Fitted"), self.fitted)]
        return Grid([*Grid.table(*columns, (_("Residual"), self.residuals), *more).rows, *data.below.rows])

    def figures(self) -> list[tuple[str, Cell]]:
        return [(_("RMSE"), self.rmse), ("R²", self.r_squared), (_("Rows used"), self.rows_used)]

    def half_filled_rows(self) -> Block:
        halves = COUNT(self.data.x, self.data.y) - 2 * self.data.count
        left_out = phrase(_("Rows left out for lack of an x or a y: {count}."), count=halves)
        return Text(IF(halves > 0, left_out, ""), theme.NOTE)
