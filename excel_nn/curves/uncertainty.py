"""What may be said of a fitted curve: its features with their 95% intervals, y from x, and x from y."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from excel_nn.curves.claims import Claims
from excel_nn.curves.curve import Curve, positions
from excel_nn.curves.sample import Sample, in_batches
from excel_nn.curves.spread import Spread, gradients
from excel_nn.reference import Floats

# EXP overflows a little above 700, and a dilution may still multiply it.
LARGEST_LOGARITHM = 600
# A number this close to the end of the data, as a share of their span, is not yet outside.
EDGE = 1e-9

USUAL_SHARE = 90.0

Flag = Literal[
    "", "no reading", "outside the data", "above the curve", "below the curve", "on a plateau", "no usable curve"
]


@dataclass(frozen=True)
class Estimate:
    """A value, its standard error and its 95% interval."""

    value: float
    error: float
    low: float
    high: float


@dataclass(frozen=True)
class Jump:
    """A rise with too few points on it to show its slope. Its middle lies between these two values of x.

    `value` is where the best fit has it, if one point lies well on the rise.
    """

    after: float
    before: float
    value: float | None = None


@dataclass(frozen=True)
class Reading:
    """A number that is read off the curve, with its 95% interval. `flag` says why it is missing or doubtful."""

    value: float | None
    low: float | None
    high: float | None
    flag: Flag = ""


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The error of a weighted sum g of the coefficients is the length of `factor` @ g.

    A feature's interval runs `reach` errors each way, and a new row's `student` errors.
    One row scatters about the curve by `noise` + `relative_noise`·|y|. The lists of verdicts go with the sigmoids,
    or with the left and the right plateau. The data run from `least_x` to `most_x`, and from `first` to `last` in
    positions, which leaves out a dose of 0.
    """

    curve: Curve
    factor: Floats
    student: float
    reach: float
    noise: float
    relative_noise: float
    least_x: float
    most_x: float
    first: float
    last: float
    has_midpoint: list[bool]
    has_slope: list[bool]
    is_jump: list[bool]
    is_placed: list[bool]
    has_plateau: list[bool]
    is_poor: bool
    widening: float
    pins: tuple[float | None, float | None]

    def _error(self, index: int, gradient: tuple[float, float, float]) -> float:
        spread = self.factor[:, 3 * index : 3 * index + 3] @ gradient
        return math.sqrt(spread @ spread)

    def x_of(self, position: float) -> float:
        return math.exp(min(position, LARGEST_LOGARITHM)) if self.curve.log_x else position

    def _place(self, position: float, error: float) -> Estimate:
        """On a log scale the interval is even about the logarithm."""
        value, margin = self.x_of(position), self.reach * error
        scale = value if self.curve.log_x else 1
        return Estimate(value, error * scale, self.x_of(position - margin), self.x_of(position + margin))

    def _flag(self, position: float) -> Flag:
        leeway = EDGE * (self.last - self.first)
        return "" if self.first - leeway <= position <= self.last + leeway else "outside the data"

    def midpoint(self, index: int) -> Estimate | None:
        if not self.has_midpoint[index] or self.is_jump[index]:
            return None
        return self._place(-float(self.curve.coefficients[index, 2]), self._error(index, (0, 0, 1)))

    def slope(self, index: int) -> Estimate | None:
        """Negative where the curve falls. Its interval is even about its logarithm, so it keeps its sign."""
        if not self.has_slope[index]:
            return None
        height, slope, _ = self.curve.coefficients[index].tolist()
        value, error = slope * math.copysign(1, height), self._error(index, (0, 1, 0))
        factor = math.exp(self.reach * error / abs(slope))
        return Estimate(value, error, *sorted((value / factor, value * factor)))

    def plateau(self, side: int) -> Estimate | None:
        if (fixed := self.pins[side]) is not None:
            return Estimate(fixed, 0, fixed, fixed)
        if not self.has_plateau[side]:
            return None
        value, spread = self.curve.baseline, self.factor[:, -1]
        for index, (height, slope, _) in enumerate(self.curve.coefficients.tolist()):
            if (slope > 0) == side:
                value, spread = value + height, spread + self.factor[:, 3 * index]
        error = math.sqrt(spread @ spread)
        return Estimate(value, error, value - self.reach * error, value + self.reach * error)

    @property
    def top_side(self) -> int:
        """1 if the right plateau is the higher, else 0."""
        return int(sum(height if slope > 0 else -height for height, slope, _ in self.curve.coefficients.tolist()) > 0)

    def x_at(self, percent: float) -> Reading:
        """Where one sigmoid has gone this far from its left plateau to its right one."""
        if not self.has_slope[0]:
            return Reading(None, None, None, "no usable curve")
        _, slope, shift = self.curve.coefficients[0].tolist()
        offset = math.log(percent / (100 - percent)) / abs(slope)
        found = self._place(offset - shift, self._error(0, (0, offset / slope, 1)))
        return Reading(found.value, found.low, found.high, self._flag(offset - shift))

    def _row_errors(self, position: Floats, y: Floats) -> Floats:
        """Of a new row about the fitted curve: the curve's own error, and the row's scatter."""
        own = np.linalg.norm(gradients(self.curve.coefficients, position) @ self.factor.T, axis=-1)
        return np.asarray(np.hypot(own, self.noise + self.relative_noise * np.abs(y)))

    def margins(self, x: Floats) -> Floats:
        """Half the width of the interval in which a new row at each x will fall."""
        position = positions(x, self.curve.log_x)
        return self.student * self._row_errors(position, self.curve.at(position))

    def y_from(self, x: Floats) -> list[Reading]:
        leeway = EDGE * (self.most_x - self.least_x)
        is_inside = (x >= self.least_x - leeway) & (x <= self.most_x + leeway)
        rows = zip(self.curve.predict(x).tolist(), self.margins(x).tolist(), is_inside, strict=True)
        return [Reading(y, y - margin, y + margin, "" if inside else "outside the data") for y, margin, inside in rows]

    def x_from(self, y: float, dilution: float = 1) -> Reading:
        """The x at which one sigmoid gives this one reading, times the dilution."""
        ((height, slope, shift),) = self.curve.coefficients.tolist()
        if self.is_poor or self.is_jump[0] or not height * slope:
            return Reading(None, None, None, "no usable curve")
        start = self.curve.baseline
        bottom, top = sorted((start, start + height))
        if not bottom < y < top:
            return Reading(None, None, None, "above the curve" if y >= top else "below the curve")

        def position_at(level: float) -> float:
            return float(math.log((level - start) / (start + height - level)) / slope - shift)

        position = position_at(y)
        margin = self.student * float(self._row_errors(np.array([position]), np.array([y]))[0])
        # Scatter alone could give such a reading at any x further out, so the interval would have no end.
        if min(y - bottom, top - y) <= margin:
            return Reading(None, None, None, "on a plateau")
        low, high = sorted(self.x_of(position_at(level)) * dilution for level in (y - margin, y + margin))
        return Reading(self.x_of(position) * dilution, low, high, self._flag(position))


def assess(curves: Sequence[Curve], samples: Sequence[Sample], is_optimum: bool = True) -> list[Uncertainty]:
    """The curves have as many sigmoids, and the samples one model."""

    def assessed(batch: list[int]) -> list[Uncertainty]:
        spread = Spread([curves[index] for index in batch], [samples[index] for index in batch], is_optimum)
        claims, found = Claims(spread), []
        for row, index in enumerate(batch):
            sample, noise = samples[index], float(spread.noise[row])
            first = sample.units.x_origin
            found.append(
                Uncertainty(
                    curves[index],
                    spread.factor[row],
                    float(spread.student[row]),
                    float(spread.reach[row]),
                    *((0.0, noise / sample.most_y) if sample.model.weights == "relative" else (noise, 0.0)),
                    *(sample.least_x, sample.most_x, first, first + sample.units.x_unit),
                    has_midpoint=claims.midpoints[row].tolist(),
                    has_slope=claims.slopes[row].tolist(),
                    is_jump=spread.is_jump[row].tolist(),
                    is_placed=spread.is_placed[row].tolist(),
                    has_plateau=claims.plateaus[row].tolist(),
                    is_poor=bool(claims.is_poor[row]),
                    widening=float(spread.widening[row]),
                    pins=sample.pins,
                )
            )
        return found

    return in_batches(samples, assessed)
