"""The errors of the coefficients, in formulas: the twin of `curves.spread`."""

from itertools import product

from excel_nn.curves import spread
from excel_nn.lessons.sigmoid_autofit.rows import Rows, flag
from excel_nn.locales import _
from excel_nn.sheet import Cell, Cells, Expr, Operand, theme
from excel_nn.sheet.functions import ABS, AND, IF, INDEX, MATCH, MAX, MIN, SMALL, SQRT, SUMPRODUCT, SUMSQ
from excel_nn.sheet.layout import Column
from excel_nn.teaching.sigmoids.data import ANY_NUMBER
from excel_nn.tensor.activations import clamped_sigmoid_formula

_SIZE = 4


class Workings:
    """Columns and single figures, collected with their titles as they are made."""

    def __init__(self) -> None:
        self.columns: list[Column] = []
        self.figures: list[tuple[str, Cells]] = []

    def column(self, title: str, formulas: list[Operand]) -> Cells:
        self.columns.append((title, cells := Cells.column(formulas, ANY_NUMBER)))
        return cells

    def row(self, title: str, *formulas: Operand) -> Cells:
        self.figures.append((title, cells := Cells.row(formulas, ANY_NUMBER)))
        return cells

    def figure(self, title: str, formula: Operand) -> Cell:
        return self.row(title, formula)[0]


class Errors:
    def __init__(self, rows: Rows, coefficients: Cells, baseline: Cell, workings: Workings) -> None:
        self.rows, self.data, self.workings = rows, rows.data, workings
        self.height, self.slope, self.shift = height, slope, shift = coefficients
        data, column, figure = self.data, workings.column, workings.figure
        self.signals = column(_("Signal"), [slope * (position + shift) for position in data.positions])
        self.values = column("s", list(map(clamped_sigmoid_formula, self.signals)))
        self.fitted = column(_("Fitted"), [height * value + baseline for value in self.values])
        self.end_signals = workings.row(
            _("Signal at each end"), *(slope * (it(data.positions) + shift) for it in (MIN, MAX))
        )
        self.is_rising = (self.signals < spread.RISING) * (self.signals > -spread.RISING)
        is_crossed = self.end_signals[0] * self.end_signals[1] < 0
        self.is_jump = figure(_("A jump?"), flag(AND(rows.levels(self.is_rising) < 2, is_crossed)))

        self.unknowns = figure(_("Free coefficients"), _SIZE - rows.is_fixed[0] - rows.is_fixed[1])
        freedom = figure(_("Degrees of freedom"), data.count - self.unknowns)
        misses = data.ys - self.fitted
        self.rss = figure(_("Weighted sum of squares"), SUMPRODUCT(rows.own_weights * misses * misses))
        self.noise = figure(_("Scatter"), MAX(SQRT(self.rss / freedom), spread.LEAST_NOISE * data.y_range))
        self.student = figure(_("Student's t"), spread.student(freedom))
        self.widening = self._widening()
        self.factor = self._factor()
        each = (SQRT(SUMSQ(*(row[index] for row in self.factor))) for index in range(3))
        self.errors = workings.row(_("Standard errors") + ": c1, c2, c3", *each)
        vague = MIN(self.errors[1] / ABS(slope), spread.VAGUEST)
        self.reach = figure(_("Half an interval, in errors"), self.student * (1 + spread.VAGUENESS * vague * vague))

    def _widening(self) -> Cell:
        rows, data, column, figure = self.rows, self.data, self.workings.column, self.workings.figure
        # Rows of one level share a rank, and gaps come last.
        ranks = [SUMPRODUCT(data.used * (data.xs <= x)) for x in data.xs]
        self.ranks = column(_("Rank"), list(data.where_used(ranks, theme.INDEX, data.count + 1)))
        each = zip(rows.means, self.fitted, rows.alike, rows.own_weights, strict=True)
        own = column(_("Level's\nresidual"), [(mean - fitted) * SQRT(n * weight) for mean, fitted, n, weight in each])
        following = column(
            _("The next\nlevel's"),
            [IF(it < data.count, self.at_rank(own, SMALL(self.ranks, it + 1)), 0) for it in self.ranks],
        )
        levels = figure(_("Levels of x"), rows.levels())
        found = SUMPRODUCT(rows.portions * own * following) / (SUMPRODUCT(rows.portions * own * own) + 1e-300)
        correlation = figure(_("Neighbours' correlation"), MIN(found + self.unknowns / levels, spread.MOST_CORRELATION))
        is_real = AND(correlation > spread.RUN_EVIDENCE / SQRT(levels), levels >= spread.LEVELS_FOR_RUNS)
        return figure(_("Widening"), IF(is_real, SQRT((1 + correlation) / (1 - correlation)), 1))

    def at_rank(self, column: Cells, rank: Operand) -> Expr:
        return INDEX(column, MATCH(rank, self.ranks, 0))

    def _derivatives(self) -> list[Cells]:
        """By c1 to c4, weighted. At a pin only the level of the plateau matters."""
        height, slope, rows, is_smooth = self.height, self.slope, self.rows, 1 - self.is_jump
        roots = self.workings.column("∂y/∂c4", list(map(SQRT, rows.weights)))
        limits = [IF(slope < 0, 1, 0), IF(slope > 0, 1, 0)]
        by_height = [root * value for root, value in zip(roots, [*self.values, *limits], strict=True)]
        by_slope, by_shift = list[Operand](), list[Operand]()
        for root, signal, value in zip(roots, self.signals, self.values, strict=False):
            bend = root * height * value * clamped_sigmoid_formula(-signal)
            by_slope.append(bend * signal / slope * is_smooth)
            by_shift.append(bend * slope * IF(ABS(signal) < spread.RISING, 1, is_smooth))
        listed = enumerate[list[Operand]](([*by_height], [*by_slope, 0, 0], [*by_shift, 0, 0]), 1)
        return [*(self.workings.column(f"∂y/∂c{n}", each) for n, each in listed), roots]

    def _factor(self) -> list[Cells]:
        """At unit length and over a tiny ridge, the derivatives are Q·R by Gram and Schmidt. R⁻¹ gives the errors."""
        derivatives, column, row = self._derivatives(), self.workings.column, self.workings.row
        lengths = row(_("Lengths"), *(SQRT(SUMSQ(each)) for each in derivatives))
        scales = row("1 / " + _("Lengths"), *(IF(each > 0, 1 / each, 0) for each in lengths))
        upper = [row("R", *[0] * _SIZE) for _index in range(_SIZE)]
        bases: list[Cells] = []
        for j, (derivative, scale) in enumerate(zip(derivatives, scales, strict=True)):
            ridge = [spread.RIDGE * (index == j) for index in range(_SIZE)]
            unit = column(f"a{j + 1}", [*(each * scale for each in derivative), *ridge])
            rest: Expr = unit
            rests: list[Expr] = list(unit)
            for i, basis in enumerate(bases):
                upper[i][j].content = SUMPRODUCT(basis * rest)
                rest = rest - upper[i][j] * basis
                rests = [each - upper[i][j] * part for each, part in zip(rests, basis, strict=True)]
            upper[j][j].content = SQRT(SUMPRODUCT(rest * rest))
            if j < _SIZE - 1:
                bases.append(column(f"q{j + 1}", [each / upper[j][j] for each in rests]))
        inverse = [row("R⁻¹", *[0] * _SIZE) for _index in range(_SIZE)]
        for i, j in product(range(_SIZE), repeat=2):
            if i <= j:
                later = sum((upper[i][k] * inverse[k][j] for k in range(i + 1, j + 1)), start=0)
                inverse[i][j].content = (1 if i == j else -later) / upper[i][i]
        size = self.noise * self.widening
        return [row(_("Factor"), *(inverse[j][i] * scales[j] * size for j in range(_SIZE))) for i in range(_SIZE)]
