"""What `fit -o` puts into its report beside the data, and what NumPy expects of that."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from excel_nn.curves.curve import Curve
from excel_nn.curves.sample import Model
from excel_nn.reference import Floats
from excel_nn.sheet import Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.tables.unknowns import Unknown
from excel_nn.teaching.lesson import TOLERANCE, Inputs, Results, Within, obeying
from excel_nn.teaching.sigmoids.expected import Assessed, analysis_results, picks
from excel_nn.teaching.sigmoids.known import SAME_FIT, from_row, titles
from excel_nn.teaching.sigmoids.spec import NUMBER, SHARE, Coefficient, CoefficientRows, curve_values, quality_results

STORED = Rule(-1e80, 1e80)


def stored(row: list[float]) -> list[float]:
    return [stored_number(min(max(each, STORED.low), STORED.high)) for each in row]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ReportedCurve(_Part):
    """It has the next `rows` of the data. `known` is its row of `uncertainty`."""

    name: str
    rows: int
    coefficients: CoefficientRows
    baseline: Coefficient
    known: list[Annotated[float, obeying(STORED)]]

    @model_validator(mode="after")
    def _is_whole(self) -> "ReportedCurve":
        if len(self.known) != len(titles(len(self.coefficients))):
            raise ValueError("has an uncertainty of the wrong length")
        return self


class Report(_Part):
    """Of the rows that were left out, it has the count and the first numbers."""

    curves: list[ReportedCurve] = Field(min_length=1)
    by: str
    top: float | None
    bottom: float | None
    weights: Literal["equal", "relative"]
    chose_log_x: bool
    shares: list[Annotated[float, obeying(SHARE)]]
    unknowns: list[Unknown]
    new_x: list[Annotated[float, obeying(NUMBER)]]
    rows_left_out: int
    lines_left_out: list[int]
    columns_left_out: list[str]
    groups_left_out: list[str]

    def model(self, log_x: bool) -> Model:
        return Model(log_x, self.top, self.bottom, self.weights)

    @property
    def spans(self) -> list[slice]:
        ends = np.cumsum([curve.rows for curve in self.curves]).tolist()
        return list(map(slice, [0, *ends], ends))

    def expect(self, inputs: Inputs, log_x: bool) -> Results:
        each = inputs["coefficients"].reshape(len(self.curves), -1, 3), inputs["baseline"].ravel().tolist()
        curves = [Curve(rows, baseline, log_x) for rows, baseline in zip(*each, strict=True)]
        y = inputs["data_y"]
        x = np.where(np.isnan(y), np.nan, inputs["data_x"])
        y_range = float(np.ptp(y[~np.isnan(x)]))
        fitted = _joined(
            [curve_values(curve, x[span], y_range) for curve, span in zip(curves, self.spans, strict=True)]
        )
        assessed = []
        for curve, span, row in zip(curves, self.spans, inputs["uncertainty"], strict=True):
            known, jumps = from_row(curve, row)
            rss = float(np.nansum((y - fitted.values)[span] ** 2))
            is_current = abs(rss - row[0]) <= SAME_FIT * row[0] + len(y) * (TOLERANCE * y_range) ** 2
            assessed.append(Assessed(known if is_current else None, jumps))
        new_x = inputs["new_x"]
        rows = zip(new_x.reshape(-1, 1), picks(inputs, "new", len(new_x), len(curves)), strict=True)
        new = [curve_values(curves[n or 0], x * np.nan if n is None else x, y_range) for x, n in rows]
        results = quality_results(fitted, y) | {"new_y": _joined(new)}
        return results | analysis_results(assessed, inputs, y_range, leeway=1e-7)


def _joined(parts: list[Within]) -> Within:
    values: Floats = np.hstack([part.values for part in parts])
    return Within(values, np.hstack([part.tolerance for part in parts]))
