"""Whether x belongs on a logarithmic scale."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from excel_nn.basics.errors import InputError
from excel_nn.curves.sample import Model, Sample
from excel_nn.curves.search import best_of_each
from excel_nn.curves.spread import student
from excel_nn.reference import Floats

Rows = tuple[Floats, Floats]

# The greatest x over the least, and the furthest along their range that their mean may lie. Not round, since tidy
# data would hit a round number exactly.
LEAST_RATIO, LATEST_MEAN = 7.9, 0.401
# In a dilution series no step, in logarithms, is so many times as long as another. One dose may be missing.
_UNEVEN = 2.2
_GROUPS_TO_JUDGE = 25


def _levels(x: Floats) -> Floats:
    """Above 0. `np.unique` would first load masked arrays, which takes as long as fitting a plate."""
    positive = np.sort(x[x > 0])
    return positive[np.diff(positive, prepend=0) > 0]


def crowds_low(x: Floats) -> bool:
    """Whether the different values above 0 crowd at the low end, and lie more evenly in logarithms, as doses do."""
    levels = _levels(x)
    if len(levels) < 3 or x.min() < 0 or levels[-1] < LEAST_RATIO * levels[0]:
        return False
    plain, logarithmic = (np.mean(each - each[0]) / np.ptp(each) for each in (levels, np.log(levels)))
    return bool(plain < LATEST_MEAN and plain + logarithmic < 1)


def _is_dilution_series(x: Floats) -> bool:
    steps = np.diff(np.log(_levels(x)))
    return bool(steps.max() < _UNEVEN * steps.min())


def calls_for_logarithms(groups: Sequence[Rows]) -> bool:
    """For one scale that suits most groups.

    A dilution series settles it. Other values that crowd low, such as times of sampling, stay as they are if the
    curve then fits clearly better.
    """
    judged = groups[:: 1 + len(groups) // _GROUPS_TO_JUDGE]
    crowded = [(x, y) for x, y in judged if crowds_low(x)]
    if 2 * len(crowded) <= sum(len(_levels(x)) > 2 or x.min() < 0 for x, _ in judged):
        return False
    if min(x.min() for x, _ in groups) < 0:
        return False
    with suppress(InputError):
        if not all(_is_dilution_series(x) for x, _ in crowded):
            plain, logarithmic = (least_misfit([Sample(*it, Model(log)) for it in crowded]) for log in (False, True))
            freedom = sum(len(x) - 4 for x, _ in crowded)
            return bool(logarithmic - plain <= 2 * student(freedom) ** 2 * plain / freedom)
    return True


def least_misfit(samples: Sequence[Sample]) -> float:
    """With one sigmoid for each."""
    return sum(map(Sample.misfit, samples, best_of_each(samples, 1)))
