"""Rows of x and y as the fitter sees them: a weighted mean at each different x, and any plateau that is fixed."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from excel_nn.basics.errors import InputError, unknown
from excel_nn.curves.curve import LOG_OF_ZERO, Curve, Units, coefficient_count, measured, positions
from excel_nn.reference import Floats

WEIGHTS = ("equal", "relative")
# Within these, no square and no coefficient overflows.
LARGEST_NUMBER = 1e30
SMALLEST_RANGE = 1e-30
# With relative weights, the least y as a share of the greatest.
SMALLEST_SHARE = 1e-9
# A fixed plateau is a pin: a point at one end of the axis that weighs this many times as much as all the rows.
PIN_WEIGHT = 1e6
PIN_POSITIONS = (LOG_OF_ZERO, -LOG_OF_ZERO)
# Where the place of x = 0 matters on a log scale, it stands here on an axis that runs from 0 to 1.
LEFT_EDGE = -0.1
# A trend below this, on scaled data, is rounding.
NO_TREND = 1e-9

Result = TypeVar("Result")


@dataclass(frozen=True)
class Model:
    """What the user settles about a curve, apart from its number of sigmoids."""

    log_x: bool = False
    top: float | None = None
    bottom: float | None = None
    weights: str = "equal"

    def __post_init__(self) -> None:
        if self.weights not in WEIGHTS:
            raise InputError(f"weights: there is {unknown('choice', str(self.weights), WEIGHTS)}")
        for name, level in (("top", self.top), ("bottom", self.bottom)):
            if isinstance(level, str) or (level is not None and not abs(level) <= LARGEST_NUMBER):
                raise InputError(f"The {name} must be a number within ±{LARGEST_NUMBER:g}, not {level!r}.")
        if self.top is not None and self.bottom is not None and self.top <= self.bottom:
            raise InputError(f"The top, {self.top:g}, must be above the bottom, {self.bottom:g}.")

    @property
    def fixed(self) -> int:
        return (self.top is not None) + (self.bottom is not None)

    @property
    def is_plain(self) -> bool:
        return not self.fixed and self.weights == "equal"


class Sample:
    """A level is one value of x. `position`, `counts`, `means` and `weights` have an entry for each, in order."""

    def __init__(self, x: Floats, y: Floats, model: Model, count: int = 1) -> None:
        """Refuses rows that cannot settle `count` sigmoids."""
        unknowns = coefficient_count(count)
        if len(x) != len(y):
            raise InputError(f"There are {len(x)} values of x but {len(y)} of y.")
        if len(x) <= unknowns:
            advice = "" if count == 1 else " Use fewer sigmoids."
            raise InputError(
                f"The {unknowns} coefficients need at least {unknowns + 1} rows, but there are {len(x)}.{advice}"
            )
        self.x, self.y, self.model = x, y, model
        self.least_x, self.most_x, least_y, self.most_y = (float(it) for it in (x.min(), x.max(), y.min(), y.max()))
        self.y_range = self.most_y - least_y
        if not max(-self.least_x, self.most_x, -least_y, self.most_y) <= LARGEST_NUMBER:
            raise InputError(f"Numbers must lie within ±{LARGEST_NUMBER:g}.")
        if model.log_x and self.least_x < 0:
            raise InputError(f"The logarithm of x needs x of 0 or more, but one is {self.least_x:g}.")
        for name, span in (("x", self.most_x - self.least_x), ("y", self.y_range)):
            if span <= SMALLEST_RANGE:
                raise InputError(f"{name} is the same in every row, so there is no curve to fit.")
        if model.weights == "relative" and least_y <= SMALLEST_SHARE * self.most_y:
            raise InputError(f"Relative weights need every y above 0, but one is {least_y:g}. Do not subtract a blank.")
        self.position, level = np.unique(positions(x, model.log_x), return_inverse=True)
        if len(self.position) < unknowns:
            raise InputError(
                f"The {unknowns} coefficients need {unknowns} different values of x, "
                f"but there are {len(self.position)}."
            )
        self.counts = np.bincount(level).astype(np.float64)
        rises = y - least_y
        mean_rises = np.bincount(level, rises) / self.counts
        self.means = mean_rises + least_y
        # By the mean of the replicates, since a row's own y would favour those that happen to be low.
        each = (self.most_y / self.means) ** 2 if model.weights == "relative" else 1.0
        self.weights = self.counts * each
        squares = np.bincount(level, (rises - mean_rises[level]) ** 2)
        # The sums of squares that no curve can remove: as it is, and weighted.
        self.scatter, self.weighted_scatter = float(squares.sum()), float((squares * each).sum())
        mean_rise = float(rises.sum()) / len(y)
        self.total_squares = self.scatter + float(self.counts @ (mean_rises - mean_rise) ** 2)
        axis = measured(self.position)
        self.has_controls = len(axis) < len(self.position)
        deviation = math.sqrt(self.total_squares / len(y))
        self.units = Units(float(axis[0]), float(axis[-1] - axis[0]), least_y + mean_rise, deviation)

    @cached_property
    def pins(self) -> tuple[float | None, float | None]:
        """The fixed level on the left, and on the right."""
        if not self.model.fixed:
            return None, None
        place = np.maximum(self.units.scaled_x(self.position), LEFT_EDGE)
        trend = place @ (self.counts * (self.means - self.units.y_origin)) / self.y_range
        return (self.model.top, self.model.bottom) if trend < -NO_TREND else (self.model.bottom, self.model.top)

    def pinned(self, position: Floats, means: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """These levels, and after them the pins."""
        if not self.model.fixed:
            return position, means, weights
        pins = [pin for pin in zip(PIN_POSITIONS, self.pins, strict=True) if pin[1] is not None]
        places, levels = zip(*pins, strict=True)
        heavy = [PIN_WEIGHT * self.weights.sum()] * len(places)
        return np.append(position, places), np.append(means, levels), np.append(weights, heavy)

    def snapped(self, curve: Curve) -> Curve:
        """A pin holds its plateau to six digits. This makes it exact."""
        if not self.model.fixed:
            return curve
        ((height, slope, shift),) = curve.coefficients
        start, end = self.pins if slope > 0 else self.pins[::-1]
        start, end = curve.baseline if start is None else start, curve.baseline + height if end is None else end
        return Curve(np.array([[end - start, slope, shift]]), float(start), curve.log_x)

    def misfit(self, curve: Curve) -> float:
        """The weighted sum of squares, which least squares makes least."""
        return float(self.weights @ (self.means - curve.at(self.position)) ** 2) + self.weighted_scatter


def in_batches(samples: Sequence[Sample], work: Callable[[list[int]], Sequence[Result]]) -> list[Result]:
    """Samples with as many levels can be stacked into one array. `work` is given the indices of each such batch."""
    batches: dict[int, list[int]] = defaultdict(list)
    for index, sample in enumerate(samples):
        batches[len(sample.position)].append(index)
    results = {index: it for batch in batches.values() for index, it in zip(batch, work(batch), strict=True)}
    return [results[index] for index in range(len(samples))]
