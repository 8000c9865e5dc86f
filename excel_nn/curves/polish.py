"""Least squares from given starts, many at a time.

Heights and the baseline enter linearly, so they are solved exactly and Levenberg-Marquardt moves only the slopes
and centres (variable projection). Positions run from 0 to 1, and slopes are positive.
"""

from typing import NamedTuple

import numpy as np

from excel_nn.curves.curve import Curve
from excel_nn.reference import Floats, Integers
from excel_nn.reference.activations import sigmoid

# A line, an exponential and a step are limits of a sigmoid. These bounds come close to them with finite coefficients.
LEAST_SLOPE = 0.01
MOST_SLOPE = 1e11
FARTHEST_SIGNAL = 15.0
# The larger ridge keeps two sigmoids from cancelling each other with ever larger heights.
_RIDGE, _RIDGE_OF_SUMS = 1e-14, 1e-9
_LEAST_DAMPING = 1e-10
_ROUNDING = 1e-26


class Points:
    """Distinct positions, each with the weight of the rows that it stands for and their mean y.

    All candidates share them, or else each has a row of its own.
    """

    def __init__(self, position: Floats, y: Floats, counts: Floats) -> None:
        self.position, self.y, self.counts = position, y, counts
        self.shares = counts / counts.sum(axis=-1, keepdims=True)
        self.weight = np.sqrt(self.shares)
        self.target = (y - np.vecdot(y, self.shares)[..., np.newaxis]) * self.weight

    def take(self, candidates: Integers) -> "Points":
        return self if self.y.ndim == 1 else Points(*(it[candidates] for it in (self.position, self.y, self.counts)))

    def centred(self, columns: Floats) -> Floats:
        """Weighted, and less what a baseline can do."""
        return np.asarray((columns - columns @ self.shares[..., np.newaxis]) * self.weight[..., np.newaxis, :])


class Shapes(NamedTuple):
    """Candidates: each has a row of slopes and a row of centres, with an entry per sigmoid."""

    slopes: Floats
    centres: Floats

    def take(self, index: object) -> "Shapes":
        return Shapes(self.slopes[index], self.centres[index])  # type: ignore[call-overload]

    def columns(self, position: Floats) -> tuple[Floats, Floats]:
        """The signals and the sigmoids, each turned so that most of the data lie on its precise lower tail."""
        turned = np.copysign(self.slopes, self.centres - 0.5)
        signal = (position[..., np.newaxis, :] - self.centres[..., np.newaxis]) * turned[..., np.newaxis]
        # Clipping also keeps slow subnormal numbers out of the products.
        np.minimum(np.maximum(signal, -80, out=signal), 80, out=signal)
        return signal, sigmoid(signal)


class _Solved(NamedTuple):
    heights: Floats
    mean_square: Floats
    normal: Floats  # Gauss-Newton's matrix, with the gradient as a last column.


def _solve(points: Points, shapes: Shapes, is_final: bool = False) -> _Solved:
    count = shapes.slopes.shape[1]
    ridge = _RIDGE if count == 1 or is_final else _RIDGE_OF_SUMS
    signal, value = shapes.columns(points.position)
    size = value.max(axis=2, keepdims=True)
    unit = value / size
    bend = unit * (1 - value)
    columns = points.centred(np.concatenate([unit, bend * signal, bend, unit[:, :1]], axis=1))
    columns[:, -1] = points.target
    basis = columns[:, :count]
    products = basis @ columns.mT
    linear = np.linalg.solve(products[..., :count] + ridge * np.eye(count), products[..., count:])
    # What the heights cannot explain: of each derivative, and in the last row of y itself.
    rest = columns[:, count:] - linear.mT @ basis
    heights = linear[..., -1:]
    rest[:, :-1] *= np.concatenate([heights, heights], axis=1)
    gram = rest @ rest.mT
    return _Solved((heights / size)[..., 0], gram[:, -1, -1], gram[:, :-1])


def _moved(shapes: Shapes, step: Floats) -> Shapes:
    """A step stretches each signal and shifts it, which suits gentle and steep sigmoids alike."""
    count = shapes.slopes.shape[1]
    slopes = np.minimum(np.maximum(shapes.slopes * np.exp(np.minimum(step[:, :count], 3)), LEAST_SLOPE), MOST_SLOPE)
    centres = shapes.centres - step[:, count:] / np.copysign(slopes, shapes.centres - 0.5)
    reach = FARTHEST_SIGNAL / slopes
    return Shapes(slopes, np.minimum(np.maximum(centres, -reach), 1 + reach))


def polish(points: Points, starts: Shapes, steps: int, tolerance: float, contests: int = 1) -> tuple[Shapes, Floats]:
    """The candidates, best first, and their mean squared errors. Those that cannot win are stopped early.

    With several `contests`, the candidates come in as many equal runs, and compete only within their own.
    """
    rivals = len(starts.slopes) // contests
    shapes = Shapes(starts.slopes.copy(), starts.centres.copy())
    _, errors, normal = _solve(points, shapes)
    damping, identity = np.full(len(errors), 0.1), np.eye(normal.shape[1])
    active = np.arange(len(errors))
    for remaining in range(steps, 0, -1):
        error, matrix = errors[active], normal[active]
        # Damping in proportion to the error bounds the step, whatever the noise.
        damped = (
            matrix[..., :-1] * (1 + 1e-12 * identity) + (damping[active] * error + _ROUNDING)[:, None, None] * identity
        )
        step = np.linalg.solve(damped, matrix[..., -1:])[..., 0]
        promise = np.vecdot(step, matrix[..., -1])
        behind = error - errors.reshape(contests, rivals).min(axis=1)[active // rivals]
        worthwhile = promise > np.maximum(tolerance * error + _ROUNDING, behind / (2 * remaining))
        if not worthwhile.all():
            active, step, error = active[worthwhile], step[worthwhile], error[worthwhile]
            if not len(active):
                break
        tried = _moved(shapes.take(active), step)
        solved = _solve(points.take(active), tried)
        better = solved.mean_square < error
        gain = (error - solved.mean_square) / promise[worthwhile]
        damping[active] = np.maximum(damping[active] * np.where(gain > 0.3, 0.25, 5), _LEAST_DAMPING)
        won = active[better]
        shapes.slopes[won], shapes.centres[won] = tried.slopes[better], tried.centres[better]
        errors[won], normal[won] = solved.mean_square[better], solved.normal[better]
    order = np.lexsort((errors, np.arange(len(errors)) // rivals))
    return shapes.take(order), errors[order]


def curves_of(points: Points, shapes: Shapes) -> list[Curve]:
    """Each candidate in full, with its sigmoids from left to right.

    c2 is positive unless the data lie beyond the sigmoid's rise, where c4 and c1 would have to cancel.
    """
    heights = _solve(points, shapes, is_final=True).heights
    rises = (heights[:, np.newaxis] @ shapes.columns(points.position)[1])[:, 0]
    slopes, centres = shapes
    is_turned, stays_turned = centres < 0.5, slopes * centres < -1
    turned_back = is_turned & ~stays_turned
    baselines = np.vecdot(points.y - rises, points.shares) + np.vecdot(heights, turned_back)
    rows = np.stack([np.where(turned_back, -heights, heights), np.where(stays_turned, -slopes, slopes), -centres], 2)
    rows = np.take_along_axis(rows, np.argsort(centres)[..., np.newaxis], axis=1)
    return list(map(Curve, rows, baselines.tolist()))
