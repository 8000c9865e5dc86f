"""What the data determine, in formulas: the twin of `curves.claims`."""

import math

from excel_nn.curves import claims, spread
from excel_nn.lessons.sigmoid_autofit.errors import Errors, Workings
from excel_nn.lessons.sigmoid_autofit.rows import Rows, flag
from excel_nn.locales import _
from excel_nn.sheet import Beside, Cell, Cells, Expr, Grid
from excel_nn.sheet.functions import ABS, AND, EXP, IF, MAX, MIN, OR, SQRT, SUMPRODUCT, SUMSQ
from excel_nn.sheet.layout import apart
from excel_nn.teaching.sigmoids.known import Known
from excel_nn.tensor.activations import clamped_sigmoid_formula

_SIDES = (0, 1)
_NO_CONTEST = 1e300


class Verdicts:
    def __init__(self, rows: Rows, coefficients: Cells, baseline: Cell, r_squared: Cell) -> None:
        self.rows, self.data, self.workings = rows, rows.data, Workings()
        self.errors = errors = Errors(rows, coefficients, baseline, self.workings)
        data, row, figure, slope = self.data, self.workings.row, self.workings.figure, errors.slope
        self.is_poor = figure(_("A poor fit?"), flag(r_squared < IF(errors.widening > 1, claims.DOUBTFUL, claims.POOR)))
        has_controls = AND(rows.log.equals(1), data.least_x.equals(0))
        self.is_shown = row(
            _("Fixed, or shown by controls?"),
            flag(OR(rows.is_fixed[0].equals(1), has_controls)),
            rows.is_fixed[1].echo(),
        )
        self.limits = row(_("Limit of s at each end"), flag(slope < 0), flag(slope > 0))
        self.ends = row(_("s at each end"), *map(clamped_sigmoid_formula, errors.end_signals))
        self.rates = row("EXP", *claims.RATES)
        self.costs = row(_("Cost of running on"), *map(self._cost_of_running_on, _SIDES))
        has_midpoint = figure(_("Midpoint") + "?", flag(self._has_midpoint()))
        is_narrow = errors.student * errors.errors[1] <= math.log(claims.WIDEST_SLOPE) * ABS(slope)
        is_near = (errors.signals < spread.WELL_ON_THE_RISE) * (errors.signals > -spread.WELL_ON_THE_RISE)
        relative = rows.is_relative * errors.noise
        noise, relative_noise = row(
            _("Scatter: steady, and relative"), errors.noise - relative, IF(relative > 0, relative / rows.most_y, 0)
        )
        nowhere = figure(_("Ends of a jump"), 0)
        self.known = Known(
            [list(coefficients)],
            baseline,
            1,
            errors.factor,
            *(errors.student, errors.reach, noise, relative_noise, data.least_x, data.most_x, data.first, data.last),
            is_poor=self.is_poor,
            widening=errors.widening,
            has_plateau=list(row(_("Plateaus?"), *(flag(self._has_plateau(side)) for side in _SIDES))),
            is_fixed=rows.is_fixed,
            has_midpoint=[has_midpoint],
            has_slope=[
                figure(_("Slope") + "?", flag(AND(has_midpoint.equals(1), errors.is_jump.equals(0), is_narrow)))
            ],
            is_jump=[errors.is_jump],
            is_placed=[figure(_("A point well on the rise?"), flag(rows.levels(is_near) > 0))],
            after=[nowhere],
            before=[nowhere],
        )

    def _cost_of_running_on(self, side: int) -> Expr:
        """How much worse the best of some exponentials fits, as a share of the squared errors."""
        rows, errors, workings = self.rows, self.errors, self.workings
        titles = [f"EXP({rate:g}·(t − 1))" if side else f"EXP(−{rate:g}·t)" for rate in claims.RATES]
        growths = [
            workings.column(title, [EXP(MAX(rate * MIN(t - 1 if side else -t, 0), -80)) for t in rows.t])
            for title, rate in zip(titles, self.rates, strict=True)
        ]
        means = workings.row(_("Means of the exponentials"), *map(rows.mean, growths))
        centred = [growth - mean for growth, mean in zip(growths, means, strict=True)]
        gains = workings.row(
            _("What each explains"),
            *(
                SUMPRODUCT(rows.weights * it * rows.u) ** 2 / (SUMPRODUCT(rows.weights * it * it) + 1e-30)
                for it in centred
            ),
        )
        cost = (SUMPRODUCT(rows.weights * rows.u * rows.u) - MAX(gains)) * self.data.y_range**2 - errors.rss
        outwards = errors.signals * (2 * self.limits[side] - 1)
        is_cut_short = AND(errors.is_jump.equals(1), rows.levels(outwards >= spread.RISING) < 2)
        return IF(
            self.is_shown[side].equals(1),
            _NO_CONTEST,
            IF(is_cut_short, 0, cost / (errors.noise * errors.widening) ** 2),
        )

    def _has_midpoint(self) -> Expr:
        errors, data = self.errors, self.data
        each = zip(self.limits, self.ends, self.rows.is_fixed, strict=True)
        unseen = MAX(*(ABS(limit - end) * (1 - is_fixed) for limit, end, is_fixed in each))
        seen = ABS(self.ends[1] - self.ends[0])
        each_side = MIN(self.rows.levels(errors.signals < 0), self.rows.levels(errors.signals > 0))
        is_spanned = AND(
            self.rows.log.equals(1),
            errors.is_jump.equals(0),
            unseen <= claims.SPANNED * seen,
            each_side >= claims.DOSES_EACH_SIDE,
        )
        return AND(
            self.is_poor.equals(0),
            OR(MIN(self.costs) >= errors.reach**2, is_spanned),
            unseen <= claims.MOST_UNSEEN * seen,
            errors.student * errors.errors[0] <= ABS(errors.height),
            OR(errors.is_jump.equals(1), errors.student * errors.errors[2] <= (data.last - data.first) / 2),
        )

    def _has_plateau(self, side: int) -> Expr:
        rows, errors, limit, y_range = self.rows, self.errors, self.limits[side], self.data.y_range
        near = rows.levels(
            (2 * limit - 1) * (limit - errors.values) * ABS(errors.height) <= claims.NEAR_PLATEAU * y_range
        )
        is_level = [near >= claims.LEVELS_ON_PLATEAU, *([self._still_climbs().equals(0)] if side else [])]
        levels_off = AND(IF(rows.log.equals(1), near > 0, AND(*is_level)), self.costs[side] >= errors.student**2)
        margin = errors.student * SQRT(SUMSQ(*(row[0] * limit + row[3] for row in errors.factor)))
        is_seen = AND(OR(self.is_shown[side].equals(1), levels_off), self.is_poor.equals(0), margin <= y_range / 2)
        return OR(rows.is_fixed[side].equals(1), is_seen)

    def _still_climbs(self) -> Cell:
        rows, errors, workings, least_step = (
            self.rows,
            self.errors,
            self.workings,
            claims.LEAST_STEP * self.data.y_range,
        )
        ranks = [self.data.count.echo()]
        for _step in range(claims.LAST_STEPS):
            ranks.append(ranks[-1].echo(ranks[-1] - errors.at_rank(rows.alike, ranks[-1])))
        workings.row(_("Ranks of the last levels"), *ranks)
        direction = workings.figure(_("Direction"), IF(errors.height * errors.slope < 0, -1, 1))
        seen = workings.row(_("Their mean y"), *(errors.at_rank(rows.means, it) * direction for it in ranks))
        expected = (errors.at_rank(errors.fitted, ranks[0]) - errors.at_rank(errors.fitted, ranks[-1])) * direction
        climbs = AND(
            *(seen[index] - seen[index + 1] > least_step for index in range(claims.LAST_STEPS)),
            seen[0] >= IF(direction > 0, MAX(rows.means), -MIN(rows.means)) - least_step,
            seen[0] - seen[-1] > claims.FASTER * expected,
        )
        return workings.figure(_("Still climbing?"), flag(climbs))

    def draw(self) -> None:
        self.data.book.workings(
            _("Uncertainty"),
            _("How far the curve may be off, and what the data determine"),
            _("Pairs of figures are for the left end and the right. The rows under the data are for fixed plateaus."),
            Beside(Grid.fields(*self.workings.figures), apart(*self.workings.columns)),
        )
