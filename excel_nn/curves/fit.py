"""`fit_sigmoids`: checking the points, choosing the method, and the result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from excel_nn.basics.errors import InputError, unknown
from excel_nn.curves.advice import outlier
from excel_nn.curves.claims import extent_of_jump
from excel_nn.curves.curve import MAX_SIGMOIDS, Curve, positions
from excel_nn.curves.sample import LARGEST_NUMBER, Model, Sample
from excel_nn.curves.search import Search, best_of_each
from excel_nn.curves.trial import MAX_STEPS, STEPS, Trial
from excel_nn.curves.uncertainty import Estimate, Jump, Reading, Uncertainty, assess
from excel_nn.reference import Floats

METHODS = ("best", "trial")
MAX_FITTED_ROWS = 1_000_000

Count = int | Literal["auto"]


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
        return self.uncertainty.x_from(float(_numbers("y", y)[0]), dilution)

    def y_from(self, x: ArrayLike) -> list[Reading]:
        """The curve at each x, with the interval in which a new row will fall."""
        places = _numbers("x", x)
        if self.log_x and (places < 0).any():
            raise InputError(f"On a logarithmic scale there is no prediction at x = {places.min():g}.")
        return self.uncertainty.y_from(places)

    def _require_one_sigmoid(self, what: str) -> None:
        if self.count > 1:
            raise InputError(f"{what} needs one sigmoid, but this curve has {self.count}.")


def fit_sigmoids(
    x: ArrayLike,
    y: ArrayLike,
    count: Count = 1,
    *,
    method: str = "best",
    log_x: bool = False,
    top: float | None = None,
    bottom: float | None = None,
    weights: str = "equal",
    seed: int = 0,
    steps: int = STEPS,
    start: Curve | None = None,
) -> Fit:
    """Fit a sum of `count` sigmoids. No starting values are needed.

    `top` and `bottom` fix a plateau of one sigmoid. "relative" `weights` are for scatter that grows with y.
    "best" is least squares. "trial" takes up to `steps` seeded random steps; given an earlier result as `start`, it
    goes on from there, with that curve's count and `log_x`, and ends no worse.
    """
    if start is not None:
        if method == "best":
            raise InputError("Only the trial method goes on from a start; best needs none.")
        if count not in (1, "auto", start.count) or log_x > start.log_x:
            raise InputError("The start has another number of sigmoids, or another scale of x, than was asked for.")
        count, log_x = start.count, start.log_x
    model = Model(log_x, top, bottom, weights)
    check_request(count, model, method, steps, seed)
    sample = Sample(_numbers("x", x), _numbers("y", y), model, 1 if count == "auto" else count)
    if count != "auto" or model.fixed:
        return fit_each([sample], 1 if count == "auto" else count, method, seed, steps, start)[0]
    curve = _best_of_any_count(sample)
    return (
        as_fits([curve], [sample])[0] if method == "best" else fit_each([sample], curve.count, method, seed, steps)[0]
    )


def fit_each(
    samples: Sequence[Sample],
    count: int,
    method: str = "best",
    seed: int = 0,
    steps: int = STEPS,
    start: Curve | None = None,
) -> list[Fit]:
    if method == "best":
        return as_fits(best_of_each(samples, count), samples)
    trials = [Trial(positions(it.x, it.model.log_x), it.y, start or count, it.model.log_x, seed) for it in samples]
    for trial in trials:
        trial.advance(steps)
    return as_fits([trial.best for trial in trials], samples, method, [trial.steps for trial in trials])


def as_fits(
    curves: Sequence[Curve], samples: Sequence[Sample], method: str = "best", steps: Sequence[int] = ()
) -> list[Fit]:
    together = _Together(curves, samples, method == "best")
    each = enumerate(zip(curves, samples, steps or [0] * len(curves), strict=True))
    return [
        Fit(it.coefficients, it.baseline, it.log_x, sample=sample, method=method, steps=done, _among=(together, index))
        for index, (it, sample, done) in each
    ]


def _best_of_any_count(sample: Sample) -> Curve:
    """Two sigmoids can make a spike, and one slip of the pen is no reason for it. The slip still counts in the fit."""
    search = Search(sample)
    curve = search.best_of_any_count()
    if curve.count > 1 and (row := outlier(sample.y - search.best(1).predict(sample.x))) is not None:
        x, y = np.delete(sample.x, row), np.delete(sample.y, row)
        count = Search(Sample(x, y, sample.model)).best_of_any_count().count if np.ptp(y) else 1
        return search.best(count) if count < curve.count else curve
    return curve


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def check_request(count: Count, model: Model, method: str, steps: int, seed: int) -> None:
    check_training(method, steps, seed)
    if count != "auto" and not (_is_whole(count) and 1 <= int(count) <= MAX_SIGMOIDS):
        raise InputError(
            f"The number of sigmoids must be auto or a whole number from 1 to {MAX_SIGMOIDS}, not {count!r}."
        )
    if model.fixed and count not in (1, "auto"):
        raise InputError(f"The top or the bottom can be fixed for one sigmoid, not for {count}.")
    if method == "trial" and not model.is_plain:
        raise InputError("The trial method takes no weights and no fixed plateau. Add --method best.")


def check_share(percent: float) -> None:
    if not 0 < percent < 100:
        raise InputError(f"A share of the rise is a percentage between 0 and 100, such as 90, not {percent:g}.")


def check_training(method: str, steps: int, seed: int) -> None:
    if method not in METHODS:
        raise InputError(f"There is {unknown('method', str(method), METHODS)}")
    if not (_is_whole(steps) and 1 <= steps <= MAX_STEPS):
        raise InputError(f"The number of steps must be a whole number from 1 to {MAX_STEPS:,}, not {steps!r}.")
    if not (_is_whole(seed) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0, not {seed!r}.")


def _numbers(name: str, given: ArrayLike) -> Floats:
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
