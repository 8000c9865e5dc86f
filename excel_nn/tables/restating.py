"""Finding a column that only says the target in other words, and so would be unknown for a new row."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

# Fewer rows than these could agree by chance.
_FEWEST_IN_MINORITY, _ROWS_TO_A_CLASS, _FEWEST_VALUES = 5, 4, 10
# A copy that was kept by hand has a few slips.
_SLIPS = 0.03
_MOST_CLASSES, _MOST_GRADES = 200, 30


def restates(values: Sequence[Any], targets: Sequence[Any], shares_its_name: bool) -> bool:
    """A column that predicts well is no restatement: not even one that parts the classes at some threshold."""
    different = set(targets)
    if len(different) <= min(_MOST_CLASSES, len(targets) / _ROWS_TO_A_CLASS) and _is_recoding(values, targets):
        return True
    if len(different) < _FEWEST_VALUES or isinstance(targets[0], str):
        return False
    return _is_rescaling(values, targets) or (shares_its_name and _is_banding(values, targets))


def _is_recoding(values: Sequence[Hashable], targets: Sequence[Hashable]) -> bool:
    """Each class, or each but one, has a value of its own: "closed" for 1, or no refund for "kept"."""
    sizes = Counter(targets)
    minority = len(targets) - max(sizes.values())
    if minority < _FEWEST_IN_MINORITY:
        return False
    totals, usual = Counter(values), dict[Hashable, tuple[Hashable, int]]()
    if max(totals.values()) < min(sizes.values()) / 2:
        return False
    for (value, target), count in Counter(zip(values, targets, strict=True)).items():
        if count > usual.get(target, (None, 0))[1]:
            usual[target] = value, count
    slips = sorted(sizes[target] + totals[value] - 2 * count for target, (value, count) in usual.items())
    return sum(slips[:-1]) <= _SLIPS * minority


def _is_rescaling(values: Sequence[Any], targets: Sequence[float]) -> bool:
    """The target rises or falls with it, step by step: it is in other units, rounded, or a logarithm."""
    if str in set(map(type, values)):
        return False
    column, goal = np.array(values, np.float64), np.array(targets)
    column, goal = column[~np.isnan(column)], goal[~np.isnan(column)]
    count, goals = len(np.unique(column)), len(np.unique(goal))
    # A dozen pay grades may well order the salaries, and be known before them.
    if min(count, goals) < _FEWEST_VALUES or count < min(_MOST_GRADES, goals / 2):
        return False
    steps = (np.diff(each[np.lexsort((each, column))]) for each in (goal, -goal))
    return any(np.sum(each < 0) <= _SLIPS * min(count, int(np.sum(each > 0))) for each in steps)


def _is_banding(values: Sequence[Hashable], targets: Sequence[float]) -> bool:
    """Each value stands for a stretch of the target, as "price band" does for "price"."""
    bands = defaultdict(list)
    for value, target in zip(values, targets, strict=True):
        bands[value].append(target)
    edges = [edge for band in sorted((min(each), max(each)) for each in bands.values()) for edge in band]
    return 1 < len(bands) <= len(targets) / 2 and edges == sorted(edges)
