"""Making raw rows ready to learn from: checking them, holding some out, and coding the rest."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.lessons.network.model import MAX_CATEGORIES, Feature, Row, category_key
from excel_nn.reference.scaling import centre_and_spread
from excel_nn.tables import Label
from excel_nn.teaching.samples import MAX_CLASSES, MEASUREMENT

FEWEST_ROWS = 6
_MOST_NUMBERED_CLASSES = 10


def checked_names(samples: Sequence[Row], targets: Sequence[Any], names: list[str] | None, target: str) -> list[str]:
    """The features' names, once the table is found fit to learn from."""
    if len(samples) != len(targets) or len(samples) < FEWEST_ROWS:
        raise ValueError(f"samples and targets need one entry each for at least {FEWEST_ROWS} rows")
    names = names or [f"x{number}" for number in range(1, len(samples[0]) + 1)]
    if len(names) != len(samples[0]):
        raise ValueError(f"feature_names needs one entry for each feature: {len(samples[0])}, not {len(names)}")
    for name, column in zip([*names, target], [*zip(*samples, strict=True), targets], strict=True):
        if len(set(map(type, column))) > 1:
            raise ValueError(f"column '{name}' mixes numbers and text")
        if isinstance(column[0], str) and len(set(column)) > MAX_CATEGORIES:
            raise ValueError(
                f"column '{name}' has over {MAX_CATEGORIES} different texts. Choose with --target and --features"
            )
        if not isinstance(column[0], str) and not MEASUREMENT.admits(float(np.abs(column).max())):
            raise ValueError(f"column '{name}' must hold {MEASUREMENT.describe()} in each row")
    if len(set(targets)) < 2:
        raise ValueError(f"the target '{target}' is the same in every row. Name another with --target")
    return names


def class_labels(targets: Sequence[Any], name: str, task: str | None) -> list[Label] | None:
    """None if the target is a quantity."""
    if not (task == "classes" or (task is None and _looks_like_classes(targets))):
        if isinstance(targets[0], str):
            raise ValueError(f"the target '{name}' holds text, so the task cannot be a number")
        return None
    if (count := len(set(targets))) > len(targets) / 2:
        raise ValueError(f"the values of '{name}' seldom repeat, so they are no classes. Name another with --target")
    if count > MAX_CLASSES:
        raise ValueError(f"'{name}' has {count:,} classes, and the limit is {MAX_CLASSES}. Merge rare ones")
    return list(map(as_label, targets))


def _looks_like_classes(targets: Sequence[Any]) -> bool:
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
    centre, spread = centre_and_spread(np.array(values, np.float64))
    return Feature(name=name, centre=float(centre), spread=float(spread))
