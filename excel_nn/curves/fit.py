"""`fit_sigmoids`: checking the points, choosing the method, and the result."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from excel_nn.basics.errors import InputError, unknown
from excel_nn.curves.advice import outlier
from excel_nn.curves.curve import MAX_SIGMOIDS, Curve, coefficient_count, measured, positions
from excel_nn.curves.search import Search
from excel_nn.curves.trial import MAX_STEPS, STEPS, Trial
from excel_nn.curves.uncertainty import Estimate, Jump, Uncertainty, assess
from excel_nn.reference import Floats

METHODS = ("best", "trial")
MAX_FITTED_ROWS = 1_000_000
# Within these, no square and no coefficient overflows.
LARGEST_NUMBER = 1e30
SMALLEST_RANGE = 1e-30


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit(Curve):
    """A curve, and how well it fits the points `x` and `y`. `steps` counts the trial method's."""

    x: Floats = field(repr=False)
    y: Floats = field(repr=False)
    method: str
    steps: int = 0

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
        return 1 - self.rss / self.rows / float(self.y.var())

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return assess(self, positions(self.x, self.log_x), self.y)

    @property
    def standard_errors(self) -> Floats:
        """Laid out like `coefficients`; NaN for the slope and the place of a jump."""
        return self._uncertainty.errors

    @property
    def baseline_error(self) -> float:
        return self._uncertainty.baseline_error

    @property
    def midpoints(self) -> list[Estimate | Jump | None]:
        """The x at which each sigmoid is half way; None where the data do not determine it."""
        return self._uncertainty.midpoints

    @property
    def plateaus(self) -> tuple[Estimate | None, Estimate | None]:
        """The curve's levels far to the left and to the right; None where the data do not determine one."""
        return self._uncertainty.plateaus


def fit_sigmoids(
    x: ArrayLike,
    y: ArrayLike,
    count: int | Literal["auto"] = 1,
    *,
    method: str = "best",
    log_x: bool = False,
    seed: int = 0,
    steps: int = STEPS,
    start: Curve | None = None,
) -> Fit:
    """Fit a sum of `count` sigmoids. No starting values are needed.

    "best" is least squares. "trial" takes up to `steps` seeded random steps; given an earlier result as `start`, it
    goes on from there, with that curve's count and `log_x`, and ends no worse.
    """
    check_training(method, steps, seed)
    if start is not None:
        if method != "trial":
            raise InputError("Only the trial method goes on from a start; best needs none.")
        if count not in (1, "auto", start.count) or log_x > start.log_x:
            raise InputError("The start has another number of sigmoids, or another scale of x, than was asked for.")
        count, log_x = start.count, start.log_x
    if count != "auto" and not (_is_whole(count) and 1 <= int(count) <= MAX_SIGMOIDS):
        raise InputError(
            f"The number of sigmoids must be auto or a whole number from 1 to {MAX_SIGMOIDS}, not {count!r}."
        )
    x, y = _numbers("x", x), _numbers("y", y)
    position = usable_positions(x, y, 1 if count == "auto" else count, log_x)
    if method == "best" or count == "auto":
        curve = _best_of_any_count(position, y, log_x) if count == "auto" else Search(position, y, log_x).best(count)
        count = curve.count
    if method == "best":
        return Fit(curve.coefficients, curve.baseline, log_x, x=x, y=y, method=method)
    trial = Trial(position, y, start or count, log_x, seed)
    trial.advance(steps)
    return Fit(trial.best.coefficients, trial.best.baseline, log_x, x=x, y=y, method=method, steps=trial.steps)


def _best_of_any_count(position: Floats, y: Floats, log_x: bool) -> Curve:
    """Two sigmoids can make a spike, and one slip of the pen is no reason for it. The slip still counts in the fit."""
    search = Search(position, y, log_x)
    curve = search.best_of_any_count()
    if curve.count > 1 and (row := outlier(y - search.best(1).at(position))) is not None:
        others = np.delete(position, row), np.delete(y, row)
        count = Search(*others, log_x).best_of_any_count().count if np.ptp(others[1]) else 1
        return search.best(count) if count < curve.count else curve
    return curve


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def check_training(method: str, steps: int, seed: int) -> None:
    if method not in METHODS:
        raise InputError(f"There is {unknown('method', str(method), METHODS)}")
    if not (_is_whole(steps) and 1 <= steps <= MAX_STEPS):
        raise InputError(f"The number of steps must be a whole number from 1 to {MAX_STEPS:,}, not {steps!r}.")
    if not (_is_whole(seed) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0, not {seed!r}.")


def _numbers(name: str, given: ArrayLike) -> Floats:
    try:
        masked: Any = np.ma.array(given)
        if masked.dtype.kind in "cMm":
            raise TypeError(f"it holds {masked.dtype}")
        values: Floats = masked.astype(np.float64).filled(np.nan).squeeze()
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


def usable_positions(x: Floats, y: Floats, count: int, log_x: bool) -> Floats:
    """Refuse points that cannot settle so many sigmoids."""
    if len(x) != len(y):
        raise InputError(f"There are {len(x)} values of x but {len(y)} of y.")
    unknowns = coefficient_count(count)
    if len(x) <= unknowns:
        advice = "" if count == 1 else " Use fewer sigmoids."
        raise InputError(
            f"The {unknowns} coefficients need at least {unknowns + 1} rows, but there are {len(x)}.{advice}"
        )
    if log_x and x.min() < 0:
        raise InputError(f"The logarithm of x needs x of 0 or more, but one is {x.min():g}.")
    for name, values in (("x", x), ("y", y)):
        if np.ptp(values) <= SMALLEST_RANGE:
            raise InputError(f"{name} is the same in every row, so there is no curve to fit.")
    position = positions(x, log_x)
    if (different := len(np.unique(position))) < unknowns or not np.ptp(measured(position)):
        raise InputError(
            f"The {unknowns} coefficients need {unknowns} different values of x, but there are {different}."
        )
    return position
