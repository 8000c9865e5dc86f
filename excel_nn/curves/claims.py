"""Which features of a fitted curve the data determine at all. Each array has a row for each curve of a `Spread`."""

import math

import numpy as np
from numpy.typing import NDArray

from excel_nn.curves.curve import Curve, measured
from excel_nn.curves.sample import Sample
from excel_nn.curves.spread import RISING, Spread
from excel_nn.reference import Floats
from excel_nn.reference.activations import sigmoid

Verdicts = NDArray[np.bool_]

# A fit is poor below the first R², or below the second if its residuals run together.
POOR, DOUBTFUL = 0.5, 0.8
# Of exponentials, on an axis from 0 to 1.
RATES = [2.0**power for power in range(-2, 9)]
# For a midpoint, the part of a rise beyond the data as a share of the part within. A sum can imitate any shape, so
# its sigmoids say little about what lies beyond.
MOST_UNSEEN, MOST_UNSEEN_OF_SUMS = 0.5, 0.05
# Doses that span the rise this well give a midpoint, with a wide interval, though too few to rule out an exponential.
SPANNED, DOSES_EACH_SIDE = 0.3, 3
# Levels lie on a plateau while the curve is within this share of the range of y of it.
NEAR_PLATEAU = 0.05
LEVELS_ON_PLATEAU, LEVELS_ON_PLATEAU_OF_SUMS = 2, 5
# The data still climb if each of their last steps does, to a new height, and so many times faster than the curve.
LAST_STEPS, FASTER = 2, 1.5
# A step smaller than this share of the range of y is no climb. Not round, since tidy data would hit that exactly.
LEAST_STEP = 1.013e-3
# The most by which the ends of a slope's interval may differ from the slope, as a factor.
WIDEST_SLOPE = 3


class Claims:
    """`plateaus` has a column for each end of the axis, and the others one for each sigmoid.

    `midpoints` holds for a jump that has a place, too.
    """

    def __init__(self, spread: Spread) -> None:
        self._spread = spread
        heights, slopes, _ = np.moveaxis(spread.coefficients, -1, 0)
        self._is_sum = heights.shape[1] > 1
        self.is_poor = spread.r_squared < np.where(spread.widening > 1, DOUBTFUL, POOR)
        self._is_fixed = np.array([[pin is not None for pin in it.pins] for it in spread.samples])
        # Controls at x = 0 are the left plateau itself.
        self._is_shown = self._is_fixed | np.array([[it.has_controls, False] for it in spread.samples])
        # For each end of the axis and each sigmoid: its limit, and whether the data leave that open.
        self._limits = np.stack([slopes < 0, slopes > 0], axis=1).astype(np.float64)
        outwards = spread.signal * np.sign(slopes)[:, np.newaxis]
        beyond = np.stack([(outwards <= -RISING).sum(axis=1), (outwards >= RISING).sum(axis=1)], axis=1)
        cost = np.where((beyond < 2) & spread.is_jump[:, np.newaxis], 0, self._cost_of_running_on())
        cost[self._is_shown] = np.inf
        self._is_open = cost < spread.margin[:, np.newaxis, np.newaxis]
        wider_margin = spread.margin * (spread.reach / spread.student) ** 2

        ends = spread.values[:, [0, spread.levels - 1]]
        unseen, seen = np.abs(self._limits - ends), np.abs(ends[:, 1] - ends[:, 0])
        unseen = (unseen * ~self._is_fixed[..., np.newaxis]).max(axis=1)
        margins = spread.student[:, np.newaxis] * spread.errors
        spans = np.array([[it.units.x_unit] for it in spread.samples])
        is_dose_response = spread.samples[0].model.log_x and not self._is_sum
        is_spanned = is_dose_response & ~spread.is_jump & (unseen <= SPANNED * seen)
        is_spanned &= np.minimum((outwards < 0).sum(axis=1), (outwards > 0).sum(axis=1)) >= DOSES_EACH_SIDE
        self.midpoints = (
            ~self.is_poor[:, np.newaxis]
            & ((cost.min(axis=1) >= wider_margin[:, np.newaxis]) | is_spanned)
            & (unseen <= (MOST_UNSEEN_OF_SUMS if self._is_sum else MOST_UNSEEN) * seen)
            & (margins[:, :-1:3] <= np.abs(heights))
            & (spread.is_jump | (margins[:, 2::3] <= spans / 2))
        )
        self.slopes = self.midpoints & ~spread.is_jump & (margins[:, 1::3] <= math.log(WIDEST_SLOPE) * np.abs(slopes))
        self.plateaus = np.column_stack([self._plateau(side) for side in (0, 1)])

    def _plateau(self, side: int) -> Verdicts:
        spread, limits = self._spread, self._limits[:, side]
        gradient = np.ones(spread.factor.shape[:2])
        gradient[:, :-1] = (limits[..., np.newaxis] * np.array([1, 0, 0])).reshape(len(limits), -1)
        margin = spread.student * np.linalg.norm(np.vecdot(spread.factor, gradient[:, np.newaxis]), axis=1)
        left_to_go = np.abs(
            (limits[:, np.newaxis] - spread.values[:, : spread.levels]) * spread.coefficients[:, None, :, 0]
        )
        is_near = left_to_go.sum(axis=2) <= NEAR_PLATEAU * spread.y_range[:, np.newaxis]
        if spread.samples[0].model.log_x and not self._is_sum:
            # Each dilution is a long step, and a dose has no future in which to move on.
            levels_off = is_near.any(axis=1)
        else:
            levels_off = is_near.sum(axis=1) >= (LEVELS_ON_PLATEAU_OF_SUMS if self._is_sum else LEVELS_ON_PLATEAU)
            levels_off &= ~self._still_climbs() if side else True
        is_seen = self._is_shown[:, side] | (levels_off & ~self._is_open[:, side].any(axis=1))
        return np.asarray(self._is_fixed[:, side] | (is_seen & ~self.is_poor & (margin <= spread.y_range / 2)))

    def _still_climbs(self) -> Verdicts:
        """Whether the last levels keep going, up or down, where the curve has all but stopped."""
        spread = self._spread
        last = np.s_[:, spread.levels - 1 - LAST_STEPS : spread.levels]
        direction = np.sign(spread.fitted[:, spread.levels - 1] - spread.fitted[:, 0])[:, np.newaxis]
        steps, expected = (np.diff(each[last]) * direction for each in (spread.means, spread.fitted))
        keeps_going = (steps > LEAST_STEP * spread.y_range[:, np.newaxis]).all(axis=1)
        heights = spread.means[:, : spread.levels] * direction
        is_record = heights[:, -1] >= heights.max(axis=1) - LEAST_STEP * spread.y_range
        return np.asarray(keeps_going & is_record & (steps.sum(axis=1) > FASTER * expected.sum(axis=1)))

    def _cost_of_running_on(self) -> Floats:
        """How much worse an exponential, which never levels off at that end, fits in each sigmoid's place.

        Standard errors miss this when only a few points lie past the rise.
        """
        spread = self._spread
        t = np.array([it.units.scaled_x(row) for it, row in zip(spread.samples, spread.position, strict=True)])
        root, least = np.sqrt(spread.weights), np.full(self._limits.shape, np.inf)
        for index in range(spread.values.shape[2]):
            others, rest = _without(spread.values, index, spread.means, root)
            for side, distance in enumerate((-t, t - 1)):
                growth = np.exp(RATES[0] * np.minimum(distance, 0))
                for _ in RATES:
                    least[:, side, index] = np.minimum(least[:, side, index], _leaves(others, rest, growth * root))
                    # Squaring doubles the rate. The floor keeps slow subnormal numbers out.
                    growth = np.maximum(growth, 1e-40) ** 2
        return np.asarray(least - spread.lack_of_fit[:, np.newaxis, np.newaxis])


def _without(values: Floats, index: int, means: Floats, root: Floats) -> tuple[Floats, Floats]:
    """Orthonormal rows for the baseline and the other sigmoids, and what they leave of y. `root` weighs each level."""
    columns = values.copy()
    columns[..., index] = 1
    others = np.linalg.qr(columns * root[..., np.newaxis]).Q.mT
    return others, _beside(others, (means - means[..., :1]) * root)


def _beside(others: Floats, column: Floats) -> Floats:
    return np.asarray(column - (np.vecdot(others, column[..., np.newaxis, :])[..., np.newaxis] * others).sum(axis=-2))


def _leaves(others: Floats, rest: Floats, column: Floats) -> Floats:
    """The sum of squares with this column in the missing sigmoid's place."""
    column = _beside(others, column)
    return np.asarray(np.vecdot(rest, rest) - np.vecdot(column, rest) ** 2 / (np.vecdot(column, column) + 1e-30))


def extent_of_jump(curve: Curve, index: int, sample: Sample, margin: float) -> tuple[float, float] | None:
    """The positions between which a plain step, or the middle of a gentler sigmoid, fits as well as this one."""
    position, root, axis = sample.position, np.sqrt(sample.weights), measured(sample.position)
    signals = curve.signals(position)
    others, rest = _without(sigmoid(signals), index, sample.means, root)
    # A place that was searched for needs a wider margin than a smooth coefficient does.
    allowed = sample.misfit(curve) - sample.weighted_scatter + 2 * margin
    lengths = np.cumsum(root**2) - np.sum(np.cumsum(others * root, axis=1) ** 2, axis=0)
    fits = (rest @ rest - np.cumsum(rest * root) ** 2 / np.maximum(lengths, 1e-9))[:-1] <= allowed
    centres = np.linspace(axis[0], axis[-1], 41)
    offsets = (position - centres[:, np.newaxis]) / sample.units.x_unit
    gentler = [centres[_leaves(others, rest, sigmoid(slope * offsets) * root) <= allowed] for slope in (4, 10, 25)]
    outwards = signals[:, index] * np.sign(curve.coefficients[index, 1])
    own = position[[max(np.sum(outwards <= -RISING) - 1, 0), -max(np.sum(outwards >= RISING), 1)]]
    places = np.concatenate([position[:-1][fits], position[1:][fits], *gentler, own])
    return None if np.ptp(measured(places)) > 0.99 * sample.units.x_unit else (places.min(), places.max())
