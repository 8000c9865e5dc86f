"""A curve's midpoint, slope, top, bottom and x at a share of the way, each with its 95% interval, as formulas."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from excel_nn.curves.uncertainty import EDGE
from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Operand, phrase, theme
from excel_nn.sheet.formula import Operation
from excel_nn.sheet.functions import ABS, AND, EXP, IF, LN, MAX, MIN, OR, SQRT, SUMSQ
from excel_nn.sheet.layout import headers
from excel_nn.teaching.sigmoids.data import ANY_NUMBER, CurveData
from excel_nn.teaching.sigmoids.known import Known
from excel_nn.teaching.sigmoids.quality import FIGURE_WIDTH

Kind = Literal["x", "y", "slope"]


def is_outside(position: Expr, first: Expr, last: Expr) -> Expr:
    return OR(position < first - EDGE * (last - first), position > last + EDGE * (last - first))


class Feature(NamedTuple):
    """`figures` are numbers whatever the data: whether there is a value and an interval, the value, and its ends."""

    label: Operand
    kind: Kind
    figures: list[Cell]
    no_interval: Operand = ""

    def shown(self, width: int) -> list[Cell]:
        has_value, has_interval, value, low, high = self.figures
        plain = theme.NUMBER.any_size(width)
        return [
            Cell(IF(has_value.equals(1), value, "?"), theme.RESULT.any_size(width)),
            Cell(IF(has_interval.equals(1), low, self.no_interval), plain),
            Cell(IF(has_interval.equals(1), high, ""), plain),
        ]


def _figures(has_value: Expr, has_interval: Expr, value: Expr, low: Expr, high: Expr) -> list[Cell]:
    flags = [Cell(IF(each > 0, 1, 0), theme.INDEX) for each in (has_value, has_interval)]
    pairs = zip((flags[0], flags[1], flags[1]), (value, low, high), strict=True)
    return [*flags, *(Cell(IF(flag.equals(1), formula, 0), ANY_NUMBER) for flag, formula in pairs)]


class Estimates:
    """`workings` are the other cells that it needs, as one row."""

    def __init__(self, data: CurveData, known: Known, shares: Sequence[Cell]) -> None:
        self.data, self.known, self.workings = data, known, list[Cell]()
        self.features = [feature for index in range(len(known.coefficients)) for feature in self._of_sigmoid(index)]
        rise = sum((IF(slope > 0, height, -height) for height, slope, _shift in known.coefficients), start=0)
        rises = self._kept(IF(rise > 0, 1, 0))
        self.features += [self._plateau(_("Top"), rises), self._plateau(_("Bottom"), 1 - rises)]
        self._extrapolated: list[Expr] = []
        self.features += map(self._at_share, shares)

    def _kept(self, formula: Operand) -> Cell:
        self.workings.append(Cell(formula, ANY_NUMBER))
        return self.workings[-1]

    def _error(self, column: int) -> Expr:
        return SQRT(SUMSQ(*(row[column] for row in self.known.factor)))

    def _of_sigmoid(self, index: int) -> Iterator[Feature]:
        known, x_of = self.known, self.data.x_of
        height, slope, shift = known.coefficients[index]
        numbered = f" {index + 1}" * (len(known.coefficients) > 1)
        is_given, is_jump = known.is_current * known.has_midpoint[index], known.is_jump[index].equals(1)
        margin, after, before = (
            known.reach * self._kept(self._error(3 * index + 2)),
            known.after[index],
            known.before[index],
        )
        figures = _figures(
            is_given * IF(is_jump, known.is_placed[index], 1),
            is_given * IF(is_jump, IF(after < before, 1, 0), 1),
            x_of(-shift),
            IF(is_jump, after, x_of(-shift - margin)),
            IF(is_jump, before, x_of(margin - shift)),
        )
        yield Feature(_("Midpoint") + numbered, "x", figures)
        is_given, value = known.is_current * known.has_slope[index], IF(height < 0, -slope, slope)
        factor = EXP(known.reach * self._kept(self._error(3 * index + 1)) / ABS(slope))
        ends = value / factor, value * factor
        label = self.data.by_scale(_("Slope") + numbered, _("Hill slope") + numbered)
        yield Feature(label, "slope", _figures(is_given, is_given, value, MIN(*ends), MAX(*ends)))

    def _plateau(self, label: str, side: Expr) -> Feature:
        """`side` is 0 for the left, and 1 for the right."""
        known, terms = self.known, list[Operand]()
        for _height, slope, _shift in known.coefficients:
            terms += [IF(slope > 0, side, 1 - side), 0, 0]
        gradient = Cells.row(map(self._kept, [*terms, 1]))
        value = sum((row[0] * gradient[3 * n] for n, row in enumerate(known.coefficients)), start=known.baseline)
        margin = known.reach * self._kept(known.error(gradient))
        is_given, is_fixed = (
            known.is_current * IF(side.equals(1), right, left) for left, right in (known.has_plateau, known.is_fixed)
        )
        figures = _figures(is_given, is_given - is_fixed, value, value - margin, value + margin)
        return Feature(label, "y", figures, IF(is_fixed > 0, _("fixed"), ""))

    def _at_share(self, percent: Cell) -> Feature:
        known, x_of = self.known, self.data.x_of
        ((_height, slope, shift),) = known.coefficients
        is_given = known.is_current * known.has_slope[0]
        offset = self._kept(IF(is_given > 0, LN(percent / (100 - percent)) / ABS(slope), 0))
        error = SQRT(SUMSQ(*(row[1] * offset / slope + row[2] for row in known.factor)))
        margin, position = self._kept(IF(is_given > 0, known.reach * error, 0)), offset - shift
        self._extrapolated.append(AND(is_given > 0, is_outside(position, known.first, known.last)))
        figures = _figures(is_given, is_given, x_of(position), x_of(position - margin), x_of(position + margin))
        return Feature(phrase(_("x at {share}% of the way"), share=percent), "x", figures)

    def verdict(self, poor: str, jump: str, unlevelled: str) -> Expr:
        """One of these texts, or none if the data determine everything."""
        known = self.known
        is_whole = MIN(*known.has_midpoint, *known.has_plateau).equals(1)
        has_jump = MAX(*(it * given for it, given in zip(known.is_jump, known.has_midpoint, strict=True))).equals(1)
        return IF(known.is_poor.equals(1), poor, IF(has_jump, jump, IF(is_whole, "", unlevelled)))

    def if_extrapolated(self, text: str) -> Operand:
        return IF(OR(*self._extrapolated), text, "") if self._extrapolated else ""

    def warning(self) -> Expr:
        return self.verdict(
            _("The curve fits these data poorly. They are noisy, or have a dip or a hump."),
            _("Too few points lie on the rise to show its slope."),
            _("The data do not level off at both ends, so do not trust the curve beyond them."),
        )

    def remark(self) -> Expr:
        widened = _("Neighbouring rows miss the curve the same way, so the intervals were widened.") + " "
        extrapolated = self.if_extrapolated(_("The x at that share of the way lies outside the data."))
        return Operation("&", IF(self.known.widening > 1, widened, ""), extrapolated)

    def table(self) -> Block:
        """Of one curve, a feature a row. The values of one sigmoid get names."""
        rows = [
            feature.shown(FIGURE_WIDTH if self.data.spec.x_kind == "number" else self.data.x_width)
            for feature in self.features
        ]
        for feature, row in zip(self.features, rows, strict=True):
            format_as(feature.kind, Cells.row(row), self.data)
        if len(self.known.coefficients) == 1:
            for name, (value, *ends) in zip(("midpoint", "slope", "top", "bottom", "share_x"), rows, strict=False):
                self.data.book.name(name, value)
                self.data.book.name(f"{name}_interval", Cells.row(ends))
        labelled = ([Cell(it.label, theme.LABEL), *row] for it, row in zip(self.features, rows, strict=True))
        return Grid([[None, *headers([_("Value"), _("95% from"), _("to")])], *labelled])


def format_as(kind: Kind, cells: Cells, data: CurveData) -> None:
    if kind == "x":
        data.shown_like_x(cells)
    elif kind == "y":
        data.rounded_like_y(cells)
    else:
        data.book.round_display(cells, 4)


def tuck_away(each: Sequence[Estimates]) -> None:
    book = each[0].data.book
    figures = book.name("estimates", Cells.grid(feature.figures for it in each for feature in it.features))
    titles = [_("Value?"), _("Interval?"), _("Value"), _("95% from"), _("to")]
    book.tuck_away(Grid.table((titles, figures)), Grid([[_("Standard errors")], *(it.workings for it in each)]))
