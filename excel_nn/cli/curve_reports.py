"""What `fit` and `live` print."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from typer import echo

from excel_nn.cli.reports import show_json, show_left_out, show_rows_used
from excel_nn.curves.advice import outlier, suits_logarithms
from excel_nn.curves.uncertainty import Estimate, Jump
from excel_nn.tables.paired import NOT_CHOSEN
from excel_nn.xlsx.days import moment

if TYPE_CHECKING:
    from excel_nn import Fit, Fitted, Trained

_UNDETERMINED = "not determined by the data"
_EXACT = 1 - 1e-8
_LAST_DAY = 2_958_465  # 31 December 9999


def _number(value: float, error: float = math.inf) -> str:
    """Six digits, or more where the error is smaller than those."""
    needed = math.ceil(math.log10(abs(value) / error)) + 1 if value and 0 < error < math.inf else 0
    return f"{value:.{min(max(6, needed), 12)}g}"


def _with_error(value: float, error: float) -> str:
    return f"{_number(value, error)} " + ("(not determined)" if math.isnan(error) else f"± {error:.2g}")


def _place(value: float, kind: str, error: float = 0) -> str:
    if kind == "number" or abs(value) > _LAST_DAY or value < -600_000:
        return f"{value:.12g}" if not error else _number(value, error)
    if kind == "time":
        minutes, hundredths = divmod(round(value * 8_640_000), 6000)
        return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}".removesuffix(".00")
    day = moment(round(value) if kind == "date" else value)
    return f"{day.day} {day:%B %Y}" + ("" if kind == "date" else f", {day:%H:%M:%S}")


def _duration(days: float) -> str:
    units = (("days", 1), ("hours", 24), ("minutes", 1440))
    unit, per_day = next((pair for pair in units if days * pair[1] >= 0.1), ("seconds", 86_400))
    return f"{float(f'{days * per_day:.2g}'):g} {unit}"


def _midpoint(found: Estimate | Jump | None, kind: str) -> str:
    if found is None:
        return _UNDETERMINED
    if isinstance(found, Jump):
        return f"between {_place(found.after, kind)} and {_place(found.before, kind)}; too few points show the slope"
    error = f"{found.error:.2g}" if kind == "number" else _duration(found.error)
    return f"{_place(found.value, kind, found.error)} ± {error}"


def _midpoint_document(found: Estimate | Jump | None, kind: str) -> dict[str, Any] | None:
    if isinstance(found, Estimate) and kind in ("date", "datetime") and -600_000 < found.value < _LAST_DAY:
        date = moment(round(found.value)).date() if kind == "date" else moment(found.value)
        return asdict(found) | {"date": date.isoformat()}
    return asdict(found) if found else None


def _document(fitted: Fitted) -> dict[str, Any]:
    curve = fitted.curve
    figures = ("baseline", "baseline_error", "rss", "rmse", "r_squared", "rows", "log_x", "method", "steps")
    return {
        "formula": fitted.formula,
        "sigmoids": curve.count,
        "coefficients": curve.coefficients.tolist(),
        "standard_errors": [
            [None if math.isnan(each) else each for each in row] for row in curve.standard_errors.tolist()
        ],
        **{name: getattr(curve, name) for name in figures},
        "midpoints": [_midpoint_document(found, fitted.x_kind) for found in curve.midpoints],
        "plateaus": [found and asdict(found) for found in curve.plateaus],
        "x_kind": fitted.x_kind,
        "data": asdict(fitted.data),
        "workbook": fitted.path,
    }


def _advice(fitted: Fitted) -> Iterator[str]:
    curve, kind = fitted.curve, fitted.x_kind
    if NOT_CHOSEN in fitted.data.columns_left_out.values():
        yield "To fit other columns, name them with --x and --y. Replicates are pooled with --y A,B."
    if kind == "number" and not curve.log_x and suits_logarithms(curve.x):
        yield "x is spread over several decades. If it is a dose, add --log-x."
    if curve.r_squared < _EXACT and (row := outlier(curve.y - curve.predict(curve.x))) is not None:
        yield f"The point x = {_place(curve.x[row], kind)}, y = {curve.y[row]:.12g} is far off the curve. Is it right?"


def _show_coefficients(curve: Fit) -> None:
    is_sum, x = curve.count > 1, "ln x" if curve.log_x else "x"
    echo(f"\ny = {'Σ ' * is_sum}c1/(1+exp(-c2*({x}+c3))) + c4, with standard errors:")
    for index, (row, errors) in enumerate(zip(curve.coefficients, curve.standard_errors, strict=True), 1):
        figures = (f"c{n} = {figure}" for n, figure in enumerate(map(_with_error, row, errors), 1))
        echo("  " + f"Sigmoid {index}:  " * is_sum + "   ".join(figures))
    echo(f"  c4 = {_with_error(curve.baseline, curve.baseline_error)}\n")


def show_fitted(fitted: Fitted, as_json: bool) -> None:
    if as_json:
        show_json(_document(fitted))
        return
    curve, data, kind = fitted.curve, fitted.data, fitted.x_kind
    against = f"{'the logarithm of ' * curve.log_x}'{data.features[0]}'"
    what = "one sigmoid" if curve.count == 1 else f"a sum of {curve.count} sigmoids"
    how = "least squares" if curve.method == "best" else f"{curve.steps:,} trial steps"
    echo(f"Fitted '{data.target}' against {against} with {what}, by {how}.")
    show_rows_used(data)
    echo(f"  x runs from {_place(curve.x.min(), kind)} to {_place(curve.x.max(), kind)}")
    show_left_out(data)
    echo(f"\nFormula, for an x in A2:\n{fitted.formula}")
    _show_coefficients(curve)
    for index, found in enumerate(curve.midpoints, 1):
        echo(f"Midpoint{f' {index}' * (curve.count > 1)}: {_midpoint(found, kind)}")
    for side, level in zip(("Left", "Right"), curve.plateaus, strict=True):
        echo(f"{side} plateau: {_with_error(level.value, level.error) if level else _UNDETERMINED}")
    echo(f"RMSE: {curve.rmse:.6g}\nR²: {curve.r_squared:.6f}")
    for advice in _advice(fitted):
        echo(f"\n{advice}")
    if fitted.path:
        echo(f"\nWrote {fitted.path}; its formulas agree with NumPy.")


def show_trained(trained: Trained, as_json: bool) -> None:
    if as_json:
        show_json(asdict(trained))
        return
    how = "Least squares" if trained.method == "best" else f"{trained.steps:,} trial steps"
    how += ", until interrupted," * trained.interrupted
    if trained.rmse < trained.rmse_before:
        echo(f"{how} took the RMSE from {trained.rmse_before:.6g} to {trained.rmse:.6g}.")
    else:
        echo(f"{how} found nothing better, so the coefficients stay, with an RMSE of {trained.rmse:.6g}.")
    echo(f"The sheet's own RMSE is {trained.sheet_rmse:.6g}, which agrees with Python's.")
    echo(f"Saved {trained.path}." if trained.saved else "The workbook has not been saved.")
