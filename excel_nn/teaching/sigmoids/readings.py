"""Two lists to paste into: unknowns, whose x is read off the curve, and new x, whose y is predicted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from excel_nn.curves.sample import LARGEST_NUMBER
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Grid, Operand, Stack, theme
from excel_nn.sheet.functions import AND, CHOOSE, COUNT, IF, INDEX, INT, LN, MAX, MIN, OR
from excel_nn.sheet.layout import Column
from excel_nn.sheet.rules import Anything, NumberOrNothing
from excel_nn.tables.unknowns import LARGEST_DILUTION, Unknown
from excel_nn.teaching.page import legend, note
from excel_nn.teaching.sigmoids.data import ANY_NUMBER, CurveData
from excel_nn.teaching.sigmoids.estimates import is_outside
from excel_nn.teaching.sigmoids.formula import position_of
from excel_nn.teaching.sigmoids.known import Known
from excel_nn.teaching.sigmoids.quality import FIGURE_WIDTH

ROWS = 100
# What became of a row. Those up to OUTSIDE have a number.
EMPTY, FINE, OUTSIDE, ABOVE, BELOW, FLAT, NO_CURVE = range(7)


@dataclass(frozen=True)
class Curves:
    """The curves that a row may be read off. With several, `picked` copies the one of a given number into cells."""

    only: Known | None = None
    names: Cells | None = None
    picked: Callable[[Expr], tuple[Known, list[Cell]]] | None = None


def _padded(values: Sequence[float | None]) -> list[float | None]:
    return [*values, *[None] * (ROWS - len(values))]


class _List:
    """`figures` are numbers whatever the row holds: what became of it, the result, and the ends of its interval."""

    def __init__(self, data: CurveData, curves: Curves, name: str, numbers: Sequence[int], rows: int) -> None:
        self.data, self.book, self.rows = data, data.book, max(rows, ROWS)
        self.figures: list[list[Cell]] = []
        self.workings: list[list[Cell]] = [[] for _ in range(self.rows)]
        self.inputs: list[Column] = []
        self.is_picked: list[list[Expr]] = [[] for _ in range(self.rows)]
        self.more: list[Column] = []
        self.knowns = [curves.only] * self.rows if curves.only else []
        if curves.names is not None and curves.picked:
            rule = NumberOrNothing(1, len(curves.names))
            picks = data.input(f"{name}_curve", _padded(numbers), rule, _("Curve number"), theme.INPUT)
            for pick, workings in zip(picks, self.workings, strict=True):
                known, cells = curves.picked(MAX(INT(IF(COUNT(pick).equals(1), pick, 1)), 1))
                self.knowns.append(replace(known, is_current=known.is_current * COUNT(pick)))
                workings += cells
            self.is_picked = [[COUNT(pick).equals(1)] for pick in picks]
            names = (IF(COUNT(pick).equals(1), INDEX(curves.names, INT(pick)), "") for pick in picks)
            self.inputs, self.more = [(_("Curve\nnumber"), picks)], [(_("Curve"), Cells.column(names, theme.LABEL))]

    def kept(self, row: int, condition: Expr, *formulas: Operand) -> Cells:
        cells = Cells.row((IF(condition, formula, 0) for formula in formulas), ANY_NUMBER)
        self.workings[row].extend(cells)
        return cells

    def add(self, outcome: Operand, *formulas: Operand) -> None:
        code = Cell(outcome, theme.INDEX)
        has_number = AND(code >= FINE, code <= OUTSIDE)
        self.figures.append([code, *(Cell(IF(has_number, formula, 0), ANY_NUMBER) for formula in formulas)])

    def shown(self, index: int, look: theme.Look) -> Cells:
        return Cells.column((IF(AND(row[0] >= FINE, row[0] <= OUTSIDE), row[index], "") for row in self.figures), look)

    def notes(self) -> Cells:
        texts = [_("outside the data"), _("above the curve"), _("below the curve"), _("on a plateau")]
        notes = Cells.column(
            (CHOOSE(row[0] + 1, "", "", *texts, _("no usable curve")) for row in self.figures), theme.NUMBER.for_words()
        )
        self.book.highlight(notes, lambda index: notes[index].differs(""), theme.BAD)
        return notes

    def table(self, name: str, label: str, inputs: list[Column], results: list[Column]) -> Block:
        figures = self.book.name(f"{name}_figures", Cells.grid(self.figures))
        self.book.tuck_away(Grid([[label], *figures.rows]), Grid([[label], *self.workings]))
        below = self.book.end_of_table(label, len(inputs), self.rows)
        return Grid([*Grid.table(*inputs, *self.inputs, *results, *self.more).rows, *below.rows])


def draw_unknowns(data: CurveData, curves: Curves, given: Sequence[Unknown], numbers: Sequence[int] = ()) -> None:
    book, listed = data.book, _List(data, curves, "unknown", numbers, len(given))
    texts = [[it.name or None] for it in given] + [[None] for _each in range(ROWS - len(given))]
    names = book.free_input("unknown_names", texts, [Anything()], _("Sample"))
    any_y, any_factor = NumberOrNothing(-LARGEST_NUMBER, LARGEST_NUMBER), NumberOrNothing(1, LARGEST_DILUTION)
    ys = data.input("unknown_y", _padded([it.y for it in given]), any_y, _("Unknowns"), theme.INPUT)
    factors = data.input("dilution", _padded([it.dilution for it in given]), any_factor, _("Dilution"), theme.INPUT)
    for row, (y, factor, known) in enumerate(zip(ys, factors, listed.knowns, strict=True)):
        _read_x(listed, row, y, IF(COUNT(factor).equals(1), factor, 1), known)
    x = book.name("unknown_x", listed.shown(1, theme.RESULT.any_size(data.x_width)))
    ends = (listed.shown(index, theme.NUMBER.any_size(data.x_width)) for index in (2, 3))
    interval = book.name("unknown_interval", Cells.grid(zip(*ends, strict=True)))
    data.shown_like_x(x)
    data.shown_like_x(interval)
    results: list[Column] = [(data.spec.x_name, x), ([_("95% from"), _("to")], interval)]
    results.append((_("Note"), book.name("unknown_notes", listed.notes())))
    inputs: list[Column] = [(_("Sample"), names), (data.spec.y_name, ys), (_("Dilution"), factors)]
    hints = Stack(
        note(_("A dilution of 10 means diluted tenfold, and multiplies x by 10. An empty one means undiluted.")),
        note(_("On a plateau: scatter alone could give this reading at any x further out, so no x is given.")),
        note(_("Outside the data: before the dilution is counted, x lies beyond the rows that were fitted.")),
        legend(),
        width=380,
    )
    book.page(
        _("Unknowns"),
        _("Read x from y"),
        _("Paste up to {rows} readings as values. Each interval is for one reading.").format(rows=listed.rows),
        Beside(listed.table("unknown", _("Unknowns"), inputs, results), hints),
        freeze_above=ys[0],
        is_long=True,
    )


def _read_x(listed: _List, row: int, y: Cell, dilution: Expr, known: Known) -> None:
    ((height, slope, shift),) = known.coefficients
    start, x_of = known.baseline, listed.data.x_of
    bottom, top = start + MIN(height, 0), start + MAX(height, 0)

    def position_at(level: Expr) -> Expr:
        return LN((level - start) / (start + height - level)) / slope - shift

    is_unusable = OR(
        (known.is_current * (1 - known.is_poor) * (1 - known.is_jump[0])).equals(0), (height * slope).equals(0)
    )
    place = IF(is_unusable, NO_CURVE, IF(y >= top, ABOVE, IF(y <= bottom, BELOW, FINE)))
    (so_far,) = listed.kept(row, COUNT(y).equals(1), place)
    is_on_curve = so_far.equals(FINE)
    (position,) = listed.kept(row, is_on_curve, position_at(y))
    (margin,) = listed.kept(row, is_on_curve, known.margin(listed.kept(row, is_on_curve, *known.gradient(position)), y))
    inside = IF(is_outside(position, known.first, known.last), OUTSIDE, FINE)
    ends = position_at(y - margin), position_at(y + margin)
    listed.add(
        IF(is_on_curve, IF(MIN(y - bottom, top - y) <= margin, FLAT, inside), so_far),
        *(x_of(each) * dilution for each in (position, MIN(*ends), MAX(*ends))),
    )


def draw_predictions(data: CurveData, curves: Curves, given: Sequence[float], numbers: Sequence[int] = ()) -> None:
    book, listed = data.book, _List(data, curves, "new", numbers, len(given))
    xs = data.x_input("new_x", _padded(given), _("New x"))
    values = []
    for row, (x, known) in enumerate(zip(xs, listed.knowns, strict=True)):
        has_x = data.by_scale(COUNT(x).equals(1), AND(COUNT(x).equals(1), x >= 0))
        (position,) = listed.kept(row, has_x, position_of(x, data.log))
        (y,) = listed.kept(row, has_x, known.at(position))
        values.append(IF(AND(has_x, *listed.is_picked[row]), y, ""))
        is_known = AND(has_x, known.is_current * known.student > 0)
        (margin,) = listed.kept(row, is_known, known.margin(listed.kept(row, is_known, *known.gradient(position)), y))
        inside = IF(is_outside(x, known.least_x, known.most_x), OUTSIDE, FINE)
        listed.add(IF(COUNT(x).equals(0), EMPTY, IF(is_known, inside, NO_CURVE)), y, y - margin, y + margin)
    ys = data.rounded_like_y(book.name("new_y", Cells.column(values, theme.RESULT.any_size(FIGURE_WIDTH))))
    ends = (listed.shown(index, theme.NUMBER.any_size(FIGURE_WIDTH)) for index in (2, 3))
    interval = data.rounded_like_y(book.name("new_interval", Cells.grid(zip(*ends, strict=True))))
    results: list[Column] = [(data.spec.y_name, ys), ([_("95% from"), _("to")], interval)]
    results.append((_("Note"), book.name("new_notes", listed.notes())))
    hint = _("Outside the data, the interval holds only if the same curve goes on. The data cannot show that.")
    book.page(
        _("Predict"),
        _("Predict y from x"),
        _("Paste up to {rows} values of x. 95% of new rows will fall within the interval.").format(rows=listed.rows),
        Beside(
            listed.table("new", _("New x"), [(data.spec.x_name, xs)], results), Stack(note(hint), legend(), width=380)
        ),
        freeze_above=xs[0],
        is_long=True,
    )
