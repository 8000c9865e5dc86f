"""The keys of `sigmoid-autofit`, and what NumPy expects of its sheets."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.curves.curve import measured, positions
from excel_nn.curves.in_cells import fit_in_cells
from excel_nn.sheet import Rule
from excel_nn.tables import Limits
from excel_nn.teaching.lesson import Inputs, Results, Within, obeying
from excel_nn.teaching.sigmoids.spec import CurveLesson, curve_results, filled_rows

USUAL_ROWS, MOST_ROWS = 200, 1000
# Where the data leave a coefficient undetermined, rounding moves it far more than it moves the curve.
_COEFFICIENT_TOLERANCE = 1e-4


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


SPEC = SigmoidAutofit
