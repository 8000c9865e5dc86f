"""The fit that `sigmoid-autofit` makes in its cells: three starts, and a fixed number of damped steps from each.

Each choice has a margin far above rounding error, so that every engine takes the same path.
"""

from typing import NamedTuple

import numpy as np

from excel_nn.curves.curve import Curve, Units, positions
from excel_nn.curves.polish import FARTHEST_SIGNAL
from excel_nn.curves.sample import LEFT_EDGE, Sample
from excel_nn.reference import Floats
from excel_nn.reference.activations import sigmoid

# Slopes and centres, for x from 0 to 1.
GRID = [(3, -0.5), (3, 0.5), (3, 1.5), (10, 0), (10, 0.2), (10, 0.4), (10, 0.6), (10, 0.8), (10, 1)]
STEPS = 16
LEAST_SLOPE, MOST_SLOPE = 0.02, 1e5
LONGEST_STRETCH = 2
# A start at a jump spans this much signal across the gap.
JUMP_SIGNAL = 4
FIRST_DAMPING, EASING, BRAKING, LEAST_DAMPING = 0.1, 0.25, 8, 1e-10
# A sigmoid is turned round once its signal at the first point passes this. Not 1, which tidy data hit exactly.
TURNING_SIGNAL = 1.01
SAME_X, DIGITS = 1e-9, 9
RELATIVE_GAIN, ABSOLUTE_GAIN = 1e-9, 1e-15


class _Probe(NamedTuple):
    slope: float
    centre: float
    curve: Curve
    error: float

    def beats(self, other: "_Probe") -> bool:
        return self.error < other.error * (1 - RELATIVE_GAIN) - ABSOLUTE_GAIN


def _turned(slope: float, centre: float) -> float:
    return -slope if -slope * centre > TURNING_SIGNAL else slope


class _Rows(NamedTuple):
    """With the pins. The weights of the others add up to 1."""

    t: Floats
    v: Floats
    weights: Floats


def _probe(rows: _Rows, slope: float, centre: float) -> _Probe:
    t, v, weights = rows
    turned = _turned(slope, centre)
    value = sigmoid(turned * (t - centre))
    mean, mean_v = (float(np.average(each, weights=weights)) for each in (value, v))
    height = weights @ ((value - mean) * (v - mean_v)) / (weights @ (value - mean) ** 2)
    curve = Curve(np.array([[height, turned, -centre]]), float(mean_v - height * mean))
    return _Probe(slope, centre, curve, float(weights @ (v - curve.at(t)) ** 2))


def _step(rows: _Rows, kept: _Probe, damping: float) -> _Probe:
    t, v, root = rows.t, rows.v, np.sqrt(rows.weights)
    signal = kept.curve.signals(t)[:, 0]
    value = sigmoid(signal)
    bend = root * kept.curve.coefficients[0, 0] * value * (1 - value)
    derivatives = np.column_stack([bend * signal, bend])
    basis = np.linalg.qr(np.column_stack([root, root * value])).Q
    derivatives -= basis @ (basis.T @ derivatives)
    matrix = derivatives.T @ derivatives + (damping * kept.error + LEAST_DAMPING) * np.eye(2)
    stretch, shift = np.linalg.solve(matrix, derivatives.T @ (root * (v - kept.curve.at(t))))
    slope = np.clip(kept.slope * np.exp(np.clip(stretch, -LONGEST_STRETCH, LONGEST_STRETCH)), LEAST_SLOPE, MOST_SLOPE)
    centre = kept.centre - shift / (slope * np.sign(kept.curve.coefficients[0, 1]))
    return _probe(rows, slope, np.clip(centre, -FARTHEST_SIGNAL / slope, 1 + FARTHEST_SIGNAL / slope))


def _descend(rows: _Rows, kept: _Probe) -> _Probe:
    damping = FIRST_DAMPING
    for _ in range(STEPS):
        tried = _step(rows, kept, damping)
        kept, damping = (tried, damping * EASING) if tried.beats(kept) else (kept, damping * BRAKING)
    return kept


def _jumps(t: Floats, v: Floats) -> list[tuple[float, float]]:
    """Steep starts in the two gaps where a plain step would explain most."""
    is_left = t <= t[:, np.newaxis] + SAME_X
    lefts, rights = is_left.sum(axis=1), (~is_left).sum(axis=1)
    gains = np.where(
        rights > 0, np.round((is_left @ (v - v.mean())) ** 2 / (lefts * np.maximum(rights, 1)), DIGITS), -1
    )
    first = gains.argmax()
    starts = []
    for row in (first, np.where(lefts == lefts[first], -1, gains).argmax()):
        low, high = max(t[row], LEFT_EDGE), np.sort(t)[min(lefts[row], len(t) - 1)]
        starts.append((JUMP_SIGNAL / max(high - low, JUMP_SIGNAL / MOST_SLOPE), (low + high) / 2))
    return starts


def fit_in_cells(sample: Sample) -> Curve:
    position, y = positions(sample.x, sample.model.log_x), sample.y
    units = Units(sample.units.x_origin, sample.units.x_unit, y.min(), sample.y_range)
    each = (sample.weights / sample.counts)[np.searchsorted(sample.position, position)]
    places, levels, weights = sample.pinned(position, y, each)
    rows = _Rows(units.scaled_x(places), units.scaled_y(levels), weights / each.sum())
    gentle = min((_probe(rows, *start) for start in GRID), key=lambda probe: np.round(probe.error, DIGITS))
    winner = _descend(rows, gentle)
    for start in _jumps(rows.t[: len(y)], rows.v[: len(y)]):
        if (rival := _descend(rows, _probe(rows, *start))).beats(winner):
            winner = rival
    return sample.snapped(units.restored(winner.curve, sample.model.log_x))
