"""The trial method: nudge each coefficient by a share of one row's error, and keep the nudges that help."""

import math
from collections.abc import Iterable

import numpy as np

from excel_nn.curves.curve import Curve, Units, coefficient_count, measured
from excel_nn.reference import Floats
from excel_nn.reference.activations import sigmoid

RATE = 0.2
STEPS, MAX_STEPS = 100_000, 100_000_000
# Training stops once this many steps have not cut the sum of squares by a thousandth.
PATIENCE = 30_000
_PROGRESS = 0.999
_STEPS_PER_LOOK = 100
# In deviations of y: a start that misses by more is no help, and a sigmoid that rises by less is flat.
_HOPELESS, _FLAT = 10, 0.01


def standard_units(position: Floats, y: Floats) -> Units:
    """Steps of one size suit all four coefficients only on standardised data."""
    axis = measured(position)
    return Units(float(axis.mean()), float(axis.std()), float(y.mean()), float(y.std()))


def _sigmoid(signal: float) -> float:
    return 1 / (1 + math.exp(-signal)) if signal > -700 else 0.0


def take_steps(c: list[float], rows: Iterable[tuple[float, float]], rate: float = RATE) -> None:
    """One step for each x and y, at a rate of at most 1.

    `c` holds c1, c2, c3 of each sigmoid and then c4, and is changed in place.
    """
    firsts, last = range(0, len(c) - 1, 3), len(c) - 1
    for x, y in rows:
        miss, values = y - c[last], []
        for first in firsts:
            values.append(_sigmoid(c[first + 1] * (x + c[first + 2])))
            miss -= c[first] * values[-1]
        error = abs(miss)
        nudges = rate * error, -rate * error
        # c1 and c4 only add to the curve, so a nudge of theirs helps if it points the way of the miss.
        towards = rate * miss
        largest = error - abs(miss - towards)
        moves = [(last, towards * largest)]
        for first, value in zip(firsts, values, strict=True):
            c1, c2, c3 = c[first : first + 3]
            moves.append((first, towards * (error - abs(miss - towards * value))))
            for index in (first + 1, first + 2):
                for nudge in nudges:
                    signal = (c2 + nudge) * (x + c3) if index == first + 1 else c2 * (x + c3 + nudge)
                    if (gain := error - abs(miss - c1 * (_sigmoid(signal) - value))) > 0:
                        moves.append((index, nudge * gain))
                        largest = gain if gain > largest else largest
                        break
        if largest > 0:
            for index, move in moves:
                c[index] += move / largest


class Trial:
    """A run that can be advanced a little at a time. `best` is the best curve that it has seen, its start included."""

    def __init__(self, position: Floats, y: Floats, start: Curve | int, log_x: bool, seed: int) -> None:
        """`start` is a curve to go on from, or the number of sigmoids to draw at random."""
        self._position, self._y, self._log_x = position, y, log_x
        self._units = standard_units(position, y)
        self._rows = list(zip(self._units.scaled_x(position).tolist(), self._units.scaled_y(y).tolist(), strict=True))
        self._rng = np.random.default_rng(seed)
        self._c = self._rng.uniform(
            -1, 1, coefficient_count(start.count if isinstance(start, Curve) else start)
        ).tolist()
        if isinstance(start, Curve) and self._rss(start) < _HOPELESS**2 * len(y) * y.var():
            self._go_on_from(start)
        self.best = start if isinstance(start, Curve) else self._current()
        self._least = self._milestone = self._rss(self.best)
        self.steps = self._improved_at = 0

    def _go_on_from(self, start: Curve) -> None:
        """A sigmoid that is flat on every row, as after the data were replaced, could never move. It stays random."""
        scaled = self._units.scaled(start)
        values = sigmoid(start.signals(self._position))
        rises = np.ptp(values, axis=0)
        is_stuck = (rises < _FLAT) & (np.abs(scaled.coefficients[:, 0]) * rises < _FLAT)
        rows = np.where(is_stuck[:, np.newaxis], np.reshape(self._c[:-1], (-1, 3)), scaled.coefficients)
        baseline = scaled.baseline + scaled.coefficients[is_stuck, 0] @ values[0, is_stuck]
        self._c = [*rows.ravel().tolist(), float(baseline)]

    def _current(self) -> Curve:
        return self._units.restored(Curve(np.reshape(self._c[:-1], (-1, 3)), self._c[-1]), self._log_x)

    def _rss(self, curve: Curve) -> float:
        return float(np.sum((self._y - curve.at(self._position)) ** 2))

    @property
    def has_stalled(self) -> bool:
        return self.steps - self._improved_at >= PATIENCE

    def advance(self, steps: int) -> None:
        # Looking at every row must not cost more than the steps between looks.
        per_look = max(_STEPS_PER_LOOK, len(self._rows) // 50)
        end = self.steps + steps
        while self.steps < end and not self.has_stalled:
            picked = self._rng.integers(len(self._rows), size=min(per_look, end - self.steps))
            take_steps(self._c, map(self._rows.__getitem__, picked.tolist()))
            self.steps += len(picked)
            current = self._current()
            if (rss := self._rss(current)) < self._least:
                self.best, self._least = current, rss
            if rss < _PROGRESS * self._milestone:
                self._milestone, self._improved_at = rss, self.steps
