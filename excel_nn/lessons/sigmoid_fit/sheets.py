"""The sheets of `sigmoid-fit`."""

from excel_nn.lessons.sigmoid_fit.spec import SigmoidFit
from excel_nn.lessons.sigmoid_fit.trial_steps import TrialSteps
from excel_nn.locales import _
from excel_nn.sheet import theme
from excel_nn.teaching.page import LessonBook, note, prompts
from excel_nn.teaching.sigmoids.data import CurveData
from excel_nn.teaching.sigmoids.front import COEFFICIENT_WIDTH, Front
from excel_nn.teaching.sigmoids.spec import (
    COEFFICIENT,
)


def draw(spec: SigmoidFit, book: LessonBook) -> None:
    x, y = spec.shown
    data = CurveData(spec, book, x, y, len(x) + spec.spare_rows)
    look = theme.INPUT.any_size(COEFFICIENT_WIDTH)
    coefficients = book.input("coefficients", spec.curve.coefficients.tolist(), COEFFICIENT, _("Coefficients"), look)
    front = Front(data, coefficients, book.input("baseline", spec.curve.baseline, COEFFICIENT, _("Baseline c4"), look))
    steps = TrialSteps(front, spec.seed)
    remarks = []
    if (total := max(spec.rows_fitted, len(spec.data_x))) > len(x):
        partial = _(
            "The curve was fitted to all {total} rows. "
            "This sheet shows and scores {shown} of them, spread evenly along x."
        )
        remarks.append(note(partial.format(total=total, shown=len(x))))
    front.draw(
        _("Fit"),
        _("Fit a curve with sigmoids"),
        _(
            "c1 sets the height of a sigmoid, c2 its steepness, and c3 its place. RMSE is the typical miss: "
            "the smaller, the better."
        ),
        prompts(
            _("Double c2, then make it negative. What happens to the curve?"),
            _("Change c3. Where does the middle of the rise go?"),
            _("Can you find coefficients with a smaller RMSE?"),
        ),
        remarks,
    )
    steps.draw()
    data.draw_workings(steps.row_columns(), *steps.statistics())
    front.draw_chart_data(*steps.chart_columns())
