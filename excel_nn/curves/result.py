"""A fitted curve, and all that can be asked of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from excel_nn.basics.errors import InputError
from excel_nn.curves.claims import extent_of_jump
from excel_nn.curves.curve import Curve
from excel_nn.curves.sample import LARGEST_NUMBER, Sample
from excel_nn.curves.uncertainty import Estimate, Jump, Reading, Uncertainty, assess
from excel_nn.reference import Floats


@dataclass(frozen=True)
class _Together:
    """Curves that are assessed at once, when the first is asked about."""

    curves: Sequence[Curve]
    samples: Sequence[Sample]
    is_optimum: bool

    @cached_property
    def assessed(self) -> list[Uncertainty]:
        return assess(self.curves, self.samples, self.is_optimum)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Curve):
    """A curve, and how well it fits the points `x` and `y`. `steps` counts the trial method's."""

    sample: Sample = field(repr=False)
    method: str
    steps: int = 0
    _among: tuple[_Together, int] = field(repr=False)

    @property
    def x(self) -> Floats:
        return self.sample.x

    @property
    def y(self) -> Floats:
        return self.sample.y

    @property
    def rows(self) -> int:
        return len(self.y)

    @cached_property
    def rss(self) -> float:
        return self.rss_on(self.x, self.y)

    @property
    def rmse(self) -> float:
        return math.sqrt(self.rss / self.rows)

    @property
    def r_squared(self) -> float:
        return 1 - self.rss / self.sample.total_squares

    @property
    def uncertainty(self) -> Uncertainty:
        together, index = self._among
        return together.assessed[index]

    @cached_property
    def _errors(self) -> Floats:
        errors: Floats = np.sqrt((self.uncertainty.factor**2).sum(axis=0))
        start, end = self.sample.pins[:: 1 if self.coefficients[0, 1] > 0 else -1]
        errors[0] *= None in (start, end)
        errors[-1] *= start is None
        return errors

    @property
    def standard_errors(self) -> Floats:
        """Laid out like `coefficients`; NaN for the slope and the place of a jump."""
        table = self._errors[:-1].reshape(-1, 3).copy()
        table[self.uncertainty.is_jump, 1:] = np.nan
        return table

    @property
    def baseline_error(self) -> float:
        return float(self._errors[-1])

    @cached_property
    def midpoints(self) -> list[Estimate | Jump | None]:
        """The x at which each sigmoid is half way; None, here and below, where the data do not determine it."""
        known = self.uncertainty
        return [self._jump(index) if known.is_jump[index] else known.midpoint(index) for index in range(self.count)]

    def _jump(self, index: int) -> Jump | None:
        known = self.uncertainty
        margin = (known.student * known.widening * (known.noise + known.relative_noise * self.sample.most_y)) ** 2
        extent = known.has_midpoint[index] and extent_of_jump(self, index, self.sample, margin)
        if not extent:
            return None
        value = known.x_of(-float(self.coefficients[index, 2])) if known.is_placed[index] else None
        return Jump(known.x_of(float(extent[0])), known.x_of(float(extent[1])), value)

    @property
    def slopes(self) -> list[Estimate | None]:
        """Each sigmoid's c2, negative where it falls. With `log_x` this is the Hill slope."""
        return list(map(self.uncertainty.slope, range(self.count)))

    @cached_property
    def plateaus(self) -> tuple[Estimate | None, Estimate | None]:
        """The curve's levels far to the left and to the right."""
        return self.uncertainty.plateau(0), self.uncertainty.plateau(1)

    @property
    def top(self) -> Estimate | None:
        return self.plateaus[self.uncertainty.top_side]

    @property
    def bottom(self) -> Estimate | None:
        return self.plateaus[1 - self.uncertainty.top_side]

    def x_at(self, percent: float) -> Reading:
        """Where the curve has gone this far from its left plateau to its right one: 90 gives IC90."""
        self._require_one_sigmoid("A share of the rise")
        check_share(percent)
        return self.uncertainty.x_at(percent)

    def x_from(self, y: float, dilution: float = 1) -> Reading:
        """The x of an unknown that gave this one reading, times its dilution."""
        self._require_one_sigmoid("Reading x from y")
        return self.uncertainty.x_from(float(numbers_of("y", y)[0]), dilution)

    def y_from(self, x: ArrayLike) -> list[Reading]:
        """The curve at each x, with the interval in which a new row will fall."""
        places = numbers_of("x", x)
        if self.log_x and (places < 0).any():
            raise InputError(f"On a logarithmic scale there is no prediction at x = {places.min():g}.")
        return self.uncertainty.y_from(places)

    def _require_one_sigmoid(self, what: str) -> None:
        if self.count > 1:
            raise InputError(f"{what} needs one sigmoid, but this curve has {self.count}.")


def as_fits(
    curves: Sequence[Curve], samples: Sequence[Sample], method: str = "best", steps: Sequence[int] = ()
) -> list[Fit]:
    together = _Together(curves, samples, method == "best")
    each = enumerate(zip(curves, samples, steps or [0] * len(curves), strict=True))
    return [
        Fit(it.coefficients, it.baseline, it.log_x, sample=sample, method=method, steps=done, _among=(together, index))
        for index, (it, sample, done) in each
    ]


def check_share(percent: float) -> None:
    if not 0 < percent < 100:
        raise InputError(f"A share of the rise is a percentage between 0 and 100, such as 90, not {percent:g}.")


def numbers_of(name: str, given: ArrayLike) -> Floats:
    try:
        array: Any = np.asanyarray(given)
        if array.dtype.kind in "cMm":
            raise TypeError(f"it holds {array.dtype}")
        array = array.astype(np.float64)
        values: Floats = np.asarray(array.filled(np.nan) if hasattr(array, "filled") else array).squeeze()
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a list of numbers ({error}).") from error
    if values.ndim > 1:
        raise InputError(f"{name} must be one list of numbers, but its shape is {values.shape}.")
    values = np.atleast_1d(values)
    if len(unusable := np.flatnonzero(~(np.abs(values) <= LARGEST_NUMBER))):
        raise InputError(
            f"{name}[{unusable[0]}] is {values[unusable[0]]}, but numbers must lie within ±{LARGEST_NUMBER:g}."
        )
    return values
