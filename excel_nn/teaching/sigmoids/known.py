"""What is known of a fitted curve, as cells: the twin of `Uncertainty`. A report keeps it as one row of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from excel_nn.curves.curve import Curve, coefficient_count
from excel_nn.curves.result import Fit
from excel_nn.curves.uncertainty import Jump, Uncertainty
from excel_nn.reference import Floats
from excel_nn.sheet import Cell, Cells, Expr
from excel_nn.sheet.functions import ABS, SQRT, SUMPRODUCT, SUMSQ
from excel_nn.teaching.sigmoids.formula import curve_at
from excel_nn.tensor.activations import clamped_sigmoid_formula

# The order of the row is part of the workbook's format. After these comes the factor, row by row.
_ONCE = ("student", "reach", "noise", "relative_noise", "least_x", "most_x", "first", "last", "is_poor", "widening")
_FOR_EACH_END = ("has_plateau", "is_fixed")
_FOR_EACH_SIGMOID = ("has_midpoint", "has_slope", "is_jump", "is_placed", "after", "before")
# The row holds while the sum of squares is within this share of the one that it starts with.
SAME_FIT = 1e-6


@dataclass(frozen=True)
class Known:
    """Verdicts are 1 or 0. A jump lies between `after` and `before`, which are equal if that is not known.

    Nothing but the curve itself may be read while `is_current` is 0.
    """

    coefficients: Sequence[Sequence[Cell]]
    baseline: Cell
    is_current: Expr | int
    factor: list[Cells]
    student: Cell
    reach: Cell
    noise: Cell
    relative_noise: Cell
    least_x: Cell
    most_x: Cell
    first: Cell
    last: Cell
    is_poor: Cell
    widening: Cell
    has_plateau: list[Cell]
    is_fixed: list[Cell]
    has_midpoint: list[Cell]
    has_slope: list[Cell]
    is_jump: list[Cell]
    is_placed: list[Cell]
    after: list[Cell]
    before: list[Cell]

    @classmethod
    def of_row(cls, coefficients: Sequence[Sequence[Cell]], baseline: Cell, is_current: Expr, row: Cells) -> "Known":
        parts = _parts(list(row), len(coefficients))
        parts["factor"] = list(map(Cells.row, parts["factor"]))
        return cls(coefficients, baseline, is_current, **parts)

    def at(self, position: Expr) -> Expr:
        return curve_at(position, self.coefficients, self.baseline)

    def error(self, gradient: Cells) -> Expr:
        return SQRT(SUMSQ(*(SUMPRODUCT(row, gradient) for row in self.factor)))

    def gradient(self, position: Expr) -> list[Expr | float]:
        """How the curve at this position moves with each coefficient."""
        terms: list[Expr | float] = []
        for height, slope, shift in self.coefficients:
            offset = position + shift
            value = clamped_sigmoid_formula(slope * offset)
            bend = height * value * clamped_sigmoid_formula(-slope * offset)
            terms += [value, bend * offset, bend * slope]
        return [*terms, 1.0]

    def margin(self, gradient: Cells, y: Expr) -> Expr:
        """Half the width of the interval in which a new row will fall."""
        return self.student * SQRT(SUMSQ(self.error(gradient), self.noise + self.relative_noise * ABS(y)))


def titles(count: int) -> list[str]:
    lists = [(name, 2) for name in _FOR_EACH_END] + [(name, count) for name in _FOR_EACH_SIGMOID]
    lists.append(("factor", coefficient_count(count) ** 2))
    return ["rss", *_ONCE, *(f"{name} {n}" for name, size in lists for n in range(1, size + 1))]


def _parts(row: Sequence[Any], count: int) -> dict[str, Any]:
    rest, size = iter(row[1:]), coefficient_count(count)
    parts = {name: next(rest) for name in _ONCE} | {name: list(islice(rest, 2)) for name in _FOR_EACH_END}
    parts |= {name: list(islice(rest, count)) for name in _FOR_EACH_SIGMOID}
    return parts | {"factor": [list(islice(rest, size)) for _ in range(size)]}


def as_row(fit: Fit, rss: float) -> list[float]:
    """`rss` is that of the rows in the sheet, by which it knows that they and the curve are still the same."""
    known = fit.uncertainty
    parts: dict[str, Any] = vars(known) | {
        "is_fixed": [pin is not None for pin in known.pins],
        "has_midpoint": [found is not None for found in fit.midpoints],
        "after": [found.after if isinstance(found, Jump) else 0 for found in fit.midpoints],
        "before": [found.before if isinstance(found, Jump) else 0 for found in fit.midpoints],
    }
    listed = (np.ravel(parts[name]) for name in (*_ONCE, *_FOR_EACH_END, *_FOR_EACH_SIGMOID, "factor"))
    return [rss, *map(float, np.concatenate(list(listed)))]


def from_row(curve: Curve, row: Floats) -> tuple[Uncertainty, list[tuple[float, float]]]:
    """With the ends of each jump."""
    parts = _parts(row.tolist(), curve.count)
    levels = curve.at(np.array([-1e100, 1e100])).tolist()
    left, right = (level if is_fixed else None for level, is_fixed in zip(levels, parts.pop("is_fixed"), strict=True))
    jumps = list(zip(parts.pop("after"), parts.pop("before"), strict=True))
    parts["factor"] = np.array(parts["factor"])
    return Uncertainty(curve, **parts, pins=(left, right)), jumps
