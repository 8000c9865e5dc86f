"""A sigmoid that fits itself to pasted data, by formulas alone."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.lessons.common.lesson import Inputs, Results, Within, obeying
from excel_nn.lessons.common.page import LessonBook, prompts
from excel_nn.lessons.sigmoids.data import CurveData
from excel_nn.lessons.sigmoids.front import COEFFICIENT_WIDTH, Front
from excel_nn.lessons.sigmoids.search_steps import SearchSteps
from excel_nn.lessons.sigmoids.spec import CurveLesson, curve_results, filled_rows
from excel_nn.locales import _
from excel_nn.models.sigmoids.curve import measured, positions
from excel_nn.models.sigmoids.in_cells import fit_in_cells
from excel_nn.sheet import Cell, Cells, Expr, Rule, Text, theme
from excel_nn.sheet.functions import EXP, IF, MAX, MIN, OR, SUMPRODUCT
from excel_nn.tables import Limits
from excel_nn.tensor.activations import sigmoid_formula

USUAL_ROWS, MOST_ROWS = 200, 1000
# Where the data leave a coefficient undetermined, rounding moves it far more than it moves the curve.
_COEFFICIENT_TOLERANCE = 1e-4
_POOR_R_SQUARED = 0.8


def _rows_enough(keys: dict[str, Any]) -> int:
    return max(USUAL_ROWS, len(keys["data_x"]))


class SigmoidAutofit(CurveLesson):
    limits = Limits(MOST_ROWS, advice="The command excel-nn fit takes more.")

    rows: Annotated[int, obeying(Rule(5, MOST_ROWS, whole=True))] = Field(
        default_factory=_rows_enough, validate_default=True
    )

    @field_validator("rows")
    @classmethod
    def _hold_the_data(cls, rows: int, info: ValidationInfo) -> int:
        if rows < len(info.data.get("data_x", ())):
            raise ValueError(f"must be at least the {len(info.data['data_x'])} rows of the data")
        return rows

    def expect(self, inputs: Inputs) -> Results:
        x, y = filled_rows(inputs)
        position = positions(x, self.log_x)
        curve = fit_in_cells(position, y, self.log_x)
        span = np.ptp(measured(position))
        sizes = np.abs(curve.coefficients) + np.array([np.ptp(y), 1 / span, span])
        return {
            "coefficients": Within(curve.coefficients, _COEFFICIENT_TOLERANCE * sizes),
            "baseline": Within(curve.baseline, _COEFFICIENT_TOLERANCE * (abs(curve.baseline) + np.ptp(y))),
        } | curve_results(curve, inputs, _COEFFICIENT_TOLERANCE)

    def findings(self, results: Results) -> dict[str, Any]:
        return {"rmse": float(results["rmse"].values)}

    def draw(self, book: LessonBook) -> None:
        data = CurveData(self, book, self.data_x, self.data_y, self.rows)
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
            ).format(rows=self.rows),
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
    ends: list[Expr] = [sigmoid_formula(winner.slope * (edge - winner.centre)) for edge in (0, 1)]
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


LESSON = SigmoidAutofit
