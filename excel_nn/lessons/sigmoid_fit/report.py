"""The report that `fit -o` writes: results first, for one curve or for a curve of each group."""

from collections.abc import Iterator
from dataclasses import replace

from excel_nn.lessons.sigmoid_fit.front import partly_shown
from excel_nn.lessons.sigmoid_fit.report_spec import STORED, Report
from excel_nn.lessons.sigmoid_fit.spec import SigmoidFit
from excel_nn.locales import _, number
from excel_nn.sheet import Beside, Block, Cell, Cells, Chart, Expr, Gap, Grid, Series, Stack, Text, theme
from excel_nn.sheet.formula import Operation
from excel_nn.sheet.functions import ABS, IF, IFERROR, INDEX, MAX, MIN, SUM, SUMPRODUCT, SUMSQ
from excel_nn.sheet.layout import Column, headers
from excel_nn.teaching.lesson import TOLERANCE
from excel_nn.teaching.page import LessonBook, counting, note, section
from excel_nn.teaching.sigmoids import estimates
from excel_nn.teaching.sigmoids.charts import Trace, curve_series, drawn_residuals, residual_chart
from excel_nn.teaching.sigmoids.data import ANY_NUMBER, CurveData
from excel_nn.teaching.sigmoids.estimates import Estimates, format_as
from excel_nn.teaching.sigmoids.formula import curve_at, equation, position_of
from excel_nn.teaching.sigmoids.known import SAME_FIT, Known, titles
from excel_nn.teaching.sigmoids.quality import FIGURE_WIDTH, Quality
from excel_nn.teaching.sigmoids.readings import Curves, draw_predictions, draw_unknowns
from excel_nn.teaching.sigmoids.spec import COEFFICIENT, SHARE

_MOST_DRAWN = 8
_MOST_NAMED = 10


class ReportSheets:
    def __init__(self, spec: SigmoidFit, report: Report, book: LessonBook) -> None:
        self.spec, self.report, self.book, curves = spec, report, book, report.curves
        self.data = data = CurveData(spec, book, spec.data_x, spec.data_y, len(spec.data_x), spec.log_x)
        self.count, look = len(curves[0].coefficients), theme.INPUT.any_size(FIGURE_WIDTH)
        rows = [row for curve in curves for row in curve.coefficients]
        self.coefficients = book.input("coefficients", rows, COEFFICIENT, _("Coefficients"), look)
        self.baselines = book.input("baseline", [it.baseline for it in curves], COEFFICIENT, _("Baseline c4"), look)
        self.stored = book.input("uncertainty", [it.known for it in curves], STORED, _("Uncertainty"), ANY_NUMBER)
        shares = list(book.input("share", [report.shares], SHARE, _("Share of the way, %"))) if self.count == 1 else []
        self.names = Cells.column((curve.name for curve in curves), theme.LABEL)

        rows_of_all = [list(row) for row in self.coefficients.rows]
        own = [rows_of_all[start : start + self.count] for start in range(0, len(rows_of_all), self.count)]
        each = zip(own, self.baselines, report.spans, strict=True)
        values = (curve_at(position_of(x, spec.log_x), c, c4) for c, c4, span in each for x in list(data.x)[span])
        self.quality = Quality(data, values)
        self.currency = Cells.column(map(self._is_current, report.spans, self.stored.columns[0]), theme.INDEX)
        self.knowns = list(map(Known.of_row, own, self.baselines, self.currency, self.stored.rows))
        self.estimates = [Estimates(data, known, shares) for known in self.knowns]

    def _is_current(self, span: slice, stamp: Cell) -> Expr:
        rss, data = SUMSQ(Cells.column(list(self.quality.residuals)[span])), self.data
        return IF(ABS(rss - stamp) <= SAME_FIT * stamp + len(data.x) * (TOLERANCE * data.y_range) ** 2, 1, 0)

    def _picked(self, number: Expr) -> tuple[Known, list[Cell]]:
        index = Cell(number, theme.INDEX)

        def copy(column: Cells, row: Expr = index) -> Cell:
            return Cell(INDEX(column, row), ANY_NUMBER)

        starts = [(index - 1) * self.count + n + 1 for n in range(self.count)]
        rows = [[copy(column, start) for column in self.coefficients.columns] for start in starts]
        baseline, is_current, stored = copy(self.baselines), copy(self.currency), list(map(copy, self.stored.columns))
        cells = [index, *(cell for row in rows for cell in row), baseline, is_current, *stored]
        return Known.of_row(rows, baseline, is_current, Cells.row(stored)), cells

    def draw(self) -> None:
        spec, report, book, data = self.spec, self.report, self.book, self.data
        is_single, residuals = len(report.curves) == 1, drawn_residuals(self.quality)
        charts = self._charts(residuals)
        book.page(
            _("Results"),
            _("{y} against {x}").format(y=spec.y_name, x=spec.x_name),
            " ".join(self._method()),
            Beside(self._one_curve(), charts) if is_single else Beside(charts, self._every_curve()),
            is_long=not is_single,
        )
        curves = Curves(self.knowns[0]) if is_single else Curves(None, self.names, self._picked)
        numbers = {curve.name: index for index, curve in enumerate(report.curves, 1)}
        if self.count == 1:
            draw_unknowns(data, curves, report.unknowns, [numbers[it.group] for it in report.unknowns])
        new = [(x, index) for index in numbers.values() for x in report.new_x]
        draw_predictions(data, curves, [x for x, _index in new], [index for _x, index in new])
        self._draw_data()
        book.workings(
            _("Uncertainty"),
            _("What the fit found about its own errors"),
            _(
                "A row for each curve, written by excel-nn. "
                "It holds while the sum of squares is still the first number."
            ),
            Grid.table((_("Still holds?"), self.currency), (titles(self.count), self.stored)),
        )
        data.draw_workings([(_("Residual"), residuals)])
        estimates.tuck_away(self.estimates)

    def _method(self) -> Iterator[str]:
        report = self.report
        yield _("One sigmoid.") if self.count == 1 else _("A sum of {count} sigmoids.").format(count=self.count)
        if report.chose_log_x:
            yield _("x goes up by ratios, as doses do, so its logarithm is used.")
        elif self.spec.log_x:
            yield _("The logarithm of x is used.")
        if report.weights == "relative":
            yield _("Weights are relative.")
        if report.top is not None:
            yield _("The top is fixed at {y}.").format(y=number(report.top))
        if report.bottom is not None:
            yield _("The bottom is fixed at {y}.").format(y=number(report.bottom))
        yield _("? marks what the data do not determine.")

    def _left_out(self) -> Iterator[Block]:
        report, shown = self.report, len(self.spec.data_x)

        def listed(items: list[str], count: int) -> str:
            return ", ".join(items[:_MOST_NAMED]) + ", …" * (count > _MOST_NAMED)

        texts = []
        if count := report.rows_left_out:
            lines = listed(list(map(str, report.lines_left_out)), count)
            texts.append(
                _("Rows with a missing value: {count} (in the file: {lines}).").format(count=count, lines=lines)
            )
        for names, text in (
            (report.columns_left_out, _("Columns: {names}.")),
            (report.groups_left_out, _("Groups that cannot be fitted: {names}.")),
        ):
            texts += [text.format(names=listed(names, len(names)))] * bool(names)
        if self.spec.rows_fitted > shown:
            texts.append(partly_shown(self.spec.rows_fitted, shown))
        yield Text(_("Left out"), theme.HEADING)
        yield note(" ".join(texts) or _("Nothing: every row and column was used."))
        yield self.quality.half_filled_rows()

    def _warning(self, otherwise: Expr | str) -> Block:
        stale = _("The data or the coefficients have changed since the fit. Undo that, or fit again.")
        warning = Cell(IF(MIN(self.currency).equals(1), otherwise, stale), theme.NOTE)
        self.book.highlight(warning, lambda _index: warning.differs(""), theme.BAD)
        return Text(self.book.name("fit_warning", warning))

    def _one_curve(self) -> Block:
        (found,) = self.estimates
        remark = Text(IF(self.currency[0].equals(1), found.remark(), ""), theme.NOTE)
        shares = [self.book.field("share")] if self.count == 1 else []
        figures = Grid.fields(*self.quality.figures(), *shares)
        results = section(_("Results"), found.table(), self._warning(found.warning()), remark, figures)
        return Stack(results, *self._left_out(), width=540)

    def _every_curve(self) -> Block:
        data, first = self.data, self.estimates[0].features
        above: list[Cell | None] = [None, None]
        columns: list[Column] = [("№", counting(len(self.names))), (self.report.by, self.names)]
        shown = []
        for index, feature in enumerate(first):
            width = (
                56 if feature.kind != "x" or self.spec.log_x else 68 if self.spec.x_kind == "number" else data.x_width
            )
            shown.append(Cells.grid(each.features[index].shown(width) for each in self.estimates))
            format_as(feature.kind, shown[-1], data)
            above += [Cell(feature.label, replace(theme.OVERFLOW, colour=theme.NAVY, size=11, bold=True)), None, None]
            columns.append(([_("Value"), _("95%\nfrom"), _("to")], shown[-1]))
        every = (cell for rows in zip(*(each.rows for each in shown), strict=True) for row in rows for cell in row)
        self.book.name("results", Cells(every, 3 * len(first)))
        notes = (
            Operation("&", it.verdict(_("poor fit"), _("a jump"), ""), it.if_extrapolated(_("outside the data")))
            for it in self.estimates
        )
        columns.append(("R²", Cells.column(map(self._r_squared, self.report.spans), theme.NUMBER.digits(3))))
        columns.append((_("Note"), Cells.column(notes, replace(theme.ASIDE, words=False, width=116))))
        return Stack(*self._left_out(), self._warning(""), Grid([above, *Grid.table(*columns).rows]))

    def _r_squared(self, span: slice) -> Expr:
        data = self.data
        used, ys, residuals = (Cells.column(list(each)[span]) for each in (data.used, data.ys, self.quality.residuals))
        mean = SUMPRODUCT(used * ys) / SUM(used)
        return IFERROR(1 - SUMSQ(residuals) / SUMPRODUCT(used * (ys - mean) ** 2), "")

    def _charts(self, residuals: Cells) -> Block:
        data, is_single = self.data, len(self.knowns) == 1
        traces = [Trace(data)] if is_single else [Trace(data, known) for known in self.knowns[:_MOST_DRAWN]]
        width, captions = (620 if is_single else 460), data.chart_captions()
        if is_single:
            (trace,) = traces
            curve = trace.curve(_("Curve"), self.knowns[0])
            series = [data.series(), *curve_series(trace.x, curve, trace.band(self.knowns[0], curve))]
            misses = [replace(data.series(), y=residuals)]
        else:
            series, misses = [], []
            for index, (trace, known, span) in enumerate(zip(traces, self.knowns, self.report.spans, strict=False)):
                colour = theme.CLASS_COLOURS[index % len(theme.CLASS_COLOURS)]
                marker = theme.CLASS_MARKERS[(index + index // len(theme.CLASS_COLOURS)) % 4]
                x, y, miss = (Cells.column(list(each)[span]) for each in (data.drawn_x, data.ys, residuals))
                series.append(Series(self.report.curves[index].name, x, y, colour, marker=marker, size=7))
                misses.append(replace(series[-1], y=miss))
                series.append(Series("", trace.x, trace.curve(str(index + 1), known), colour, line=2))
            if len(self.knowns) > _MOST_DRAWN:
                captions.append(note(_("The charts show the first {count} curves.").format(count=_MOST_DRAWN)))
        x_axis, y_axis = data.axes()
        chart = Chart(
            _("The data and the curve"), series, x_axis, y_axis, rows=14 if is_single else 16, width=width, legend=True
        )
        ends = Cells.column([MIN(*(it.x[0] for it in traces)), MAX(*(it.x[-1] for it in traces))], ANY_NUMBER)
        below, zero_line = residual_chart(misses, ends, x_axis, width, rows=8 if is_single else 7)
        for trace in traces:
            trace.tuck_away()
        self.book.tuck_away(zero_line)
        return Stack(chart, below, *captions)

    def _draw_data(self) -> None:
        report, book = self.report, self.book
        groups: list[Column] = []
        if len(report.curves) > 1:
            groups = [
                (report.by, Cells.column((it.name for it in report.curves for _row in range(it.rows)), theme.LABEL))
            ]
        book.round_display(self.coefficients, 6)
        book.round_display(self.baselines, 6)
        labels = Cells.column((it.name or str(n + 1) for it in report.curves for n in range(self.count)), theme.LABEL)
        curves = Grid.table((report.by or _("Sigmoid"), labels), (["c1", "c2", "c3"], self.coefficients))
        levels = Grid([headers(["c4"]), *self.baselines.rows])
        totals = (
            [] if len(report.curves) == 1 else [*self.quality.figures(), *[book.field("share")] * (self.count == 1)]
        )
        book.page(
            _("Data"),
            _("The data and the curve"),
            equation(self.count, self.spec.log_x),
            Beside(self.quality.table(*groups), curves, levels, *[Stack(Gap(), Grid.fields(*totals))] * bool(totals)),
            freeze_above=self.data.x[0],
            is_long=True,
        )
