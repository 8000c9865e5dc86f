"""The trial method in formulas, a step a row, and NumPy's account of the same steps."""

from dataclasses import replace

from excel_nn.curves import trial
from excel_nn.lessons.sigmoid_fit.front import Front
from excel_nn.lessons.sigmoid_fit.spec import STEPS, random_numbers
from excel_nn.locales import _
from excel_nn.sheet import Beside, Cell, Cells, Chart, Expr, Gap, Grid, Rule, Series, Stack, Text, theme
from excel_nn.sheet.functions import ABS, IF, INDEX, INT, MATCH, MAX, SQRT, SUMPRODUCT
from excel_nn.sheet.layout import Column
from excel_nn.teaching.page import legend, prompts, running_total, section
from excel_nn.teaching.sigmoids.data import ANY_NUMBER
from excel_nn.teaching.sigmoids.formula import curve_at, position_of

_NAMES = ["c1", "c2", "c3", "c4"]
_FIGURE = theme.NUMBER.digits(3)
_ANY_SIGNAL = replace(_FIGURE, format='[<-1E+50]"−∞";0.000')  # ln 0


def _neuron(x: Expr, c: list[Expr]) -> Expr:
    return curve_at(x, [c[:3]], c[3])


class TrialSteps:
    def __init__(self, front: Front, seed: int) -> None:
        self.front, self.data, self.book = front, front.data, front.data.book
        data, book = self.data, self.book
        start, draws = random_numbers(seed)
        self.start = book.input("trial_start", [start], Rule(-2, 2), _("Start"))
        self.rate = book.input("trial_rate", trial.RATE, Rule(0.01, 0.5), _("Rate"))
        self.shown_step = book.input("shown_step", STEPS, Rule(0, STEPS, whole=True), _("Step shown"))
        self._standardise()
        self.draws = Cells.column(draws.tolist(), theme.INDEX.digits(3))
        self.rows: list[list[Cell]] = []
        history = []
        c = Cells.row(Cell(each, theme.RESULT.digits(3)) for each in self.start)
        for draw in self.draws:
            history.append(c)
            c = self._step(c, draw)
        self.history = book.name("trial_coefficients", Cells.grid([*history, c]))
        self.shown = Cells.row(
            (INDEX(each, self.shown_step + 1) for each in self.history.columns), theme.RESULT.digits(3)
        )
        misses = [self._in_own_units(x, self.shown) - y for x, y in zip(data.positions, data.ys, strict=True)]
        self.misses = data.rounded_like_y(Cells.column(misses, ANY_NUMBER))
        rmse = SQRT(SUMPRODUCT(data.used * self.misses**2) / data.count)
        self.rmse = book.name("trial_rmse", book.round_display(Cell(rmse, theme.ANSWER.any_size(76)), 4))
        self.curves = [
            Cells.column((self._in_own_units(position_of(x, front.log_x), c) for x in front.curve_x), ANY_NUMBER)
            for c in (self.start, self.shown)
        ]
        for curve in self.curves:
            data.rounded_like_y(curve)

    def _standardise(self) -> None:
        data = self.data
        counted = data.used * (data.xs > 0) if self.front.log_x else data.used
        offsets, count = data.positions - data.first, SUMPRODUCT(counted) if self.front.log_x else data.count
        self.mean_x = Cell(SUMPRODUCT(counted * offsets) / count, ANY_NUMBER)
        self.spread_x = Cell(SQRT(SUMPRODUCT((counted * (offsets - self.mean_x)) ** 2) / count), ANY_NUMBER)
        gaps = data.ys - data.least_y - data.mean_rise
        self.spread_y = Cell(SQRT(SUMPRODUCT(data.used * gaps**2) / data.count), ANY_NUMBER)
        self.numbers = running_total(data.used)

    def _standard_x(self, position: Expr) -> Expr:
        return (position - self.data.first - self.mean_x) / self.spread_x

    def _in_own_units(self, position: Expr, c: Cells) -> Expr:
        return _neuron(self._standard_x(position), list(c)) * self.spread_y + self.data.mean_rise + self.data.least_y

    def _step(self, c: Cells, draw: Cell) -> Cells:
        data = self.data
        row = Cell(MATCH(INT(draw * data.count) + 1, self.numbers, 0), theme.INDEX)
        x = Cell(self._standard_x(INDEX(data.positions, row)), _ANY_SIGNAL if self.front.log_x else _FIGURE)
        y = Cell((INDEX(data.ys, row) - data.least_y - data.mean_rise) / self.spread_y, _FIGURE)
        error = Cell(ABS(y - _neuron(x, list(c))), theme.CORRECTION.digits(3))
        nudge = Cell(self.rate * error, theme.CORRECTION.digits(3))

        def gain(index: int, tried: Expr) -> Expr:
            return error - ABS(y - _neuron(x, [tried if place == index else each for place, each in enumerate(c)]))

        upwards = Cells.row((gain(index, each + nudge) for index, each in enumerate(c)), _FIGURE)
        useful = Cells.row(
            (IF(up > 0, up, -MAX(gain(index, c[index] - nudge), 0)) for index, up in enumerate(upwards)), _FIGURE
        )
        largest = Cell(MAX(*map(ABS, useful)), _FIGURE)
        self.rows.append([row, x, y, error, nudge, *upwards, *useful, largest])
        moved = (IF(largest > 0, each + nudge * gain / largest, each) for each, gain in zip(c, useful, strict=True))
        return Cells.row(moved, theme.RESULT.digits(3))

    def row_columns(self) -> list[Column]:
        return [(_("Count"), self.numbers), (_("Trial's miss"), self.misses)]

    def statistics(self) -> list[tuple[str, Cell]]:
        return [
            (_("Mean x − start of the axis"), self.mean_x),
            (_("Deviation of x"), self.spread_x),
            (_("Deviation of y"), self.spread_y),
        ]

    def chart_columns(self) -> list[Column]:
        return [(_("Start"), self.curves[0]), (_("Step shown"), self.curves[1])]

    def draw(self) -> None:
        book, front = self.book, self.front
        series = [
            self.data.series(),
            Series(_("Start"), front.curve_x, self.curves[0], theme.MUTED, line=1.25),
            Series(_("Step shown"), front.curve_x, self.curves[1], theme.ORANGE, line=3),
        ]
        coefficients = Grid(
            [[None, *Cells.row(_NAMES, theme.HEADER)], [_("Start"), *self.start], [_("Step shown"), *self.shown]]
        )
        method = (
            _("1. Standardise x and y, so that steps of one size suit every coefficient."),
            _("2. Pick a row at random. E is how far the curve misses it."),
            _(
                "3. Try each coefficient larger by rate·E and, if that does not help, smaller. "
                "Its gain is how much E fell."
            ),
            _("4. Move each coefficient by its trial step, times its gain, divided by the largest gain. Go back to 2."),
        )
        book.page(
            _("Trial method"),
            _("Learning by trial, one row at a time"),
            _("One sigmoid finds the data without any calculus. The next sheet works every step."),
            Beside(
                Stack(
                    section(_("The method"), *(Text(line, theme.NOTE) for line in method)),
                    section(_("Inputs"), Grid.fields(book.field("shown_step"), book.field("trial_rate"))),
                    section(_("Coefficients, for the standardised data"), coefficients),
                    section(
                        _("RMSE"),
                        Grid.fields(
                            (_("Step shown"), self.rmse),
                            (
                                _("First sheet"),
                                book.round_display(Cell(front.quality.rmse, theme.RESULT.any_size(76)), 4),
                            ),
                        ),
                    ),
                    legend(),
                    width=520,
                ),
                Stack(
                    Chart(
                        _("The curve after so many steps"), series, *self.data.axes(), rows=17, width=700, legend=True
                    ),
                    Gap(),
                    prompts(
                        _("Show steps 0, 20, 50 and 200. When does the curve find the data?"),
                        _("Set the rate to 0.02, then to 0.5. Which is slow, and which never settles?"),
                    ),
                ),
            ),
        )
        columns = list(zip(*self.rows, strict=True))

        def padded(cells: tuple[Cell, ...] | Cells) -> list[Cell | None]:
            return [*cells, None]

        titles = [_("Row"), "x", "y", "E", _("Trial\nstep"), *(_("Gain if\n{c} up").format(c=c) for c in _NAMES)]
        titles += [*(_("Useful\ngain, {c}").format(c=c) for c in _NAMES), _("Largest\ngain")]
        steps = Cells.column(range(STEPS + 1), theme.INDEX)
        book.highlight(steps, lambda index: steps[index].equals(self.shown_step), theme.STANDOUT)
        book.page(
            _("Trial steps"),
            _("The trial method, a step a row"),
            _(
                "Each row tries its coefficients on one row of data and hands new ones down. "
                "A negative useful gain means that smaller helped."
            ),
            Grid.table(
                (_("Steps\ndone"), steps),
                (_NAMES, self.history),
                (_("Random\ndraw"), padded(self.draws)),
                *zip(titles, map(padded, columns), strict=True),
            ),
            freeze_above=steps[0],
            is_long=True,
        )
