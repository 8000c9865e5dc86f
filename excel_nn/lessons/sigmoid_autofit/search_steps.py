"""Least squares in formulas. Each try is a row of the Search sheet, and a column of its sigmoid's values."""

from collections.abc import Iterator
from dataclasses import replace

from excel_nn.curves import in_cells as method
from excel_nn.curves.polish import FARTHEST_SIGNAL
from excel_nn.curves.sample import LEFT_EDGE
from excel_nn.lessons.sigmoid_autofit.rows import FIGURE, Rows
from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Operand, theme
from excel_nn.sheet.functions import EXP, IF, INDEX, MATCH, MAX, MIN, ROUND, SMALL, SUMPRODUCT
from excel_nn.sheet.layout import Column, apart, headers
from excel_nn.teaching.page import counting, note, section
from excel_nn.tensor.activations import clamped_sigmoid_formula

_KEPT = theme.RESULT.digits(4)
_SMALL = replace(FIGURE, format="0.00E+00", width=84)
_ERROR = replace(_KEPT, format="0.0000E+00", width=100)
_VALUE = theme.NUMBER.digits(3)


def _clamped(value: Expr, low: Operand, high: Operand) -> Expr:
    return MAX(low, MIN(value, high))


def _beats(error: Cell, other: Cell) -> Expr:
    return error < other - other * method.RELATIVE_GAIN - method.ABSOLUTE_GAIN


class Try:
    """A sigmoid of the given slope and centre, with the height that suits it best."""

    def __init__(self, scaled: Rows, slope: Operand, centre: Operand) -> None:
        self.slope, self.centre = Cell(slope, FIGURE), Cell(centre, FIGURE)
        self.turned = Cell(IF(-self.slope * self.centre > method.TURNING_SIGNAL, -self.slope, self.slope), FIGURE)
        # Copied above the column, so that one formula fills the whole sheet of values.
        self.heads = [Cell(self.turned, FIGURE), Cell(self.centre, FIGURE)]
        turned, centre = self.heads
        each = zip(scaled.weights, scaled.t, strict=True)
        self.values = Cells.column(
            (IF(w > 0, clamped_sigmoid_formula(turned * (t - centre)), 0) for w, t in each), _VALUE
        )
        self.mean = Cell(scaled.mean(self.values), FIGURE)
        self.centred = self.values - self.mean
        self.variance = Cell(scaled.moment(self.centred**2), FIGURE)
        self.height = Cell(scaled.moment(self.centred * scaled.u) / self.variance, FIGURE)
        self.residuals = scaled.u - self.height * self.centred
        self.error = Cell(scaled.moment(self.residuals**2), _ERROR)

    def cells(self) -> list[Cell]:
        return [self.slope, self.centre, self.turned, self.mean, self.variance, self.height, self.error]

    @staticmethod
    def titles() -> list[str]:
        return [
            _("Slope"),
            _("Centre"),
            _("Slope,\nturned"),
            _("Mean\nof s"),
            _("Variance\nof s"),
            _("Height"),
            _("Mean\nsquare"),
        ]


class Step:
    """A try, whether it is kept, and from the best try so far the damped Gauss-Newton step to the next."""

    error: Cell
    damping: Cell

    def __init__(self, scaled: Rows, tried: Try, before: "Step | None") -> None:
        self.tried, self._before = tried, before
        self._carried: list[Cell] = []
        self.is_better = Cell(IF(_beats(tried.error, before.error), 1, 0) if before else 1, theme.INDEX)
        self.slope, self.centre, self.turned, self.error = (
            self._kept(each, _KEPT.formatted_like(each.look))
            for each in (tried.slope, tried.centre, tried.turned, tried.error)
        )
        bend = tried.values * (1 - tried.values)
        stretching, shifting = (
            self._new_part(scaled, each) for each in (bend * tried.turned * (scaled.t - tried.centre), bend)
        )
        aa, ab, bb = (
            self._kept(tried.height**2 * scaled.moment(product))
            for product in (stretching**2, stretching * shifting, shifting**2)
        )
        ar, br = (self._kept(tried.height * scaled.moment(each * tried.residuals)) for each in (stretching, shifting))
        factor = IF(self.is_better.equals(1), method.EASING, method.BRAKING)
        self.damping = Cell(before.damping * factor if before else method.FIRST_DAMPING, _SMALL)
        self.brake = Cell(self.damping * self.error + method.LEAST_DAMPING, _SMALL)
        determinant = (aa + self.brake) * (bb + self.brake) - ab**2
        self.stretch = Cell((ar * (bb + self.brake) - br * ab) / determinant, theme.CORRECTION.digits(4))
        self.shift = Cell((br * (aa + self.brake) - ar * ab) / determinant, theme.CORRECTION.digits(4))

    def _kept(self, formula: Expr, look: theme.Look = _SMALL) -> Cell:
        """Worked out anew for a better try, and else handed down from the row above."""
        if self._before:
            formula = IF(self.is_better.equals(1), formula, self._before._carried[len(self._carried)])
        self._carried.append(Cell(formula, look))
        return self._carried[-1]

    def _new_part(self, scaled: Rows, derivative: Expr) -> Expr:
        """A derivative less what a change of baseline and height could do."""
        mean = self._kept(scaled.mean(derivative))
        along = self._kept(scaled.moment((derivative - mean) * self.tried.centred) / self.tried.variance)
        return derivative - mean - along * self.tried.centred

    def next_try(self, scaled: Rows) -> Try:
        stretch = _clamped(self.stretch, -method.LONGEST_STRETCH, method.LONGEST_STRETCH)
        tried = Try(scaled, _clamped(self.slope * EXP(stretch), method.LEAST_SLOPE, method.MOST_SLOPE), 0)
        reach = FARTHEST_SIGNAL / tried.slope
        centre = self.centre - self.shift / IF(self.turned > 0, tried.slope, -tried.slope)
        tried.centre.content = _clamped(centre, -reach, 1 + reach)
        return tried

    def cells(self) -> list[Cell]:
        return [*self.tried.cells(), self.is_better, *self._carried, self.damping, self.brake, self.stretch, self.shift]

    @staticmethod
    def titles() -> list[str]:
        best = [_("Best\nslope"), _("Best\ncentre"), _("Best,\nturned"), _("Best mean\nsquare")]
        sums = ["ā", "a∥s", "b̄", "b∥s", "a·a", "a·b", "b·b", "a·r", "b·r"]
        return [*Try.titles(), _("Better?"), *best, *sums, _("Damping"), _("Brake"), _("Stretch"), _("Shift")]


class SearchSteps:
    def __init__(self, scaled: Rows) -> None:
        self.scaled = scaled
        self.grid = [Try(scaled, slope, centre) for slope, centre in method.GRID]
        self.scores = Cells.column((ROUND(each.error, method.DIGITS) for each in self.grid), FIGURE)
        gentlest = MATCH(MIN(self.scores), self.scores, 0)
        slopes, centres = (
            Cells.column(each.slope for each in self.grid),
            Cells.column(each.centre for each in self.grid),
        )
        self.runs = [self._run(INDEX(slopes, gentlest), INDEX(centres, gentlest))]
        self.runs += [self._run(slope, centre) for slope, centre in self._jumps()]

        self.leaders = [
            [Cell(each, each.look) for each in (last.slope, last.centre, last.error)] for *_rest, last in self.runs[:1]
        ]
        for *_rest, last in self.runs[1:]:
            wins = _beats(last.error, self.leaders[-1][2])
            pairs = zip((last.slope, last.centre, last.error), self.leaders[-1], strict=True)
            self.leaders.append([Cell(IF(wins, new, old), new.look) for new, old in pairs])
        self.winner = Try(scaled, *self.leaders[-1][:2])

    def _run(self, slope: Expr, centre: Expr) -> list[Step]:
        steps = [Step(self.scaled, Try(self.scaled, slope, centre), None)]
        for _step in range(method.STEPS):
            steps.append(Step(self.scaled, steps[-1].next_try(self.scaled), steps[-1]))
        return steps

    def _jumps(self) -> Iterator[tuple[Expr, Expr]]:
        """Score a plain step after each point, and start steeply in the two best gaps."""
        scaled, data = self.scaled, self.scaled.data
        is_left = [scaled.own_t <= t + method.SAME_X for t in scaled.own_t]
        self.lefts = data.where_used([SUMPRODUCT(each * 1) for each in is_left], theme.INDEX, data.count)
        gains = (
            IF(
                left < data.count,
                ROUND(SUMPRODUCT(each * scaled.v) ** 2 / (left * (data.count - left)), method.DIGITS),
                -1,
            )
            for each, left in zip(is_left, self.lefts, strict=True)
        )
        self.gains = Cells.column(gains, FIGURE)
        best = Cell(MATCH(MAX(self.gains), self.gains, 0), theme.INDEX)
        others = (
            IF(left.equals(INDEX(self.lefts, best)), -1, gain)
            for left, gain in zip(self.lefts, self.gains, strict=True)
        )
        self.other_gains = Cells.column(others, FIGURE)
        self.gaps = []
        for row in (best, Cell(MATCH(MAX(self.other_gains), self.other_gains, 0), theme.INDEX)):
            low = Cell(MAX(INDEX(scaled.own_t, row), LEFT_EDGE), FIGURE)
            high = Cell(SMALL(scaled.own_t, MIN(INDEX(self.lefts, row) + 1, data.count)), FIGURE)
            self.gaps.append([row, low, high])
            yield method.JUMP_SIGNAL / MAX(high - low, method.JUMP_SIGNAL / method.MOST_SLOPE), (low + high) / 2

    def coefficients(self) -> tuple[list[Expr], Expr]:
        """c1, c2 and c3, and c4, back in the units of the data."""
        scaled, data, winner = self.scaled, self.scaled.data, self.winner
        span, height = data.last - data.first, winner.height * data.y_range
        baseline = data.least_y + (data.mean_rise + (scaled.mean_v - winner.height * winner.mean) * data.y_range)
        # A pin holds its plateau to six digits. Here it is made exact.
        (starts_fixed, start), (ends_fixed, end) = (
            [IF(winner.turned > 0, each[side], each[1 - side]) for each in (scaled.is_fixed, scaled.pins)]
            for side in (0, 1)
        )
        exact = IF(starts_fixed.equals(1), start, baseline)
        rise = IF(ends_fixed.equals(1), end - exact, height + IF(starts_fixed.equals(1), baseline - start, 0))
        return [rise, winner.turned / span, -(data.first + winner.centre * span)], exact

    def row_columns(self) -> list[Column]:
        return [
            (_("Points up\nto here"), self.lefts),
            (_("Gain of a\nstep here"), self.gains),
            (_("Without\nthe best"), self.other_gains),
        ]

    def draw(self) -> None:
        book = self.scaled.data.book
        tries = [*self.grid, *(step.tried for run in self.runs for step in run), self.winner]
        numbers = iter(counting(len(tries)))

        def table(titles: list[str], rows: list[list[Cell]]) -> Block:
            return Grid([headers([_("Try"), *titles]), *([next(numbers), *row] for row in rows)])

        gentle = table(
            [*Try.titles(), _("Rounded")],
            [[*each.cells(), score] for each, score in zip(self.grid, self.scores, strict=True)],
        )
        gaps = Grid([headers([_("Row"), _("From"), _("To")]), *self.gaps])
        runs = [table(Step.titles(), [step.cells() for step in run]) for run in self.runs]
        leaders = Grid(
            [
                headers([_("Run"), _("Slope"), _("Centre"), _("Mean\nsquare")]),
                *([n, *row] for n, row in zip(counting(3), self.leaders, strict=True)),
            ]
        )
        book.workings(
            _("Search"),
            _("How the workbook finds the curve"),
            _(
                "For any slope and centre the best height and baseline follow exactly, so only those two are "
                "searched for. s is the sigmoid, on the next sheet."
            ),
            section(_("1. A few gentle sigmoids"), gentle),
            section(_("2. The two gaps where a plain step fits best"), gaps),
            section(
                _("3. Damped steps from the best gentle sigmoid, and from each gap"),
                note(
                    _(
                        "a and b tell how the curve moves when its signal is stretched or shifted; "
                        "r is the residual. A failed step raises the damping."
                    )
                ),
                *runs,
            ),
            section(_("4. The best of the runs so far"), leaders),
            section(_("5. The winner"), table(Try.titles(), [self.winner.cells()])),
        )
        rows = Cells.column(range(1, len(self.scaled.t) + 1), theme.INDEX)
        labels = [Cell(_("Slope"), theme.LABEL), Cell(_("Centre"), theme.LABEL)]
        book.workings(
            _("Sigmoids"),
            _("The sigmoid of each try, at each point"),
            _("s = 1 / (1 + EXP(−slope·(t − centre))), where t is x scaled to run from 0 to 1."),
            apart(
                (_("Try"), [*labels, *rows]),
                *((str(n), [*each.heads, *each.values]) for n, each in enumerate(tries, 1)),
            ),
            freeze_above=rows[0],
        )
