"""The sheets of `sigmoid-autofit`."""

from dataclasses import replace

from excel_nn.lessons.sigmoid_autofit.axis import DrawnAxis
from excel_nn.lessons.sigmoid_autofit.rows import Rows
from excel_nn.lessons.sigmoid_autofit.search_steps import SearchSteps
from excel_nn.lessons.sigmoid_autofit.spec import AUTOMATIC, SigmoidAutofit
from excel_nn.lessons.sigmoid_autofit.verdicts import Verdicts
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Chart, Grid, Stack, Text, theme
from excel_nn.sheet.functions import IF, MAX, MIN
from excel_nn.sheet.layout import headers
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.sigmoids import estimates
from excel_nn.teaching.sigmoids.charts import Trace, curve_series, drawn_residuals, residual_chart
from excel_nn.teaching.sigmoids.estimates import Estimates
from excel_nn.teaching.sigmoids.formula import curve_at, equation, position_of
from excel_nn.teaching.sigmoids.known import Known
from excel_nn.teaching.sigmoids.quality import FIGURE_WIDTH, Quality
from excel_nn.teaching.sigmoids.readings import Curves, draw_predictions, draw_unknowns

_CHART_WIDTH = 560


def draw(spec: SigmoidAutofit, book: LessonBook) -> None:
    rows = Rows(spec, book)
    data, search = rows.data, SearchSteps(rows)
    row, level = search.coefficients()
    look = theme.NUMBER.any_size(FIGURE_WIDTH)
    coefficients = book.round_display(book.name("coefficients", Cells.row(row, look)), 6)
    baseline = book.round_display(book.name("baseline", Cell(level, look)), 6)
    quality = Quality(data, (curve_at(position_of(x, data.log), [coefficients], baseline) for x in data.x))
    verdicts = Verdicts(rows, coefficients, baseline, quality.r_squared)
    found, residuals = Estimates(data, verdicts.known, [rows.share]), drawn_residuals(quality)
    warning = book.name("fit_warning", Cell(found.warning(), theme.NOTE))
    book.highlight(warning, lambda _index: warning.differs(""), theme.BAD)
    labels, figures = zip(*quality.figures(), strict=True)
    book.page(
        _("Fit"),
        _("Paste your data, and the curve fits itself"),
        _(
            "Clear the two yellow columns, then paste up to {rows} rows of x and y as values. "
            "Any units will do; empty rows are skipped."
        ).format(rows=spec.rows),
        Beside(
            Stack(Text(_("Data"), theme.HEADING), quality.table()),
            Stack(
                Text(_("Results"), theme.HEADING),
                found.table(),
                Text(warning),
                Text(found.remark(), theme.NOTE),
                _settings(rows),
                Text(data.by_scale(equation(1, log_x=False), equation(1, log_x=True)), theme.NOTE),
                Grid([headers(["c1", "c2", "c3", "c4"]), [*coefficients, baseline]]),
                Grid([headers(reversed(labels)), reversed(figures)]),
                quality.half_filled_rows(),
                width=500,
            ),
            Stack(*_charts(rows, verdicts.known, residuals), *data.chart_captions(), *data.example_caption()),
        ),
        is_long=True,
    )
    draw_unknowns(data, Curves(verdicts.known), [])
    draw_predictions(data, Curves(verdicts.known), [data.round_x()])
    search.draw()
    verdicts.draw()
    data.draw_workings([*rows.columns(), *search.row_columns(), (_("Residual"), residuals)], *rows.statistics())
    estimates.tuck_away([found])


def _settings(rows: Rows) -> Block:
    book, as_it_is = rows.data.book, IF(rows.is_dates.equals(1), _("x is shown as dates."), _("x is used as it is."))
    chosen = rows.data.by_scale(as_it_is, _("x goes up by ratios, so ln x is used."))
    hints = {
        "scale": book.name("scale_note", Cell(IF(rows.scale.equals(AUTOMATIC), chosen, ""), theme.OVERFLOW)),
        "weights": Cell(_("Relative, if scatter grows with y."), theme.OVERFLOW),
        "fixed_top": Cell(_("If empty, it is fitted."), theme.OVERFLOW),
        "fixed_bottom": None,
        "share": Cell(_("90 gives IC90 or EC90."), theme.OVERFLOW),
    }
    return Grid([book.inputs[name].label, *book.inputs[name].cells, hint] for name, hint in hints.items())


def _charts(rows: Rows, known: Known, residuals: Cells) -> list[Block]:
    data, trace = rows.data, Trace(rows.data)
    curve = trace.curve(_("Curve"), known)
    edges, (x_axis, y_axis), points, along = trace.band(known, curve), data.axes(), data.series(), trace.x
    labels = []
    if data.spec.x_kind == "number":
        axis = DrawnAxis(rows)
        x_axis, points, along = axis.axis, replace(points, x=axis.drawn(data.drawn_x)), axis.drawn(trace.x)
        labels = axis.labels(MIN(edges[0], data.ys), MAX(edges[1], data.ys))
    series = [points, *curve_series(along, curve, edges), *labels]
    chart = Chart(_("The data, the curve, and 95% of new rows"), series, x_axis, y_axis, rows=12, width=_CHART_WIDTH)
    ends = Cells.column([along[0].echo(), along[-1].echo()])
    misses, zero_line = residual_chart([replace(points, y=residuals)], ends, x_axis, _CHART_WIDTH, rows=7)
    trace.tuck_away()
    data.book.tuck_away(zero_line)
    return [chart, misses]
