"""Where a classifier of two inputs changes its answer, as lines for a chart."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from excel_nn.sheet import Axis, Block, Cells, Expr, Grid, Operand, theme
from excel_nn.sheet.functions import ABS, IF
from excel_nn.tensor import Tensor, join

_PLACE = theme.NUMBER.digits(2)


def out_of_sight(axes: Sequence[Axis]) -> tuple[float, float]:
    x, y = (2 * (axis.low or 0) - (axis.high or 0) for axis in axes)
    return x, y


def straight_border(a: Expr, b: Expr, level: Expr, axes: Sequence[Axis]) -> Cells:
    """The ends of the line a·x + b·y = level, on the pair of edges that it crosses more squarely."""
    (left, right), (bottom, top) = ((axis.low or 0, axis.high or 0) for axis in axes)
    is_flat = ABS(b) * (top - bottom) > ABS(a) * (right - left)

    def end(x: float, y: float) -> list[Operand]:
        across = IF(ABS(a) < 1e-100, out_of_sight(axes)[0], (level - b * y) / a)
        return [IF(is_flat, x, across), IF(is_flat, (level - a * x) / b, y)]

    return Cells.grid([end(left, bottom), end(right, top)])


def traced_border(sums: Tensor, x: Tensor, y: Tensor, away: float) -> tuple[Cells, list[Block]]:
    """Where sums on a grid of places x, y change sign: a stroke for each square, and the blocks to place.

    A square that the border misses has its stroke at `away`, which is beyond all places.
    """

    def crossing(near: Any, far: Any, along: Tensor) -> Tensor:
        a, b = sums[near], sums[far]
        between = along[near] + (along[far] - along[near]) * a / (a - b)
        return (a > 0).equals(b > 0).where(away, between).kept(_PLACE)

    across, down = crossing(np.s_[:, :-1], np.s_[:, 1:], x), crossing(np.s_[:-1], np.s_[1:], y)
    top, bottom, left, right = across[:-1], across[1:], down[:, :-1], down[:, 1:]
    left_x, right_x, top_y, bottom_y = x[1:, :-1], x[1:, 1:], y[:-1, 1:], y[1:, 1:]
    # From the first crossed side, going clockwise from the top, to the last.
    ends = (
        (top < away).where(top, (right < away).where(right_x, bottom)),
        (top < away).where(top_y, (right < away).where(right, bottom_y)),
        (left < away).where(left_x, (bottom < away).where(bottom, (right < away).where(right_x, away))),
        (left < away).where(left, (bottom < away).where(bottom_y, right)),
    )
    strokes = with_breaks(join([each.reshape(-1, 1) for each in ends]).kept(_PLACE).grid().rows)
    return strokes, [Grid(across.grid().rows), Grid(down.grid().rows), Grid(strokes.rows)]


def with_breaks(strokes: Iterable[Cells]) -> Cells:
    """Rows of x and y, with an empty one after each stroke."""
    return Cells((cell for stroke in strokes for cell in (*stroke, None, None)), 2)
