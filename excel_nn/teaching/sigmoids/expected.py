"""What NumPy expects of a curve's estimates, unknowns and predictions. Each table is laid out as its cells are."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from excel_nn.curves.uncertainty import Estimate, Reading, Uncertainty
from excel_nn.reference import Floats
from excel_nn.teaching.lesson import Inputs, Results, Within
from excel_nn.teaching.sigmoids.readings import ABOVE, BELOW, EMPTY, FINE, FLAT, NO_CURVE, OUTSIDE

_OUTCOMES = {
    "": FINE,
    "outside the data": OUTSIDE,
    "above the curve": ABOVE,
    "below the curve": BELOW,
    "on a plateau": FLAT,
    "no usable curve": NO_CURVE,
}
# An error comes out of a factor that may be nearly singular, and so has fewer right digits than a value.
_OF_THE_WIDTH = 1e-3

# A row of figures, and the size against which its numbers are compared.
_Row = tuple[list[float], float]


class Assessed(NamedTuple):
    """`known` is None where it has gone out of date. `jumps` has the ends of each, equal if there are none."""

    known: Uncertainty | None
    jumps: Sequence[tuple[float, float]]


def _x_size(known: Uncertainty, x: float) -> float:
    return abs(x) * max(1, known.last - known.first) if known.curve.log_x else known.last - known.first + 1e-6 * abs(x)


def _feature(found: Estimate | Reading | None, has_interval: bool = True) -> list[float]:
    if found is None or found.value is None or found.low is None or found.high is None:
        return [0] * 5
    return [1, 1, found.value, found.low, found.high] if has_interval else [1, 0, found.value, 0, 0]


def _features(
    known: Uncertainty, jumps: Sequence[tuple[float, float]], shares: Floats, y_range: float
) -> Iterator[_Row]:
    for index, (after, before) in enumerate(jumps):
        row = _feature(known.midpoint(index))
        if known.has_midpoint[index] and known.is_jump[index]:
            value = known.x_of(-known.curve.coefficients[index, 2]) * known.is_placed[index]
            row = [known.is_placed[index], after < before, value, after, before]
        yield row, _x_size(known, max(row[2:]))
        yield _feature(known.slope(index)), abs(known.curve.coefficients[index, 1])
    for side in (known.top_side, 1 - known.top_side):
        row = _feature(known.plateau(side), known.pins[side] is None)
        yield row, y_range + 1e-6 * abs(row[2])
    for percent in shares.tolist():
        row = _feature(known.x_at(percent))
        yield row, _x_size(known, row[2])


def _reading(found: Reading) -> list[float]:
    return [_OUTCOMES[found.flag], found.value or 0, found.low or 0, found.high or 0]


def _table(rows: Sequence[_Row], leeway: float) -> Within:
    values = np.array([row for row, _ in rows], np.float64)
    tolerances = np.zeros_like(values)
    sizes = np.array([size for _, size in rows])
    tolerances[:, -3:] = (leeway * sizes + _OF_THE_WIDTH * np.abs(values[:, -1] - values[:, -2]))[:, np.newaxis]
    return Within(values, tolerances)


def picks(inputs: Inputs, name: str, rows: int, curves: int) -> list[int | None]:
    """The index of the curve that each row of a list is read off."""
    if curves == 1:
        return [0] * rows
    return [None if math.isnan(number) else int(number) - 1 for number in inputs[f"{name}_curve"].tolist()]


def analysis_results(curves: Sequence[Assessed], inputs: Inputs, y_range: float, leeway: float) -> Results:
    """`leeway` is the share by which the coefficients may differ."""
    count = len(curves[0].jumps)
    shares = inputs["share"].ravel() if count == 1 else np.empty(0)
    nothing: list[_Row] = [([0] * 5, 0)] * (2 * count + 2 + len(shares))
    features = [
        row for known, jumps in curves for row in (_features(known, jumps, shares, y_range) if known else nothing)
    ]

    def known_for(name: str, values: Floats) -> Iterator[Uncertainty | None]:
        return (
            None if index is None else curves[index].known for index in picks(inputs, name, len(values), len(curves))
        )

    def predicted(x: float, known: Uncertainty | None) -> _Row:
        if math.isnan(x) or not known or (x < 0 and known.curve.log_x):
            return [EMPTY if math.isnan(x) else NO_CURVE, 0, 0, 0], 0
        row = _reading(known.y_from(np.array([x]))[0])
        return row, y_range + abs(row[1])

    def read(y: float, dilution: float, known: Uncertainty | None) -> _Row:
        if math.isnan(y) or not known:
            return [EMPTY if math.isnan(y) else NO_CURVE, 0, 0, 0], 0
        factor = 1 if math.isnan(dilution) else dilution
        row = _reading(known.x_from(y, factor))
        return row, factor * _x_size(known, row[1] / factor)

    new_x = inputs["new_x"]
    results = {
        "estimates": _table(features, leeway),
        "new_figures": _table(list(map(predicted, new_x.tolist(), known_for("new", new_x))), leeway),
    }
    if count == 1:
        ys = inputs["unknown_y"]
        rows = map(read, ys.tolist(), inputs["dilution"].tolist(), known_for("unknown", ys))
        results["unknown_figures"] = _table(list(rows), leeway)
    return results
