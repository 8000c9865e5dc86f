"""The fit that `sigmoid-autofit` makes in its cells: three starts, and a fixed number of damped steps from each.

Each choice has a margin far above rounding error, so that every engine takes the same path.
"""

from typing import NamedTuple

import numpy as np

from excel_nn.curves.curve import Curve, Units, measured
from excel_nn.curves.polish import FARTHEST_SIGNAL
from excel_nn.reference import Floats
from excel_nn.reference.activations import sigmoid

# Slopes and centres, for x from 0 to 1.
GRID = [(3, -0.5), (3, 0.5), (3, 1.5), (10, 0), (10, 0.2), (10, 0.4), (10, 0.6), (10, 0.8), (10, 1)]
STEPS = 16
LEAST_SLOPE, MOST_SLOPE = 0.02, 1e5
LONGEST_STRETCH = 2
# A start at a jump spans this much signal across the gap. A gap to x = 0 on a log scale counts from LEFT_EDGE.
JUMP_SIGNAL, LEFT_EDGE = 4, -0.1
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


def _probe(t: Floats, v: Floats, slope: float, centre: float) -> _Probe:
    turned = _turned(slope, centre)
    value = sigmoid(turned * (t - centre))
    height = np.cov(value, v, bias=True)[0, 1] / value.var()
    curve = Curve(np.array([[height, turned, -centre]]), v.mean() - height * value.mean())
    return _Probe(slope, centre, curve, curve.rss_on(t, v) / len(t))


def _step(t: Floats, v: Floats, kept: _Probe, damping: float) -> _Probe:
    signal = kept.curve.signals(t)[:, 0]
    value = sigmoid(signal)
    bend = kept.curve.coefficients[0, 0] * value * (1 - value)
    derivatives = np.column_stack([bend * signal, bend])
    basis = np.linalg.qr(np.column_stack([np.ones(len(t)), value])).Q
    derivatives -= basis @ (basis.T @ derivatives)
    matrix = derivatives.T @ derivatives / len(t) + (damping * kept.error + LEAST_DAMPING) * np.eye(2)
    stretch, shift = np.linalg.solve(matrix, derivatives.T @ (v - kept.curve.at(t)) / len(t))
    slope = np.clip(kept.slope * np.exp(np.clip(stretch, -LONGEST_STRETCH, LONGEST_STRETCH)), LEAST_SLOPE, MOST_SLOPE)
    centre = kept.centre - shift / (slope * np.sign(kept.curve.coefficients[0, 1]))
    return _probe(t, v, slope, np.clip(centre, -FARTHEST_SIGNAL / slope, 1 + FARTHEST_SIGNAL / slope))


def _descend(t: Floats, v: Floats, kept: _Probe) -> _Probe:
    damping = FIRST_DAMPING
    for _ in range(STEPS):
        tried = _step(t, v, kept, damping)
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


def fit_in_cells(position: Floats, y: Floats, log_x: bool) -> Curve:
    axis = measured(position)
    units = Units(axis.min(), np.ptp(axis), y.min(), np.ptp(y))
    t, v = units.scaled_x(position), units.scaled_y(y)
    gentle = min((_probe(t, v, *start) for start in GRID), key=lambda probe: np.round(probe.error, DIGITS))
    winner = _descend(t, v, gentle)
    for start in _jumps(t, v):
        if (rival := _descend(t, v, _probe(t, v, *start))).beats(winner):
            winner = rival
    return units.restored(winner.curve, log_x)
