"""Rows that belong to several curves."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import TypeVar

import numpy as np

from excel_nn.basics.errors import InputError
from excel_nn.curves.curve import measured
from excel_nn.curves.sample import Model, Sample
from excel_nn.curves.scale import Rows, calls_for_logarithms, least_misfit
from excel_nn.reference import Floats

Label = TypeVar("Label", bound=Hashable)

# Curves differ if chance would give their gain once in a thousand times, and it is at least this share of the misfit.
_RARE, _WORTHWHILE = 3.09, 0.2
# Parts whose ranges of x add up to less than this, as a share of the whole, are stretches of one curve.
_SIDE_BY_SIDE = 1.2
_PARTS_TO_JUDGE = 50


def split(x: Floats, y: Floats, labels: Sequence[Label]) -> dict[Label, Rows]:
    """In the order in which the labels first appear."""
    rows: dict[Label, list[int]] = defaultdict(list)
    for row, label in enumerate(labels):
        rows[label].append(row)
    return {label: (x[index], y[index]) for label, each in rows.items() for index in [np.array(each)]}


def are_different_curves(groups: Sequence[Sequence[Rows]]) -> bool:
    """Whether the parts of each group are fitted far better apart than together, by the F test."""
    divided = [parts[:_PARTS_TO_JUDGE] for parts in groups if len(parts) > 1][:_PARTS_TO_JUDGE]
    model = Model(bool(divided) and calls_for_logarithms([part for parts in divided for part in parts]))
    apart, together = [], []
    for parts in divided:
        samples = []
        for part in parts:
            with suppress(InputError):
                samples.append(Sample(*part, model))
        if len(samples) > 1:
            whole = Sample(np.concatenate([it.x for it in samples]), np.concatenate([it.y for it in samples]), model)
            if sum(np.ptp(measured(it.position)) for it in samples) > _SIDE_BY_SIDE * whole.units.x_unit:
                apart += samples
                together.append(whole)
    if not apart:
        return False
    left, pooled = least_misfit(apart), least_misfit(together)
    rounding = 1e-8 * sum(it.total_squares for it in together)
    if left + rounding > (1 - _WORTHWHILE) * pooled:
        return False
    more, freedom = 4 * (len(apart) - len(together)), sum(len(it.y) - 4 for it in apart)
    # Paulson's normal approximation to F.
    root, a, b = ((pooled - left) / more / ((left + rounding) / freedom)) ** (1 / 3), 2 / (9 * more), 2 / (9 * freedom)
    return bool(((1 - b) * root - (1 - a)) / math.sqrt(b * root**2 + a) > _RARE) or left < pooled / 20
