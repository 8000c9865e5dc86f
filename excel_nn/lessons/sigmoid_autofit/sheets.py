"""The sheets of `sigmoid-autofit`."""

from excel_nn.lessons.sigmoid_autofit.search_steps import SearchSteps
from excel_nn.lessons.sigmoid_autofit.spec import SigmoidAutofit
from excel_nn.locales import _
from excel_nn.sheet import Cell, Cells, Expr, Text, theme
from excel_nn.sheet.functions import EXP, IF, MAX, MIN, OR, SUMPRODUCT
from excel_nn.teaching.page import LessonBook, prompts
from excel_nn.teaching.sigmoids.data import CurveData
from excel_nn.teaching.sigmoids.front import COEFFICIENT_WIDTH, Front
from excel_nn.tensor.activations import clamped_sigmoid_formula

_POOR_R_SQUARED = 0.8


def draw(spec: SigmoidAutofit, book: LessonBook) -> None:
    data = CurveData(spec, book, spec.data_x, spec.data_y, spec.rows)
    search = SearchSteps(data)
    row, level = search.coefficients()
    look = theme.RESULT.any_size(COEFFICIENT_WIDTH)
    front = Front(data, book.name("coefficients", Cells.row(row, look)), book.name("baseline", Cell(level, look)))
    midpoint, warning = _verdict(front, search)
    front.draw(
        _("Fit"),
        _("Paste your data, and the curve fits itself"),
        _(
            "Clear the two yellow columns, then paste up to {rows} rows of x and y as values. "
            "Any units will do; empty rows are skipped."
        ).format(rows=spec.rows),
        prompts(
            _("Change one y a great deal. How far does the curve follow it?"),
            _("Clear the last third of the rows. Can the curve still tell where it levels off?"),
        ),
        [Text(warning)],
        (_("Midpoint"), midpoint),
    )
    search.draw()
    data.draw_workings(search.row_columns())
    front.draw_chart_data()


def _verdict(front: Front, search: SearchSteps) -> tuple[Cell, Cell]:
    """The midpoint, where the data show it; else a warning."""
    winner, used = search.winner, front.data.used
    ends: list[Expr] = [clamped_sigmoid_formula(winner.slope * (edge - winner.centre)) for edge in (0, 1)]
    if front.log_x:
        ends[0] = IF(front.data.least_x.equals(0), 0, ends[0])
    is_open = 2 * MAX(ends[0], 1 - ends[1]) > ends[1] - ends[0]
    upper = SUMPRODUCT(used * (winner.values > 0.5))
    rising = SUMPRODUCT((winner.values > 0.1) * (winner.values < 0.9))
    is_sparse = OR(rising < 1, MIN(upper, front.data.count - upper) < 2)
    too_few = IF(is_sparse, _("Too few points lie on the rise, or past it, to show where its middle is."), "")
    is_poor = front.r_squared < _POOR_R_SQUARED
    warning = Cell(
        IF(
            is_poor,
            _("One sigmoid fits these data poorly. They are noisy, or have a dip or a hump."),
            IF(is_open, _("The data do not level off at both ends, so do not trust the curve beyond them."), too_few),
        ),
        theme.NOTE,
    )
    c3 = front.coefficients[2]
    place = EXP(MIN(-c3, 700)) if front.log_x else -c3
    midpoint = Cell(IF(warning.equals(""), place, "?"), front.data.x_look(theme.RESULT.any_size(COEFFICIENT_WIDTH)))
    book = front.data.book
    book.highlight(warning, lambda _index: warning.differs(""), theme.BAD)
    if front.data.spec.x_kind == "number":
        book.round_display(midpoint, 6)
    return book.name("midpoint", midpoint), book.name("fit_warning", warning)
