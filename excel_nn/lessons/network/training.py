"""From raw rows to a model: holding some out, coding the rest, and learning from those alone."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.lessons.network.model import Feature, Row, category_key
from excel_nn.models.scaling import LEAST_RANGE
from excel_nn.tables import Label

FEWEST_ROWS = 6
_MOST_NUMBERED_CLASSES = 10


def looks_like_classes(targets: Sequence[Any]) -> bool:
    """Text does, and so do a few whole numbers that repeat."""
    different = set(targets)
    if any(isinstance(target, str) for target in different):
        return True
    return len(different) <= min(_MOST_NUMBERED_CLASSES, len(targets) / 3) and not any(each % 1 for each in different)


def as_label(target: Any) -> Label:
    return target if isinstance(target, str) else f"{target:.15g}" if target % 1 else int(target)


def rows_held_out(
    samples: Sequence[Row], classes: Sequence[Label] | None, share: float, seed: int
) -> NDArray[np.bool_]:
    """A random share of the rows, of each class alike. Every class and category keeps a row to be learned from."""
    order = np.random.default_rng(seed).permutation(len(samples)).tolist()
    groups = classes or [0] * len(samples)
    sizes, is_held = Counter(groups), np.zeros(len(samples), bool)
    quota = {group: round(share * size) for group, size in sizes.items()}
    seen: set[tuple[int, object]] = set()
    text_columns = [index for index, value in enumerate(samples[0]) if isinstance(value, str)]
    for row in order:
        kinds = {(-1, groups[row]), *((index, category_key(samples[row][index])) for index in text_columns)}
        if kinds <= seen and quota[groups[row]]:
            is_held[row] = True
            quota[groups[row]] -= 1
        seen |= kinds
    return is_held


def feature_of(name: str, values: Sequence[Any]) -> Feature:
    if isinstance(values[0], str):
        spellings = {category_key(value): value for value in reversed(values)}
        return Feature(name=name, categories=[spellings[key] for key in sorted(spellings)])
    numbers = np.array(values, np.float64)
    return Feature(
        name=name, centre=float(numbers.mean()), spread=float(numbers.std()) if np.ptp(numbers) > LEAST_RANGE else 1
    )
