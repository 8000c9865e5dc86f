"""`fit_sigmoids`: checking the points, and choosing the method."""

from collections.abc import Sequence
from numbers import Integral
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from excel_nn.basics.errors import InputError, unknown
from excel_nn.curves.advice import outlier
from excel_nn.curves.curve import MAX_SIGMOIDS, Curve, positions
from excel_nn.curves.result import Fit, as_fits, numbers_of
from excel_nn.curves.sample import Model, Sample
from excel_nn.curves.search import Search, best_of_each
from excel_nn.curves.trial import MAX_STEPS, STEPS, Trial

METHODS = ("best", "trial")
MAX_FITTED_ROWS = 1_000_000

Count = int | Literal["auto"]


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
    sample = Sample(numbers_of("x", x), numbers_of("y", y), model, 1 if count == "auto" else count)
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


def check_training(method: str, steps: int, seed: int) -> None:
    if method not in METHODS:
        raise InputError(f"There is {unknown('method', str(method), METHODS)}")
    if not (_is_whole(steps) and 1 <= steps <= MAX_STEPS):
        raise InputError(f"The number of steps must be a whole number from 1 to {MAX_STEPS:,}, not {steps!r}.")
    if not (_is_whole(seed) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0, not {seed!r}.")
