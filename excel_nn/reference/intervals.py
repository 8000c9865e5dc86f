"""95% intervals for the score that a model will have on new rows.

Rows with one number in `trials` err together, and count as one observation.
"""

from typing import NamedTuple

import numpy as np

from excel_nn.reference import Floats, Integers

_Z = 1.959964
# Held-out rows show only their own luck. The model has had luck too, and in repeated splits the two are entangled.
_FOR_THE_MODEL, _FOR_THE_REGRESSOR = 1.5, 2.2
_FOR_SKEW = 1.5


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def _student(count: int) -> float:
    """Student's t for so many observations, by its expansion around z. Loading SciPy's would slow every build."""
    z, freedom = _Z, max(1, count - 1)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def _mean(values: Floats, weights: Floats, trials: Integers) -> tuple[float, float, int]:
    """With its variance, and the number of observations."""
    mean, count = float(values.sum() / weights.sum()), int(np.count_nonzero(np.bincount(trials, weights)))
    misses = values - mean * weights
    together = np.sum(np.bincount(trials, misses) ** 2) * count / max(1, count - 1)
    return mean, float(max(together, misses @ misses) / weights.sum() ** 2), count


def share(hits: Floats, chances: Floats, trials: Integers) -> Estimate | None:
    """Wilson's interval, for as many rows as these are worth. A row's hit and its chance are each from 0 to 1."""
    if not chances.any():
        return None
    mean, variance, count = _mean(hits, chances, trials)
    worth = min(chances.sum(), mean * (1 - mean) / variance if variance > 1e-20 else count) / _FOR_THE_MODEL
    pull = _student(count) ** 2 / worth
    middle, half = mean + pull / 2, np.sqrt(pull * max(0, mean * (1 - mean)) + pull**2 / 4)
    return Estimate(mean, max(0.0, float((middle - half) / (1 + pull))), min(1.0, float((middle + half) / (1 + pull))))


def root_mean(squares: Floats, trials: Integers) -> Estimate:
    """On a scale of logarithms. It reaches further up, since a sample tends to miss the rare large errors."""
    mean, variance, count = _mean(squares, np.ones(len(squares)), trials)
    reach = _student(count) * np.sqrt(_FOR_THE_REGRESSOR * variance) / (2 * mean) if mean else 0
    return Estimate(*(float(np.sqrt(mean) * np.exp(each)) for each in (0, -reach, _FOR_SKEW * reach)))


def is_surely_positive(gains: Floats, trials: Integers) -> bool:
    mean, variance, count = _mean(gains, np.ones(len(gains)), trials)
    return bool(mean > _student(count) * np.sqrt(variance))
