"""A sum of sigmoids, and how its coefficients change with the units of x and y."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from excel_nn.reference import Floats
from excel_nn.reference.activations import sigmoid

MAX_SIGMOIDS = 8
# Stands for ln 0. Unlike infinity it can be multiplied by zero, and a cell can hold it.
LOG_OF_ZERO = -1e100


def positions(x: Floats, log_x: bool) -> Floats:
    """What the sigmoids are functions of: x, or ln x."""
    if not log_x:
        return x
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(x == 0, LOG_OF_ZERO, np.log(x))


def measured(position: Floats) -> Floats:
    """The positions that have a place on the axis."""
    return position[position > LOG_OF_ZERO / 2]


def coefficient_count(sigmoids: int) -> int:
    return 3 * sigmoids + 1


@dataclass(frozen=True, eq=False)
class Curve:
    """`coefficients` has a row of c1, c2, c3 per sigmoid; `baseline` is c4. With `log_x`, ln x replaces x."""

    coefficients: Floats
    baseline: float
    log_x: bool = False

    @property
    def count(self) -> int:
        return len(self.coefficients)

    def signals(self, position: Floats) -> Floats:
        """Each sigmoid's argument, along a new last axis."""
        return (position[..., np.newaxis] + self.coefficients[:, 2]) * self.coefficients[:, 1]

    def at(self, position: Floats) -> Floats:
        return sigmoid(self.signals(position)) @ self.coefficients[:, 0] + self.baseline

    def predict(self, x: ArrayLike) -> Floats:
        return self.at(positions(np.asarray(x, np.float64), self.log_x))

    def rss_on(self, x: Floats, y: Floats) -> float:
        return float(np.sum((y - self.predict(x)) ** 2))


@dataclass(frozen=True)
class Units:
    """Scaled numbers are (number - origin) / unit."""

    x_origin: float
    x_unit: float
    y_origin: float
    y_unit: float

    def scaled_x(self, position: Floats) -> Floats:
        return (position - self.x_origin) / self.x_unit

    def scaled_y(self, y: Floats) -> Floats:
        return (y - self.y_origin) / self.y_unit

    def scaled(self, curve: Curve) -> Curve:
        inverse = Units(-self.x_origin / self.x_unit, 1 / self.x_unit, -self.y_origin / self.y_unit, 1 / self.y_unit)
        return inverse.restored(curve, log_x=False)

    def restored(self, scaled: Curve, log_x: bool) -> Curve:
        coefficients = scaled.coefficients * (self.y_unit, 1 / self.x_unit, self.x_unit) - (0, 0, self.x_origin)
        return Curve(coefficients, scaled.baseline * self.y_unit + self.y_origin, log_x)
