"""The sheets of `sigmoid-fit`."""

from excel_nn.lessons.sigmoid_fit.front import Front, partly_shown
from excel_nn.lessons.sigmoid_fit.report import ReportSheets
from excel_nn.lessons.sigmoid_fit.spec import SigmoidFit
from excel_nn.lessons.sigmoid_fit.trial_steps import TrialSteps
from excel_nn.locales import _
from excel_nn.sheet import theme
from excel_nn.teaching.page import LessonBook, note, prompts
from excel_nn.teaching.sigmoids.data import CurveData
from excel_nn.teaching.sigmoids.quality import FIGURE_WIDTH
from excel_nn.teaching.sigmoids.spec import COEFFICIENT


def draw(spec: SigmoidFit, book: LessonBook) -> None:
    if spec.report:
        ReportSheets(spec, spec.report, book).draw()
        return
    x, y = spec.shown
    data = CurveData(spec, book, x, y, len(x) + spec.spare_rows, spec.log_x)
    look = theme.INPUT.any_size(FIGURE_WIDTH)
    coefficients = book.input("coefficients", spec.curve.coefficients.tolist(), COEFFICIENT, _("Coefficients"), look)
    front = Front(data, coefficients, book.input("baseline", spec.curve.baseline, COEFFICIENT, _("Baseline c4"), look))
    steps = TrialSteps(front, spec.seed)
    remarks = []
    if (total := max(spec.rows_fitted, len(spec.data_x))) > len(x):
        remarks.append(note(partly_shown(total, len(x))))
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
