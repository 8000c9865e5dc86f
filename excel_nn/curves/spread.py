"""How far the coefficients may be off: the linearised model, widened where residuals run together."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from excel_nn.curves.curve import Curve, coefficient_count
from excel_nn.curves.sample import Sample
from excel_nn.reference import Floats
from excel_nn.reference.activations import sigmoid

# A point with a smaller signal than this lies between 1% and 99% of the rise.
RISING = float(np.log(99))
# And with a smaller one than this, between 10% and 90%.
WELL_ON_THE_RISE = float(np.log(9))
# Scatter below this share of the range of y is rounding.
LEAST_NOISE = 1e-12
# Keeps a coefficient that the others can stand in for from dividing by zero.
RIDGE = 1e-10
# Residuals run together if neighbours' correlation is so many standard errors above chance, on enough levels.
RUN_EVIDENCE, LEVELS_FOR_RUNS, MOST_CORRELATION = 2, 12, 0.9
# The linearised model flatters a curve whose slope is vague. Features' intervals are longer by this times the square
# of the slope's relative error, which counts up to a limit.
VAGUENESS, VAGUEST = 5, 0.5
_STUDENT = (1.959964, 2.372272, 2.822499, 2.55585, 1.589534, 0.648369, 0.757717)


def student(freedom: Any) -> Any:
    """Student's t for 95% confidence, to within 0.02%, of a number, an array or a cell."""
    return sum((term / freedom**power for power, term in enumerate(_STUDENT) if power), start=_STUDENT[0])


def gradients(coefficients: Floats, position: Floats) -> Floats:
    """How the curve moves with c1, c2, c3 of each sigmoid and then c4, along a new last axis."""
    heights, slopes, shifts = (coefficients[..., np.newaxis, :, index] for index in range(3))
    offset = position[..., np.newaxis] + shifts
    value = sigmoid(offset * slopes)
    bend = heights * value * sigmoid(-offset * slopes)
    each = np.stack([value, bend * offset, bend * slopes], axis=-1).reshape(*position.shape, -1)
    return np.concatenate([each, np.ones((*position.shape, 1))], axis=-1)


class Spread:
    """Curves on samples with as many levels, stacked along the first axis of every array.

    `position`, `means` and `weights` end with the pins. The error of a weighted sum g of the coefficients is the
    length of `factor` @ g.
    """

    def __init__(self, curves: Sequence[Curve], samples: Sequence[Sample], is_optimum: bool) -> None:
        self.samples, self.levels, count = samples, len(samples[0].position), curves[0].count
        rows = (it.pinned(it.position, it.means, it.weights) for it in samples)
        self.position, self.means, self.weights = map(np.array, zip(*rows, strict=True))
        self.coefficients = np.array([curve.coefficients for curve in curves])
        self.y_range, own = self.of_each("y_range"), np.s_[:, : self.levels]
        derivatives = gradients(self.coefficients, self.position)
        self.values = derivatives[..., :-1:3].copy()
        self.fitted = np.vecdot(self.values, self.coefficients[:, np.newaxis, :, 0])
        self.fitted += np.array([[curve.baseline] for curve in curves])
        misses = (self.means - self.fitted)[own]
        residuals = misses * np.sqrt(self.weights[own])
        plain_rss = np.vecdot(self.of_each("counts"), misses**2) + self.of_each("scatter")
        self.r_squared = 1 - plain_rss / self.of_each("total_squares")

        unknowns = coefficient_count(count) - samples[0].model.fixed
        freedom = np.array([len(it.y) - unknowns for it in samples], np.float64)
        self.lack_of_fit = np.vecdot(residuals, residuals)
        variance = (self.lack_of_fit + self.of_each("weighted_scatter")) / freedom
        self.noise = np.maximum(np.sqrt(variance), LEAST_NOISE * self.y_range)
        self.student, self.widening = student(freedom), _widening(residuals, unknowns)
        # Another curve fits as well, at 95% confidence, if its sum of squares is within this of ours.
        self.margin = (self.student * self.noise * self.widening) ** 2

        self.signal = (self.position[own][..., np.newaxis] + self.coefficients[:, np.newaxis, :, 2]) * (
            self.coefficients[:, np.newaxis, :, 1]
        )
        self.is_placed = np.abs(self.signal).min(axis=1) < WELL_ON_THE_RISE
        is_rising = np.abs(self.signal) < RISING
        self.is_jump = (is_rising.sum(axis=1) < 2) & (self.signal[:, 0] * self.signal[:, -1] < 0)
        # A jump has no slope to speak of, but its place still matters to a point that lies on it.
        derivatives[..., 1:-1:3] *= ~self.is_jump[:, np.newaxis]
        derivatives[:, : self.levels, 2:-1:3] *= is_rising | ~self.is_jump[:, np.newaxis]
        self.factor = self._factor(derivatives * np.sqrt(self.weights)[..., np.newaxis], residuals, is_optimum)
        self.errors = np.linalg.norm(self.factor, axis=1)
        vague = np.minimum(self.errors[:, 1::3] / np.maximum(np.abs(self.coefficients[..., 1]), 1e-300), VAGUEST)
        # Half the length of a feature's interval, in standard errors.
        self.reach = self.student * (1 + VAGUENESS * vague.max(axis=1) ** 2)

    def of_each(self, name: str) -> Floats:
        return np.array([getattr(sample, name) for sample in self.samples], np.float64)

    def _factor(self, jacobian: Floats, residuals: Floats, is_optimum: bool) -> Floats:
        lengths = np.sqrt(np.einsum("gnp,gnp->gp", jacobian, jacobian))[:, np.newaxis]
        scales = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        size = jacobian.shape[-1]
        ridge = np.broadcast_to(RIDGE * np.eye(size), (len(jacobian), size, size))
        unit = np.linalg.inv(np.linalg.qr(np.concatenate([jacobian * scales, ridge], axis=1), mode="r")).mT * scales
        factor = unit * (self.noise * self.widening)[:, np.newaxis, np.newaxis]
        if is_optimum:
            return np.asarray(factor)
        # Short of the optimum, as after the trial method, the way still to go is an error too.
        remaining = residuals[:, np.newaxis] @ jacobian[:, : self.levels] @ unit.mT @ unit
        return np.asarray(np.linalg.qr(np.concatenate([factor, remaining], axis=1), mode="r"))


def _widening(residuals: Floats, unknowns: int) -> Floats:
    """The factor on every error, as for residuals of which each keeps a share of the one before."""
    levels = residuals.shape[1]
    found = np.vecdot(residuals[:, 1:], residuals[:, :-1]) / (np.vecdot(residuals, residuals) + 1e-300)
    # Fitting takes the slow waves out of the residuals, and so lowers their correlation.
    correlation = np.minimum(found + unknowns / levels, MOST_CORRELATION)
    is_real = (correlation > RUN_EVIDENCE / np.sqrt(levels)) & (levels >= LEVELS_FOR_RUNS)
    return np.where(is_real, np.sqrt((1 + np.abs(correlation)) / (1 - np.abs(correlation))), 1.0)
