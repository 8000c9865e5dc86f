"""The settings, and the rows as the search and the assessment read them: scaled, weighted, and with two pins."""

from excel_nn.curves import sample, scale
from excel_nn.lessons.sigmoid_autofit.spec import AUTOMATIC, DATES, LOGARITHMIC, RELATIVE, SigmoidAutofit
from excel_nn.locales import _
from excel_nn.sheet import Cell, Cells, Expr, Operand, theme
from excel_nn.sheet.functions import AND, COUNT, IF, LN, OR, ROUND, SUM, SUMPRODUCT
from excel_nn.sheet.layout import Column
from excel_nn.sheet.rules import NumberOrNothing
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.sigmoids.data import ANY_NUMBER, CurveData
from excel_nn.teaching.sigmoids.spec import SHARE

FIGURE = theme.NUMBER.digits(4)
# Gaps in the table stand here, to the right of every point.
_OFF_THE_AXIS = 2
# Pasted as values, dates are day numbers. These are the years from 1990 to 2049.
_FIRST_DAY, _LAST_DAY = 32874, 54788


def flag(condition: Expr) -> Cell:
    return Cell(IF(condition, 1, 0), theme.INDEX)


class Rows:
    """A level is one value of x. `t` runs from 0 to 1, and `v` is y around its mean, as a share of its range.

    `weights`, `t` and `u` have two more cells than the table, for the left and the right pin. `u` is `v` around the
    weighted mean.
    """

    def __init__(self, spec: SigmoidAutofit, book: LessonBook) -> None:
        self.log, self.is_dates = Cell(look=theme.INDEX), Cell(look=theme.INDEX)
        is_dates = self.is_dates if spec.x_kind == "number" else None
        self.data = data = CurveData(spec, book, spec.data_x, spec.data_y, spec.rows, self.log, is_dates)
        self._ask(spec, book)

        same = [data.used * data.xs.equals(x) for x in data.xs]
        self.alike = Cells.column(map(SUMPRODUCT, same), theme.INDEX)
        self.portions = Cells.column((it / alike for it, alike in zip(data.used, self.alike, strict=True)), FIGURE)
        means = (
            SUMPRODUCT(it * (data.ys - data.least_y)) / n + data.least_y for it, n in zip(same, self.alike, strict=True)
        )
        self.means = Cells.column(means, ANY_NUMBER)
        self._choose_scale()

        places = [(position - data.first) / (data.last - data.first) for position in data.positions]
        self.own_t = data.where_used(places, FIGURE, _OFF_THE_AXIS)
        self.v = data.where_used([self._scaled(y) for y in data.ys], FIGURE, 0)
        weights = [IF(self.is_relative.equals(1), (self.most_y / mean) ** 2, 1) for mean in self.means]
        self.own_weights = data.where_used(weights, ANY_NUMBER, 0)
        self.own_weight = Cell(SUM(self.own_weights), ANY_NUMBER)
        self._pin()

    def _ask(self, spec: SigmoidAutofit, book: LessonBook) -> None:
        data, any_y = self.data, NumberOrNothing(-sample.LARGEST_NUMBER, sample.LARGEST_NUMBER)
        scales = [_("automatic"), _("linear"), _("logarithmic"), _("dates")]
        book.choice("scale", spec.scale, scales, _("Scale of x"))
        book.choice("weights", sample.WEIGHTS.index(spec.weights) + 1, [_("equal"), _("relative")], _("Weights"))
        self.top = data.input("fixed_top", [spec.top], any_y, _("Fix the top at"), theme.INPUT)[0]
        self.bottom = data.input("fixed_bottom", [spec.bottom], any_y, _("Fix the bottom at"), theme.INPUT)[0]
        self.share = book.input("share", spec.share, SHARE, _("Share of the way, %"))
        self.scale, weights = book.number_of("scale"), book.number_of("weights")
        self.is_relative, self.most_y = flag(weights.equals(RELATIVE)), Cell(data.least_y + data.y_range, ANY_NUMBER)
        is_positive = data.least_y > sample.SMALLEST_SHARE * (data.least_y + data.y_range)
        book.require_of(
            "scale", OR(self.scale.differs(LOGARITHMIC), data.least_x >= 0), _("a logarithm needs x of 0 or more.")
        )
        book.require_of("weights", OR(weights.differs(RELATIVE), is_positive), _("relative ones need every y above 0."))
        is_in_order = OR(COUNT(self.top, self.bottom) < 2, self.top > self.bottom)
        book.require_of("fixed_top", is_in_order, _("the top must be above the bottom."))

    def _choose_scale(self) -> None:
        data, is_automatic = self.data, self.scale.equals(AUTOMATIC)
        self.logarithms = Cells.column((IF(x > 0, LN(x), 0) for x in data.xs), ANY_NUMBER)
        least, counted = IF(data.least_x.equals(0), data.second_x, data.least_x), self.portions * (data.xs > 0)
        is_wide = AND(data.least_x >= 0, data.most_x >= scale.LEAST_RATIO * least)

        def place_of_mean(values: Cells, low: Expr, high: Expr) -> Cell:
            return Cell(
                IF(is_wide, SUMPRODUCT(counted * (values - low)) / SUMPRODUCT(counted) / (high - low), 1), FIGURE
            )

        self.plain_mean = place_of_mean(data.xs, least, data.most_x)
        self.log_mean = place_of_mean(self.logarithms, LN(least), LN(data.most_x))
        crowds_low = AND(is_automatic, self.plain_mean < scale.LATEST_MEAN, self.plain_mean + self.log_mean < 1)
        is_asked = self.scale.equals(LOGARITHMIC)
        self.log.content = IF(OR(is_asked, crowds_low) if data.spec.x_kind == "number" else is_asked, 1, 0)
        look_like_days = AND(is_automatic, data.least_x >= _FIRST_DAY, data.most_x <= _LAST_DAY)
        self.is_dates.content = IF(OR(self.scale.equals(DATES), look_like_days), 1, 0)

    def _scaled(self, y: Expr) -> Expr:
        return (y - self.data.least_y - self.data.mean_rise) / self.data.y_range

    def _pin(self) -> None:
        t = self.own_t
        trend = SUMPRODUCT(self.v * ((t >= 0) * t + (t < 0) * sample.LEFT_EDGE))
        self.falls = flag(trend < -sample.NO_TREND)
        ends = [(self.top, self.bottom), (self.bottom, self.top)]
        falls = self.falls.equals(1)
        self.is_fixed = [Cell(IF(falls, COUNT(one), COUNT(other)), theme.INDEX) for one, other in ends]
        self.pins = [Cell(IF(falls, SUM(one), SUM(other)), ANY_NUMBER) for one, other in ends]
        heavy = (Cell(each * sample.PIN_WEIGHT * self.own_weight, ANY_NUMBER) for each in self.is_fixed)
        self.weights = Cells.column([*self.own_weights, *heavy])
        self.t = Cells.column([*t, *sample.PIN_POSITIONS], ANY_NUMBER)
        levels = (each * self._scaled(pin) for each, pin in zip(self.is_fixed, self.pins, strict=True))
        self.all_v = Cells.column([*self.v, *levels], FIGURE)
        self.whole_weight = Cell(SUM(self.weights), ANY_NUMBER)
        self.mean_v = Cell(self.mean(self.all_v), FIGURE)
        self.u = Cells.column((v - self.mean_v for v in self.all_v), FIGURE)

    def mean(self, terms: Expr) -> Expr:
        return SUMPRODUCT(self.weights * terms) / self.whole_weight

    def moment(self, products: Expr) -> Expr:
        """For a row of ordinary weight, so that the pins do not make every figure tiny."""
        return SUMPRODUCT(self.weights * products) / self.own_weight

    def levels(self, condition: Operand = 1) -> Expr:
        return ROUND(SUMPRODUCT(self.portions * condition), 0)

    def columns(self) -> list[Column]:
        return [
            (_("Rows with\nthis x"), self.alike),
            (_("Share"), self.portions),
            (_("Their\nmean y"), self.means),
            ("ln x", self.logarithms),
            (_("Weight"), self.weights),
            ("t", self.t),
            ("v", self.all_v),
            ("u", self.u),
        ]

    def statistics(self) -> list[tuple[str, Cell]]:
        fixed = zip((_("Left plateau"), _("Right plateau")), self.is_fixed, self.pins, strict=True)
        return [
            (_("Place of the mean x"), self.plain_mean),
            (_("Place of the mean ln x"), self.log_mean),
            (_("Logarithms?"), self.log),
            (_("Dates?"), self.is_dates),
            (_("Relative weights?"), self.is_relative),
            (_("Greatest y"), self.most_y),
            (_("Does y fall?"), self.falls),
            *(row for side, it, pin in fixed for row in ((f"{side}: {_('fixed')}?", it), (f"{side}: y", pin))),
            (_("Weight of the rows"), self.own_weight),
            (_("Weight with the pins"), self.whole_weight),
            (_("Weighted mean of v"), self.mean_v),
        ]
