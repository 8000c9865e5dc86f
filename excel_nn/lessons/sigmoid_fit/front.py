"""The first screen of the lesson: the data, the coefficients, the quality of the fit, predictions and the chart."""

from collections.abc import Sequence

from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Chart, Expr, Gap, Grid, Series, Stack, theme
from excel_nn.sheet.functions import AND, IF, MAX, MIN
from excel_nn.sheet.layout import Column, headers
from excel_nn.teaching.page import counting, legend, note, section
from excel_nn.teaching.sigmoids.charts import Trace
from excel_nn.teaching.sigmoids.data import ANY_NUMBER, CurveData
from excel_nn.teaching.sigmoids.formula import curve_at, equation, one_sigmoid, position_of
from excel_nn.teaching.sigmoids.quality import FIGURE_WIDTH, Quality


def partly_shown(total: int, shown: int) -> str:
    text = _(
        "The curve was fitted to all {total} rows. This sheet shows and scores {shown} of them, spread evenly along x."
    )
    return text.format(total=total, shown=shown)


class Front:
    def __init__(self, data: CurveData, coefficients: Cells, baseline: Cell) -> None:
        self.data, self.coefficients, self.baseline = data, coefficients, baseline
        book, self.log_x = data.book, data.log is True
        self.quality = Quality(data, map(self.at, data.x), theme.ANSWER)
        self.new_x = data.x_input("new_x", [data.round_x(), None, None], _("New x"))
        predictions = (IF(x.equals(""), "", self.at(x)) for x in self.new_x)
        self.new_y = book.name("new_y", Cells.column(predictions, theme.RESULT.any_size(FIGURE_WIDTH)))
        self.trace = Trace(data)
        self.curve_x = self.trace.x
        self.curve_y = Cells.column(map(self.at, self.curve_x), ANY_NUMBER)
        rows = coefficients.rows
        self.parts = (
            [Cells.column((self._part(row, x) for x in self.curve_x), ANY_NUMBER) for row in rows]
            if len(rows) > 1
            else []
        )
        for cells in (self.new_y, self.curve_y, *self.parts):
            data.rounded_like_y(cells)
        book.round_display(coefficients, 6)
        book.round_display(baseline, 6)

    def at(self, x: Expr) -> Expr:
        return curve_at(position_of(x, self.log_x), self.coefficients.rows, self.baseline)

    def _part(self, row: Cells, x: Cell) -> Expr:
        """One sigmoid on the baseline, kept near the data so that a huge one cannot flatten the chart."""
        data = self.data
        value = one_sigmoid(position_of(x, self.log_x), *row) + self.baseline
        return MAX(data.least_y - data.y_range, MIN(value, data.least_y + 2 * data.y_range))

    def draw(self, name: str, title: str, summary: str, prompts: Block, remarks: Sequence[Block]) -> None:
        data, quality, rows = self.data, self.quality, self.coefficients.rows
        coefficients = Grid.table((_("Sigmoid"), counting(len(rows))), (["c1", "c2", "c3"], self.coefficients))
        series = [data.series(), Series(_("Curve"), self.curve_x, self.curve_y, theme.BLUE, line=3)]
        colours = theme.CLASS_COLOURS[1:]
        for index, part in enumerate(self.parts):
            series.append(Series(self._part_name(index), self.curve_x, part, colours[index % len(colours)], line=1.25))
        captions = data.chart_captions()
        if self.parts:
            captions.append(
                note(_("Thin lines: each sigmoid plus c4. One that strays far from the data is cut off flat."))
            )
        captions += data.example_caption()
        chart = Chart(_("The data and the curve"), series, *data.axes(), rows=17, width=540, legend=True)
        data.book.page(
            name,
            title,
            summary,
            Beside(
                section(_("Data"), quality.table()),
                Stack(
                    section(
                        _("The curve"),
                        note(equation(len(rows), self.log_x)),
                        coefficients,
                        Grid.fields((_("Baseline c4"), self.baseline)),
                    ),
                    section(
                        _("How well it fits"), Grid.fields(*quality.figures()), quality.half_filled_rows(), *remarks
                    ),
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
        self.trace.columns += [(_("Curve"), self.curve_y), *parts, *more]
        self.trace.tuck_away()
