"""Keeping different curves from being fitted as one."""

import numpy as np

from excel_nn.curves.groups import are_different_curves, split
from excel_nn.curves.scale import Rows
from excel_nn.tables import Paired


def column_that_splits(points: Paired) -> str:
    """The unused column, if any, whose values divide the rows, or each group of them, into different curves."""
    for name, labels in points.other_groupings():
        keys = list(zip(points.groups or [""] * len(labels), labels, strict=True))
        groups: dict[str, list[Rows]] = {}
        for (group, _), part in split(np.array(points.x), np.array(points.y), keys).items():
            groups.setdefault(group, []).append(part)
        if are_different_curves(list(groups.values())):
            return name
    return ""
