"""Standard errors, and which features of a fitted curve the data determine at all."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from excel_nn.curves.curve import Curve, measured
from excel_nn.reference import Floats
from excel_nn.reference.activations import sigmoid

# A point with a smaller signal than this lies between 1% and 99% of the rise.
_RISING = math.log(99)
_RATES = np.geomspace(0.1, 300, 32)


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float


@dataclass(frozen=True)
class Jump:
    """A rise with too few points on it to show its slope. Its middle lies between these two values of x."""

    after: float
    before: float


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """None, or NaN among `errors`, marks what the data do not determine. `errors` go with the coefficients."""

    errors: Floats
    baseline_error: float
    midpoints: list[Estimate | Jump | None]
    plateaus: tuple[Estimate | None, Estimate | None]


def _student(freedom: int) -> float:
    """Student's t for 95% confidence, to within 2%."""
    return 1.96 + 2.4 / freedom + 3 / freedom**2 + 5.3 / freedom**4


class _Errors:
    """The linearised error of any weighted sum of the coefficients, which go c1, c2, c3 of each sigmoid, then c4."""

    def __init__(self, curve: Curve, position: Floats, y: Floats, is_jump: list[bool]) -> None:
        signal = curve.signals(position)
        value = sigmoid(signal)
        bend = curve.coefficients[:, 0] * value * sigmoid(-signal)
        derivatives = np.stack(
            [value, bend * (position[:, np.newaxis] + curve.coefficients[:, 2]), bend * curve.coefficients[:, 1]], 2
        )
        derivatives[:, is_jump, 1] = 0
        # A jump's place still matters to a point that lies on it.
        derivatives[:, is_jump, 2] *= np.abs(signal[:, is_jump]) < _RISING
        jacobian = np.column_stack([derivatives.reshape(len(y), -1), np.ones(len(y))])
        lengths = np.linalg.norm(jacobian, axis=0)
        self._free = lengths > 0
        left, singular, right = np.linalg.svd(jacobian[:, self._free] / lengths[self._free], full_matrices=False)
        self._spread = right / np.maximum(singular, 1e-14)[:, np.newaxis] / lengths[self._free]
        residuals = y - curve.at(position)
        freedom = len(y) - jacobian.shape[1]
        self.noise = max(math.sqrt(residuals @ residuals / freedom), 1e-12 * float(np.ptp(y)))
        self.student = _student(freedom)
        self.allowed_rss = self.noise**2 * (freedom + self.student**2)
        # Zero at the optimum. Short of it, as after the trial method, the way still to go is an error too.
        self._remaining = residuals @ left

    def of(self, weights: Floats) -> float:
        spread = self._spread @ weights[self._free]
        return math.hypot(self.noise * math.sqrt(spread @ spread), spread @ self._remaining)


def _without(curve: Curve, index: int, position: Floats, y: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis of the baseline and the other sigmoids, and what they leave of y."""
    values = np.delete(sigmoid(curve.signals(position)), index, axis=1)
    others = np.linalg.qr(np.column_stack([values, np.ones(len(y))])).Q
    return others, y - others @ (y @ others)


def _leaves(others: Floats, rest: Floats, column: Floats) -> float:
    """The sum of squares with this column in the missing sigmoid's place."""
    column = column - others @ (column @ others)
    return float(rest @ rest - (column @ rest) ** 2 / (column @ column + 1e-30))


def _places_of_jump(curve: Curve, index: int, position: Floats, y: Floats, allowed_rss: float) -> Floats:
    """Where a plain step, or the middle of a gentler sigmoid, would fit as well as this one."""
    order = np.argsort(position)
    position = position[order]
    others, rest = _without(curve, index, position, y[order])
    lengths = np.arange(1, len(y)) - np.sum(np.cumsum(others, axis=0)[:-1] ** 2, axis=1)
    rss = rest @ rest - np.cumsum(rest)[:-1] ** 2 / np.maximum(lengths, 1e-9)
    fits = (rss <= allowed_rss) & (np.diff(position) > 0)
    axis = measured(position)
    gentler = [
        centre
        for centre in np.linspace(axis[0], axis[-1], 41)
        if any(
            _leaves(others, rest, sigmoid(slope * (position - centre) / np.ptp(axis))) <= allowed_rss
            for slope in (4, 10, 25)
        )
    ]
    return np.concatenate([position[:-1][fits], position[1:][fits], gentler])


def _could_run_on(curve: Curve, position: Floats, y: Floats, allowed_rss: float) -> NDArray[np.bool_]:
    """For each end of the axis and each sigmoid: would an exponential, which never levels off there, fit as well?

    Standard errors miss this when only a few points lie past the rise.
    """
    axis = measured(position)
    t = (position - axis.min()) / np.ptp(axis)
    verdicts = np.zeros((2, curve.count), bool)
    # Controls at x = 0 are the left plateau itself.
    sides = {1: t - 1} if len(axis) < len(position) else {0: -t, 1: t - 1}
    for index in range(curve.count):
        others, rest = _without(curve, index, position, y)
        for side, distance in sides.items():
            growths = (np.exp(np.maximum(rate * distance, -80)) for rate in _RATES)
            verdicts[side, index] = any(_leaves(others, rest, growth) < allowed_rss for growth in growths)
    return verdicts


def assess(curve: Curve, position: Floats, y: Floats) -> Uncertainty:
    """A plateau or midpoint counts as determined if the data come near enough to each plateau concerned, no curve
    that runs on fits as well, and its 95% interval is shorter than the data's range."""
    # A sum can imitate any shape within the data, so its sigmoids say little about what lies beyond.
    most_unseen = 0.5 if curve.count == 1 else 0.05
    distinct = np.unique(position)
    signal = curve.signals(distinct)
    heights, slopes, shifts = curve.coefficients.T
    is_jump = [bool(np.sum(np.abs(each) < _RISING) < 2 and each.min() < 0 < each.max()) for each in signal.T]
    errors = _Errors(curve, position, y, is_jump)
    each_error = np.array([errors.of(weights) for weights in np.eye(3 * curve.count + 1)])
    table = each_error[:-1].reshape(-1, 3)
    table[is_jump, 1:] = np.nan

    # For each end of the axis and each sigmoid: its limit, and whether the data leave that open.
    limits = np.array([slopes < 0, slopes > 0], np.float64)
    beyond = np.array([np.sum(side * np.sign(slopes) * signal >= _RISING, axis=0) for side in (-1, 1)])
    is_open = ((beyond < 2) & is_jump) | _could_run_on(curve, position, y, errors.allowed_rss)
    is_open[0] &= len(measured(distinct)) == len(distinct)
    ends = sigmoid(signal[[0, -1]])

    def as_x(place: float) -> float:
        return math.exp(place) if curve.log_x else float(place)

    def plateau(side: int) -> Estimate | None:
        error = errors.of(np.append(np.outer(limits[side], (1, 0, 0)), 1))
        unseen = abs(heights @ (limits[side] - ends[side]))
        if is_open[side].any() or unseen > most_unseen * np.ptp(y) or errors.student * error > np.ptp(y) / 2:
            return None
        return Estimate(float(heights @ limits[side] + curve.baseline), error)

    def midpoint(index: int) -> Estimate | Jump | None:
        unseen, seen = np.abs(limits[:, index] - ends[:, index]), np.ptp(ends[:, index])
        if (
            is_open[:, index].any()
            or unseen.max() > most_unseen * seen
            or errors.student * table[index, 0] > abs(heights[index])
        ):
            return None
        if is_jump[index]:
            own = distinct[max(beyond[0, index] - 1, 0)], distinct[-beyond[1, index]]
            # A place that was searched for needs a wider margin than a smooth coefficient does.
            allowed_rss = errors.allowed_rss + (errors.student * errors.noise) ** 2
            places = np.append(_places_of_jump(curve, index, position, y, allowed_rss), own)
            is_vague = np.ptp(measured(places)) > 0.99 * np.ptp(measured(distinct))
            return None if is_vague else Jump(as_x(places.min()), as_x(places.max()))
        if errors.student * table[index, 2] > np.ptp(measured(distinct)) / 2:
            return None
        place = as_x(-shifts[index])
        return Estimate(place, float(table[index, 2]) * (place if curve.log_x else 1))

    return Uncertainty(table, float(each_error[-1]), list(map(midpoint, range(curve.count))), (plateau(0), plateau(1)))
