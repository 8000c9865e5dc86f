"""What `fit` and `live` print."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from typer import echo

from excel_nn.api.fitting import Fitted, Grouped
from excel_nn.cli.curve_documents import document, grouped_document
from excel_nn.cli.curve_figures import duration, interval, number, place, show_table, with_error
from excel_nn.cli.reports import show_json, show_left_out, show_rows_used
from excel_nn.curves.advice import outlier, scatter_grows
from excel_nn.curves.uncertainty import Estimate, Jump, Reading
from excel_nn.tables.curve_columns import NOT_CHOSEN

if TYPE_CHECKING:
    from excel_nn import Fit, Trained
    from excel_nn.tables import Selection

_UNDETERMINED = "not determined by the data"
_EXACT = 1 - 1e-8


def _sentence(found: Estimate | Jump | None, kind: str = "number") -> str:
    if found is None:
        return _UNDETERMINED
    if isinstance(found, Jump):
        about = "" if found.value is None else f"about {place(found.value, kind, found.before - found.after, 3)}, "
        between = f"between {place(found.after, kind, 1e30)} and {place(found.before, kind, 1e30)}"
        return f"{about}{between}; too few points show the slope"
    if not found.error:
        return f"{found.value:.12g}, fixed"
    error = f"{found.error:.2g}" if kind == "number" else duration(found.error)
    return f"{place(found.value, kind, found.error)} ± {error}, 95% interval {interval(found.low, found.high, kind)}"


def _cells(found: Estimate | Jump | Reading | None, kind: str = "number") -> list[str]:
    """A value and its interval, for a table."""
    if found is None:
        return ["?", ""]
    low, high = (found.after, found.before) if isinstance(found, Jump) else (found.low, found.high)
    if low is None or high is None:
        return ["?", ""]
    value = "?" if found.value is None else place(found.value, kind, (high - low) / 4, digits=4)
    return [value, "fixed" if low == high else interval(low, high, kind)]


def _brief(found: Estimate | Jump | Reading | None, kind: str = "number") -> str:
    value, between = _cells(found, kind)
    return f"{value} ({between})" if between else value


def _slope_name(curve: Fit) -> str:
    return "Hill slope" if curve.log_x else "Slope"


def _advice(fitted: Fitted) -> Iterator[str]:
    curve, known, kind = fitted.curve, fitted.curve.uncertainty, fitted.x_kind
    if known.is_poor:
        yield "The curve fits these data poorly, so nothing is read off it."
    if curve.r_squared >= _EXACT:
        return
    if known.widening > 1 and not known.is_poor:
        yield f"Neighbouring rows miss the curve the same way, so the errors were widened {known.widening:.1f} times."
    values, is_relative = curve.predict(curve.x), curve.sample.model.weights == "relative"
    if (row := outlier((curve.y - values) / (curve.y if is_relative else 1))) is not None:
        yield f"The point x = {place(curve.x[row], kind)}, y = {curve.y[row]:.12g} is far off the curve. Is it right?"
    elif not is_relative and scatter_grows(values, curve.y - values):
        yield "The scatter grows with y. If it is a steady share of y, add --weights relative."


def _show_coefficients(curve: Fit) -> None:
    is_sum, x = curve.count > 1, "ln x" if curve.log_x else "x"
    echo(f"\ny = {'Σ ' * is_sum}c1/(1+exp(-c2*({x}+c3))) + c4, with standard errors:")
    for index, (row, errors) in enumerate(zip(curve.coefficients, curve.standard_errors, strict=True), 1):
        figures = (f"c{n} = {figure}" for n, figure in enumerate(map(with_error, row, errors), 1))
        echo("  " + f"Sigmoid {index}:  " * is_sum + "   ".join(figures))
    echo(f"  c4 = {with_error(curve.baseline, curve.baseline_error)}\n")


def _show_what_was_fitted(fitted: Fitted, data: Selection, each: str = "") -> None:
    curve = fitted.curve
    against = f"{'the logarithm of ' * curve.log_x}'{data.features[0]}'"
    what = "one sigmoid" if curve.count == 1 else f"a sum of {curve.count} sigmoids"
    how = "least squares" if curve.method == "best" else f"{curve.steps:,} trial steps"
    how += " with relative weights" * (curve.sample.model.weights == "relative")
    echo(f"Fitted '{data.target}' against {against} with {what}{each}, by {how}.")
    if fitted.chose_log_x:
        echo("  x goes up by ratios, as doses do, so its logarithm was taken. --no-log-x overrules that")
    show_rows_used(data)
    if not each:
        echo(f"  x runs from {place(curve.x.min(), fitted.x_kind)} to {place(curve.x.max(), fitted.x_kind)}")
    show_left_out(data)


def _show_curve(fitted: Fitted) -> None:
    curve, kind = fitted.curve, fitted.x_kind
    _show_what_was_fitted(fitted, fitted.data)
    echo(f"\nFormula, for an x in A2:\n{fitted.formula}")
    _show_coefficients(curve)
    for index, (found, slope) in enumerate(zip(curve.midpoints, curve.slopes, strict=True), 1):
        numbered = f" {index}" * (curve.count > 1)
        echo(f"Midpoint{numbered}: {_sentence(found, kind)}")
        if isinstance(found, Estimate):
            echo(f"{_slope_name(curve)}{numbered}: {_sentence(slope)}")
    for percent, reading in fitted.shares.items():
        value, between = _cells(reading, kind)
        if between:
            echo(f"x at {percent:g}% of the way: {value}, 95% interval {between}{reading.flag and '; '}{reading.flag}")
    for side, level in enumerate(curve.plateaus):
        role = (" (the bottom)", " (the top)")[side == curve.uncertainty.top_side] * (curve.count == 1)
        echo(f"{('Left', 'Right')[side]} plateau: {_sentence(level)}{role}")
    echo(f"RMSE: {curve.rmse:.6g}\nR²: {curve.r_squared:.6f}")
    for advice in _advice(fitted):
        echo(f"\n{advice}")


def _row_of(name: str, fitted: Fitted) -> list[str]:
    curve, kind = fitted.curve, fitted.x_kind
    pairs = zip(curve.midpoints, curve.slopes, strict=True)
    figures = [text for midpoint, slope in pairs for text in (_brief(midpoint, kind), _brief(slope))]
    figures += [_brief(curve.top), _brief(curve.bottom), *(_brief(it, kind) for it in fitted.shares.values())]
    notes = ["poor fit"] * curve.uncertainty.is_poor + ["a jump"] * any(isinstance(it, Jump) for it in curve.midpoints)
    notes += [f"{percent:g}% is {it.flag}" for percent, it in fitted.shares.items() if it.flag and it.value is not None]
    return [name, str(curve.rows), *figures, f"{curve.r_squared:.4f}", "; ".join(notes)]


def _show_groups(grouped: Grouped) -> None:
    first, by = next(iter(grouped.groups.values())), ", ".join(grouped.by)
    _show_what_was_fitted(first, grouped.data, f" for each of {len(grouped.groups):,} groups")
    for name, why in grouped.not_fitted.items():
        echo(f"  Left out group '{name}': {why}")
    echo(f"\nIn brackets, 95% intervals. ? is {_UNDETERMINED}.")
    titles = [by, "Rows", *["Midpoint", _slope_name(first.curve)] * first.curve.count, "Top", "Bottom"]
    titles += [*(f"x at {percent:g}%" for percent in first.shares), "R²", "Note"]
    show_table([titles, *(_row_of(name, fitted) for name, fitted in grouped.groups.items())])


def _show_readings(groups: dict[str, Fitted]) -> None:
    unknowns = [
        [name, it.name, "" if it.y is None else number(it.y), f"{it.dilution:g}", *_cells(x, fitted.x_kind), x.flag]
        for name, fitted in groups.items()
        for it, x in fitted.unknowns
    ]
    if unknowns:
        echo("\nx from y, times the dilution:")
        show_table([["Group", "Unknown", "y", "Dilution", "x", "95% interval", "Note"], *unknowns])
    predictions = [
        [name, place(x, fitted.x_kind), *_cells(y), y.flag]
        for name, fitted in groups.items()
        for x, y in fitted.predictions
    ]
    if predictions:
        echo("\nPredictions:")
        show_table([["Group", "x", "y", "95% of new rows", "Note"], *predictions])


def show_fitted(result: Fitted | Grouped, as_json: bool) -> None:
    if as_json:
        show_json(grouped_document(result) if isinstance(result, Grouped) else document(result))
        return
    if isinstance(result, Grouped):
        _show_groups(result)
    else:
        _show_curve(result)
    _show_readings(result.groups if isinstance(result, Grouped) else {"": result})
    if NOT_CHOSEN in result.data.columns_left_out.values():
        echo(
            "\nTo fit other columns, name them with --x and --y. Replicates are pooled with --y A,B; "
            "--by columns gives each column its own curve."
        )
    if result.path:
        echo(f"\nWrote {result.path}; its formulas agree with NumPy.")


def show_trained(trained: Trained, as_json: bool) -> None:
    if as_json:
        show_json(asdict(trained))
        return
    how = "Least squares" if trained.method == "best" else f"{trained.steps:,} trial steps"
    how += ", until interrupted," * trained.interrupted
    if trained.rmse != trained.rmse_before:
        echo(f"{how} took the RMSE from {trained.rmse_before:.6g} to {trained.rmse:.6g}.")
    else:
        echo(f"{how} found nothing better, so the coefficients stay, with an RMSE of {trained.rmse:.6g}.")
    echo(f"The sheet's own RMSE is {trained.sheet_rmse:.6g}, which agrees with Python's.")
    echo(f"Saved {trained.path}." if trained.saved else "The workbook has not been saved.")
