"""Checking that raw rows can be learned from, and telling classes from a quantity."""

import math
from collections.abc import Sequence
from typing import Any

from excel_nn.lessons.network.features import MAX_CATEGORIES, Row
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
        values = set(column) - {None}
        if len(kinds := set(map(type, values))) != 1:
            raise ValueError(f"column '{name}' {'mixes numbers and text' if kinds else 'is empty'}")
        if kinds == {str} and len(values) > MAX_CATEGORIES:
            raise ValueError(
                f"column '{name}' has over {MAX_CATEGORIES} different texts. Choose with --target and --features"
            )
        if kinds != {str} and not (math.isfinite(sum(values)) and MEASUREMENT.admits(max(map(abs, values)))):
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
