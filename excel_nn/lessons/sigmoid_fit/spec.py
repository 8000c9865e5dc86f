"""The keys of `sigmoid-fit`, and what NumPy expects of its sheets."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from excel_nn.curves import trial
from excel_nn.curves.curve import MAX_SIGMOIDS, Curve, measured, positions
from excel_nn.curves.fit import MAX_FITTED_ROWS, fit_sigmoids
from excel_nn.curves.scale import calls_for_logarithms
from excel_nn.lessons.sigmoid_fit.report_spec import Report
from excel_nn.reference import Floats, Integers
from excel_nn.sheet import Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.tables import Limits
from excel_nn.teaching.lesson import Inputs, Practised, Results, Within, obeying
from excel_nn.teaching.samples import MAX_ROWS, SEED
from excel_nn.teaching.sigmoids.spec import (
    ROUNDING,
    Coefficient,
    CoefficientRows,
    CurveLesson,
    curve_results,
    expected_rmse,
    filled_rows,
    require_rows_for,
    suiting_the_data,
)

STEPS = 200


def random_numbers(seed: int) -> tuple[list[float], Floats]:
    """The starting coefficients, and a draw from 0 to 1 for each step."""
    rng = np.random.default_rng(seed)
    # Multiples of 2^-13 are exact in a cell, so every engine picks the same rows.
    return rng.uniform(-1, 1, 4).round(2).tolist(), (2 * rng.integers(2**12, size=STEPS) + 1) / 2**13


def expect_trial(inputs: Inputs, seed: int, log_x: bool) -> Results:
    x, y = filled_rows(inputs)
    rounding = ROUNDING * float(np.abs(y).max())
    # Counted from the least values, so that a large offset costs no digits.
    position, y = positions(x, log_x), y - y.min()
    position = position - measured(position).min()
    units = trial.standard_units(position, y)
    picked = (random_numbers(seed)[1] * len(y)).astype(int)
    history = [inputs["trial_start"].ravel().tolist()]
    for row in zip(units.scaled_x(position)[picked].tolist(), units.scaled_y(y)[picked].tolist(), strict=True):
        history.append(history[-1].copy())
        trial.take_steps(history[-1], [row], float(inputs["trial_rate"]))
    *shown, baseline = history[int(inputs["shown_step"])]
    curve = units.restored(Curve(np.array([shown]), baseline), log_x=False)
    rmse = expected_rmse(curve, position, y)
    return {"trial_coefficients": history, "trial_rmse": Within(rmse.values, rmse.tolerance + rounding)}


def spread_evenly(x: Floats, most: int) -> Integers:
    """The rows that go into a sheet: all, or of a longer table an even spread along x."""
    if len(x) <= most:
        return np.arange(len(x))
    return np.sort(np.argsort(x, kind="stable")[np.linspace(0, len(x) - 1, most).astype(int)])


def _scale_of_the_data(keys: dict[str, Any]) -> bool:
    """Coefficients that are given were found for some scale already."""
    may_choose = keys["x_kind"] == "number" and not keys["coefficients"]
    return may_choose and calls_for_logarithms([(np.array(keys["data_x"]), np.array(keys["data_y"]))])


class SigmoidFit(CurveLesson, Practised):
    limits = Limits(MAX_FITTED_ROWS)

    sigmoids: Annotated[int, obeying(Rule(1, MAX_SIGMOIDS, whole=True))] | None = None
    method: Literal["best", "trial"]
    coefficients: CoefficientRows | None = None
    baseline: Coefficient | None = None
    log_x: Annotated[bool, AfterValidator(suiting_the_data)] = Field(default_factory=_scale_of_the_data)
    report: Report | None = None
    seed: Annotated[int, obeying(SEED)]
    spare_rows: Annotated[int, obeying(Rule(0, MAX_ROWS, whole=True))]
    rows_fitted: Annotated[int, obeying(Rule(0, MAX_FITTED_ROWS, whole=True))] = 0

    @field_validator("sigmoids")
    @classmethod
    def _has_rows_enough(cls, count: int | None, info: ValidationInfo) -> int | None:
        if count and {"data_x", "data_y"} <= info.data.keys():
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
        rows = spread_evenly(np.array(self.data_x), MAX_ROWS)
        return [self.data_x[row] for row in rows], [self.data_y[row] for row in rows]

    def recorded(self) -> dict[str, Any]:
        if self.report:
            return super().recorded() | {"report": self.report.model_dump()}
        return super().recorded() | {
            "data_x": self.shown[0],
            "data_y": self.shown[1],
            "sigmoids": None,
            "coefficients": self.curve.coefficients.tolist(),
            "baseline": self.curve.baseline,
            "rows_fitted": max(self.rows_fitted, len(self.data_x)),
        }

    def expect(self, inputs: Inputs) -> Results:
        if self.report:
            return self.report.expect(inputs, self.log_x)
        curve = Curve(inputs["coefficients"], float(inputs["baseline"]), self.log_x)
        return curve_results(curve, inputs) | expect_trial(inputs, self.seed, self.log_x)

    def findings(self, results: Results) -> dict[str, Any]:
        if self.report:
            return {"sigmoids": len(self.report.curves[0].coefficients), "rmse": results["rmse"].values}
        rss = self.curve.rss_on(np.array(self.data_x), np.array(self.data_y))
        return {"sigmoids": self.curve.count, "rmse": (rss / len(self.data_x)) ** 0.5}


SPEC = SigmoidFit
