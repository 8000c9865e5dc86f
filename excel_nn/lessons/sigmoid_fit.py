"""A sum of sigmoids with editable coefficients, and the trial method step by step."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import ValidationInfo, field_validator

from excel_nn.lessons.common.lesson import Inputs, Practised, Results, obeying
from excel_nn.lessons.common.page import LessonBook, note, prompts
from excel_nn.lessons.common.samples import MAX_ROWS, SEED
from excel_nn.lessons.sigmoids.data import CurveData
from excel_nn.lessons.sigmoids.front import COEFFICIENT_WIDTH, Front
from excel_nn.lessons.sigmoids.spec import (
    COEFFICIENT,
    Coefficient,
    CoefficientRows,
    CurveLesson,
    curve_results,
    require_rows_for,
)
from excel_nn.lessons.sigmoids.trial_steps import TrialSteps, expect_trial
from excel_nn.locales import _
from excel_nn.models.sigmoids.curve import MAX_SIGMOIDS, Curve
from excel_nn.models.sigmoids.fit import MAX_FITTED_ROWS, fit_sigmoids
from excel_nn.sheet import Rule, theme
from excel_nn.sheet.formula import stored_number
from excel_nn.tables import Limits


class SigmoidFit(CurveLesson, Practised):
    limits = Limits(MAX_FITTED_ROWS)

    sigmoids: Annotated[int, obeying(Rule(1, MAX_SIGMOIDS, whole=True))] | None = None
    method: Literal["best", "trial"]
    coefficients: CoefficientRows | None = None
    baseline: Coefficient | None = None
    seed: Annotated[int, obeying(SEED)]
    spare_rows: Annotated[int, obeying(Rule(0, MAX_ROWS, whole=True))]
    rows_fitted: Annotated[int, obeying(Rule(0, MAX_FITTED_ROWS, whole=True))] = 0

    @field_validator("sigmoids")
    @classmethod
    def _has_rows_enough(cls, count: int | None, info: ValidationInfo) -> int | None:
        if count and "data_y" in info.data and {"data_x", "log_x"} <= info.data.keys():
            require_rows_for(count, info.data)
        return count

    @field_validator("coefficients")
    @classmethod
    def _suit_the_count(cls, rows: list[list[float]] | None, info: ValidationInfo) -> list[list[float]] | None:
        if rows and info.data.get("sigmoids") not in (None, len(rows)):
            raise ValueError(f"has {len(rows)} row(s), but sigmoids is {info.data['sigmoids']}")
        return rows

    @cached_property
    def curve(self) -> Curve:
        """As given, or else fitted to every row; rounded as cells hold it."""
        x, y = np.array(self.data_x), np.array(self.data_y)
        if self.coefficients:
            rows = np.array(self.coefficients)
        else:
            count: int | Literal["auto"] = self.sigmoids or "auto"
            fit = fit_sigmoids(x, y, count, method=self.method, log_x=self.log_x, seed=self.seed)
            rows = np.vectorize(stored_number)(fit.coefficients)
        baseline = np.mean(y - Curve(rows, 0, self.log_x).predict(x)) if self.baseline is None else self.baseline
        return Curve(rows, stored_number(float(baseline)), self.log_x)

    @cached_property
    def shown(self) -> tuple[list[float], list[float]]:
        """The rows that go into the sheet: all, or of a longer table an even spread along x."""
        if len(self.data_x) <= MAX_ROWS:
            return self.data_x, self.data_y
        rows = np.sort(
            np.argsort(self.data_x, kind="stable")[np.linspace(0, len(self.data_x) - 1, MAX_ROWS).astype(int)]
        )
        return [self.data_x[row] for row in rows], [self.data_y[row] for row in rows]

    def recorded(self) -> dict[str, Any]:
        return super().recorded() | {
            "data_x": self.shown[0],
            "data_y": self.shown[1],
            "sigmoids": None,
            "coefficients": self.curve.coefficients.tolist(),
            "baseline": self.curve.baseline,
            "rows_fitted": max(self.rows_fitted, len(self.data_x)),
        }

    def expect(self, inputs: Inputs) -> Results:
        curve = Curve(inputs["coefficients"], float(inputs["baseline"]), self.log_x)
        return curve_results(curve, inputs) | expect_trial(inputs, self.seed, self.log_x)

    def findings(self, results: Results) -> dict[str, Any]:
        rss = self.curve.rss_on(np.array(self.data_x), np.array(self.data_y))
        return {"sigmoids": self.curve.count, "rmse": (rss / len(self.data_x)) ** 0.5}

    def draw(self, book: LessonBook) -> None:
        x, y = self.shown
        data = CurveData(self, book, x, y, len(x) + self.spare_rows)
        look = theme.INPUT.any_size(COEFFICIENT_WIDTH)
        coefficients = book.input(
            "coefficients", self.curve.coefficients.tolist(), COEFFICIENT, _("Coefficients"), look
        )
        front = Front(
            data, coefficients, book.input("baseline", self.curve.baseline, COEFFICIENT, _("Baseline c4"), look)
        )
        steps = TrialSteps(front, self.seed)
        remarks = []
        if (total := max(self.rows_fitted, len(self.data_x))) > len(x):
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


LESSON = SigmoidFit
