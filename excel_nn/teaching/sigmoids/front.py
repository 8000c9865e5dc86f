"""The first screen of a fitted curve: the data, the coefficients, the quality of the fit, predictions and the chart."""

from collections.abc import Sequence

import numpy as np

from excel_nn.catalog import template_defaults
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Chart, Expr, Gap, Grid, Series, Stack, Text, phrase, theme
from excel_nn.sheet.charts import round_axis
from excel_nn.sheet.functions import AND, COUNT, IF, MAX, MIN, SUMPRODUCT
from excel_nn.sheet.layout import Column, headers
from excel_nn.teaching.page import counting, legend, note, section
from excel_nn.teaching.sigmoids.data import ANY_NUMBER, CurveData
from excel_nn.teaching.sigmoids.formula import curve_at, equation, one_sigmoid, position_of, root_mean_square

COEFFICIENT_WIDTH = 88
_CURVE_POINTS = 121


class Front:
    def __init__(self, data: CurveData, coefficients: Cells, baseline: Cell) -> None:
        self.data, self.coefficients, self.baseline = data, coefficients, baseline
        book, self.log_x = data.book, data.spec.log_x
        self.fitted = book.name("fitted", data.where_used(list(map(self.at, data.x)), theme.RESULT.any_size(76)))
        misses = [y - fitted for y, fitted in zip(data.y, self.fitted, strict=True)]
        self.residuals = book.name("residuals", data.where_used(misses, theme.NUMBER.any_size(76)))
        answer, result = theme.ANSWER.any_size(COEFFICIENT_WIDTH), theme.RESULT.any_size(COEFFICIENT_WIDTH)
        self.rmse = book.name("rmse", Cell(root_mean_square(self.residuals, data.count), answer))
        variance = SUMPRODUCT(data.used * (data.ys - data.least_y - data.mean_rise) ** 2) / data.count
        self.r_squared = book.name("r_squared", Cell(1 - self.rmse**2 / variance, theme.RESULT.digits(4)))
        self.rows_used = book.name("rows_used", Cell(data.count, result))
        look = data.x_look(theme.INPUT)
        self.new_x = data.input("new_x", [self._round_x(), None, None], data.x_rule, _("New x"), look)
        self.new_y = book.name("new_y", Cells.column((IF(x.equals(""), "", self.at(x)) for x in self.new_x), result))

        span = data.most_x / data.left_edge if self.log_x else data.most_x - data.left_edge
        self.shares = Cells.column(np.linspace(0, 1, _CURVE_POINTS).tolist(), theme.INDEX.digits(3))
        places = (
            data.left_edge * span**share if self.log_x else data.left_edge + span * share for share in self.shares
        )
        self.curve_x = Cells.column(places, ANY_NUMBER)
        self.curve_y = Cells.column(map(self.at, self.curve_x), ANY_NUMBER)
        rows = coefficients.rows
        self.parts = (
            [Cells.column((self._part(row, x) for x in self.curve_x), ANY_NUMBER) for row in rows]
            if len(rows) > 1
            else []
        )
        for cells in (self.fitted, self.residuals, self.new_y, self.curve_y, *self.parts):
            data.rounded_like_y(cells)
        for figures, digits in ((coefficients, 6), (baseline, 6), (self.rmse, 4), (self.curve_x, 6)):
            book.round_display(figures, digits)

    def at(self, x: Expr) -> Expr:
        return curve_at(position_of(x, self.log_x), self.coefficients.rows, self.baseline)

    def _round_x(self) -> float:
        """A tidy number to predict at, in the midst of the data."""
        x = self.data.spec.data_x
        middle = float(np.median(x))
        step = (round_axis("", min(x), middle).step or 1) / 10
        return round(middle / step) * step

    def _part(self, row: Cells, x: Cell) -> Expr:
        """One sigmoid on the baseline, kept near the data so that a huge one cannot flatten the chart."""
        data = self.data
        value = one_sigmoid(position_of(x, self.log_x), *row) + self.baseline
        return MAX(data.least_y - data.y_range, MIN(value, data.least_y + 2 * data.y_range))

    def draw(
        self, name: str, title: str, summary: str, prompts: Block, remarks: Sequence[Block], *figures: tuple[str, Cell]
    ) -> None:
        data, spec, rows = self.data, self.data.spec, self.coefficients.rows
        table = Grid(
            [
                headers([spec.x_name, spec.y_name, _("Fitted"), _("Residual")]),
                *zip(data.x, data.y, self.fitted, self.residuals, strict=True),
                *data.below.rows,
            ]
        )
        coefficients = Grid.table((_("Sigmoid"), counting(len(rows))), (["c1", "c2", "c3"], self.coefficients))
        quality = Grid.fields(
            (_("RMSE"), self.rmse), ("R²", self.r_squared), (_("Rows used"), self.rows_used), *figures
        )
        halves = COUNT(data.x, data.y) - 2 * data.count
        left_out = phrase(_("Rows left out for lack of an x or a y: {count}."), count=halves)
        series = [data.series(), Series(_("Curve"), self.curve_x, self.curve_y, theme.BLUE, line=3)]
        colours = theme.CLASS_COLOURS[1:]
        for index, part in enumerate(self.parts):
            series.append(Series(self._part_name(index), self.curve_x, part, colours[index % len(colours)], line=1.25))
        captions: list[Block] = []
        if self.log_x:
            controls = _("Rows with x = 0 are drawn at a tenth of the next x.")
            captions.append(Text(IF(data.least_x.equals(0), controls, ""), theme.NOTE))
        if self.parts:
            captions.append(
                note(_("Thin lines: each sigmoid plus c4. One that strays far from the data is cut off flat."))
            )
        if spec.data_y in (template_defaults(each)["data_y"] for each in ("sigmoid-fit", "sigmoid-autofit")):
            captions.append(note(_("The example that comes with this workbook was made up.")))
        chart = Chart(_("The data and the curve"), series, *data.axes(), rows=17, width=540, legend=True)
        data.book.page(
            name,
            title,
            summary,
            Beside(
                section(_("Data"), table),
                Stack(
                    section(
                        _("The curve"),
                        note(equation(len(rows), self.log_x)),
                        coefficients,
                        Grid.fields((_("Baseline c4"), self.baseline)),
                    ),
                    section(_("How well it fits"), quality, Text(IF(halves > 0, left_out, ""), theme.NOTE), *remarks),
                    section(_("Predict"), self._predictions()),
                    legend(),
                ),
                Stack(chart, *captions, Gap(), prompts),
            ),
        )

    def _predictions(self) -> Block:
        data = self.data
        is_inside = (AND(x >= data.least_x, x <= data.most_x) for x in self.new_x)
        warnings = (
            IF(x.equals(""), "", IF(inside, "", _("outside the data")))
            for x, inside in zip(self.new_x, is_inside, strict=True)
        )
        rows = zip(self.new_x, self.new_y, Cells.column(warnings, theme.OVERFLOW), strict=True)
        return Grid([headers([_("New x"), "y"]), *rows])

    def _part_name(self, index: int) -> str:
        return f"{_('Sigmoid')} {index + 1}"

    def draw_chart_data(self, *more: Column) -> None:
        parts = [(self._part_name(index), part) for index, part in enumerate(self.parts)]
        table = Grid.table((_("Share"), self.shares), ("x", self.curve_x), (_("Curve"), self.curve_y), *parts, *more)
        self.data.book.tuck_away(table)
