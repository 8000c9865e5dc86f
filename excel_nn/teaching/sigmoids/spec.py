"""The keys that describe a curve's data, and what NumPy expects of a curve on them."""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from excel_nn.basics.errors import InputError
from excel_nn.curves.curve import MAX_SIGMOIDS, Curve, positions
from excel_nn.curves.sample import LARGEST_NUMBER, Model, Sample
from excel_nn.reference import Floats
from excel_nn.reference.activations import sigmoid
from excel_nn.sheet import Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.tables import Table, XKind, paired
from excel_nn.teaching.lesson import TOLERANCE, FromTable, Inputs, Lesson, Results, Within, obeying
from excel_nn.teaching.samples import Heading
from excel_nn.teaching.sigmoids.pooling import column_that_splits

NUMBER = Rule(-LARGEST_NUMBER, LARGEST_NUMBER)
SHARE = Rule(0.01, 99.99)
COEFFICIENT = Rule(-1e60, 1e60)
# Spreadsheets round a difference to zero below about 4e-15 of its terms.
ROUNDING = 1e-14

Coefficient = Annotated[float, obeying(COEFFICIENT)]


def _in_rows(given: Any) -> Any:
    """On the command line the rows may be run together."""
    is_flat = isinstance(given, list) and not any(isinstance(item, list) for item in given)
    return [given[start : start + 3] for start in range(0, len(given), 3)] if is_flat else given


def _three_each(rows: list[list[float]]) -> list[list[float]]:
    if not 1 <= len(rows) <= MAX_SIGMOIDS or {len(row) for row in rows} != {3}:
        raise ValueError(f"must be 1 to {MAX_SIGMOIDS} rows of c1, c2 and c3, such as [[4, 2, -2.5]]")
    return rows


CoefficientRows = Annotated[list[list[Coefficient]], BeforeValidator(_in_rows), AfterValidator(_three_each)]


class CurveLesson(Lesson):
    is_tool = True

    data_x: list[Annotated[float, obeying(NUMBER)]]
    data_y: list[Annotated[float, obeying(NUMBER)]]
    x_name: Heading = Field("x")
    y_name: Heading = Field("y")
    x_kind: XKind = "number"

    @field_validator("data_y")
    @classmethod
    def _can_be_fitted(cls, y: list[float], info: ValidationInfo) -> list[float]:
        if "data_x" in info.data:
            require_rows_for(1, info.data | {"data_y": y})
        return y

    @classmethod
    def from_table(cls, table: Table, target: str, features: list[str]) -> FromTable:
        if len(features) > 1:
            raise InputError(f"{table.path}: a curve has one column for x, but --features names {len(features)}.")
        data = paired(table, "".join(features), table.split_names(target))
        if not (features and target) and (column := column_that_splits(data)):
            raise InputError(
                f"{table.path}: column '{column}' splits the rows into different curves. Use excel-nn fit --by, "
                "or to fit them as one, give both --features and --target."
            )
        names = {"x_name": data.selection.features[0], "y_name": data.selection.target, "x_kind": data.x_kind}
        return FromTable({"data_x": data.x, "data_y": data.y}, names, data.selection)


def require_rows_for(count: int, keys: dict[str, Any]) -> None:
    try:
        Sample(np.array(keys["data_x"]), np.array(keys["data_y"]), Model(bool(keys.get("log_x"))), count)
    except InputError as error:
        raise ValueError(str(error)) from error


def suiting_the_data(log_x: bool | None, info: ValidationInfo) -> bool | None:
    if log_x and {"data_x", "data_y"} <= info.data.keys():
        require_rows_for(1, info.data | {"log_x": True})
    return log_x


def as_stored(curve: Curve) -> Curve:
    """Rounded as cells hold it."""
    return Curve(np.vectorize(stored_number)(curve.coefficients), stored_number(curve.baseline), curve.log_x)


def filled_rows(inputs: Inputs) -> tuple[Floats, Floats]:
    """The x and y of the rows that have both."""
    is_filled = ~np.isnan(inputs["data_x"] + inputs["data_y"])
    return inputs["data_x"][is_filled], inputs["data_y"][is_filled]


def curve_values(curve: Curve, x: Floats, y_range: float) -> Within:
    """The curve at each x, to 1e-9 of the range of y, plus what rounding its largest term must cost."""
    heights, slopes, shifts = np.abs(curve.coefficients.T)
    signal = curve.signals(positions(x, curve.log_x))
    terms = heights * sigmoid(signal) * (1 + sigmoid(-signal) * slopes * shifts)
    return Within(curve.predict(x), TOLERANCE * y_range + ROUNDING * (terms.sum(axis=-1) + abs(curve.baseline)))


def quality_results(fitted: Within, y: Floats) -> Results:
    """`fitted` is NaN in each row that is not used."""
    residuals = y - fitted.values
    is_used = ~np.isnan(residuals)
    rmse, spread = math.sqrt(np.mean(residuals[is_used] ** 2)), y[is_used].std()
    slack = float(np.nanmax(fitted.tolerance) + ROUNDING * np.abs(y[is_used]).max())
    unexplained = (rmse / spread) ** 2
    return {
        "fitted": fitted,
        "residuals": Within(residuals, slack),
        "rmse": Within(rmse, slack + ROUNDING * len(y) * rmse),
        "r_squared": Within(1 - unexplained, 4 * slack / spread * (1 + unexplained)),
        "rows_used": int(is_used.sum()),
    }


def expected_rmse(curve: Curve, x: Floats, y: Floats) -> Within:
    rmse: Within = quality_results(curve_values(curve, x, float(np.ptp(y))), y)["rmse"]
    return rmse


def curve_results(curve: Curve, inputs: Inputs, leeway: float = 0) -> Results:
    """The results that both fitting templates have. `leeway` is the share by which the coefficients may differ."""
    y = filled_rows(inputs)[1]
    y_range = float(np.ptp(y))
    fitted = curve_values(curve, np.where(np.isnan(inputs["data_y"]), np.nan, inputs["data_x"]), y_range)
    new = curve_values(curve, inputs["new_x"], y_range)
    new_y = Within(new.values, new.tolerance + leeway * (y_range + np.abs(new.values - y.mean())))
    return quality_results(fitted, inputs["data_y"]) | {"new_y": new_y}
