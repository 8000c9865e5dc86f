"""What `fit --json` prints."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from excel_nn.cli.curve_figures import is_on_calendar
from excel_nn.xlsx.days import moment

if TYPE_CHECKING:
    from excel_nn import Estimate, Fitted, Grouped, Jump, Reading

_FIGURES = ("baseline", "baseline_error", "rss", "rmse", "r_squared", "rows", "log_x", "method", "steps")


def _plain(found: Estimate | None) -> dict[str, Any] | None:
    return None if found is None else vars(found)


def _place(found: Estimate | Jump | Reading | None, kind: str) -> dict[str, Any] | None:
    if found and found.value is not None and kind != "time" and is_on_calendar(found.value, kind):
        date = moment(round(found.value)).date() if kind == "date" else moment(found.value)
        return vars(found) | {"date": date.isoformat()}
    return None if found is None else vars(found)


def document(fitted: Fitted) -> dict[str, Any]:
    curve, kind = fitted.curve, fitted.x_kind
    return {
        "formula": fitted.formula,
        "sigmoids": curve.count,
        "coefficients": curve.coefficients.tolist(),
        "standard_errors": [
            [None if math.isnan(each) else each for each in row] for row in curve.standard_errors.tolist()
        ],
        **{name: getattr(curve, name) for name in _FIGURES},
        "weights": curve.sample.model.weights,
        "is_poor": curve.uncertainty.is_poor,
        "widening": curve.uncertainty.widening,
        "midpoints": [_place(found, kind) for found in curve.midpoints],
        "slopes": list(map(_plain, curve.slopes)),
        "plateaus": list(map(_plain, curve.plateaus)),
        "top": _plain(curve.top),
        "bottom": _plain(curve.bottom),
        "shares": {f"{percent:g}": _place(found, kind) for percent, found in fitted.shares.items()},
        "unknowns": [vars(unknown) | (_place(found, kind) or {}) for unknown, found in fitted.unknowns],
        "predictions": [{"x": x} | vars(found) for x, found in fitted.predictions],
        "x_kind": kind,
        "data": vars(fitted.data),
        "workbook": fitted.path,
    }


def grouped_document(grouped: Grouped) -> dict[str, Any]:
    return {
        "groups": {name: document(fitted) for name, fitted in grouped.groups.items()},
        "not_fitted": grouped.not_fitted,
        "by": grouped.by,
        "data": vars(grouped.data),
        "workbook": grouped.path,
    }
