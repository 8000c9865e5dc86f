"""The keys of `sigmoid-autofit`, and what NumPy expects of its sheets."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from excel_nn.curves.in_cells import fit_in_cells
from excel_nn.curves.sample import WEIGHTS, Model, Sample
from excel_nn.curves.scale import crowds_low
from excel_nn.curves.uncertainty import assess
from excel_nn.sheet import Rule
from excel_nn.tables import Limits
from excel_nn.teaching.lesson import Inputs, Results, Within, obeying
from excel_nn.teaching.sigmoids.expected import Assessed, analysis_results
from excel_nn.teaching.sigmoids.spec import NUMBER, SHARE, CurveLesson, curve_results, filled_rows, suiting_the_data

# The choices in the cells `scale` and `weights`.
AUTOMATIC, LINEAR, LOGARITHMIC, DATES = range(1, 5)
RELATIVE = WEIGHTS.index("relative") + 1

USUAL_ROWS, MOST_ROWS = 200, 1000
# Where the data leave a coefficient undetermined, rounding moves it far more than it moves the curve.
_COEFFICIENT_TOLERANCE = 1e-4


def _rows_enough(keys: dict[str, Any]) -> int:
    return max(USUAL_ROWS, len(keys["data_x"]))


class SigmoidAutofit(CurveLesson):
    limits = Limits(MOST_ROWS, advice="The command excel-nn fit takes more.")

    log_x: Annotated[bool | None, AfterValidator(suiting_the_data)] = None
    top: Annotated[float, obeying(NUMBER)] | None = None
    bottom: Annotated[float, obeying(NUMBER)] | None = None
    weights: Literal["equal", "relative"]
    share: Annotated[float, obeying(SHARE)]
    rows: Annotated[int, obeying(Rule(5, MOST_ROWS, whole=True))] = Field(
        default_factory=_rows_enough, validate_default=True
    )

    @field_validator("rows")
    @classmethod
    def _hold_the_data(cls, rows: int, info: ValidationInfo) -> int:
        if rows < len(info.data.get("data_x", ())):
            raise ValueError(f"must be at least the {len(info.data['data_x'])} rows of the data")
        return rows

    @property
    def scale(self) -> int:
        return AUTOMATIC if self.log_x is None else LOGARITHMIC if self.log_x else LINEAR

    def expect(self, inputs: Inputs) -> Results:
        x, y = filled_rows(inputs)
        chooses = inputs["scale"] == AUTOMATIC and self.x_kind == "number"
        top, bottom = (
            None if np.isnan(it) else it for it in (inputs["fixed_top"].item(), inputs["fixed_bottom"].item())
        )
        log_x = crowds_low(x) if chooses else bool(inputs["scale"] == LOGARITHMIC)
        sample = Sample(x, y, Model(log_x, top, bottom, WEIGHTS[int(inputs["weights"]) - 1]))
        curve, span = fit_in_cells(sample), sample.units.x_unit
        sizes = np.abs(curve.coefficients) + np.array([np.ptp(y), 1 / span, span])
        assessed = Assessed(assess([curve], [sample])[0], [(0, 0)])
        return {
            "coefficients": Within(curve.coefficients, _COEFFICIENT_TOLERANCE * sizes),
            "baseline": Within(curve.baseline, _COEFFICIENT_TOLERANCE * (abs(curve.baseline) + np.ptp(y))),
            **curve_results(curve, inputs, _COEFFICIENT_TOLERANCE),
            **analysis_results([assessed], inputs, sample.y_range, _COEFFICIENT_TOLERANCE),
        }

    def findings(self, results: Results) -> dict[str, Any]:
        return {"rmse": float(results["rmse"].values)}


SPEC = SigmoidAutofit
