"""Random curve-fitting problems, and SciPy's answer to them. Nothing here uses excel-nn."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import leastsq
from scipy.special import expit

Floats = NDArray[np.float64]

# Points; centre, in data ranges; slope times range; noise, as a share of the y range.
KINDS = {
    "ordinary": ((15, 100), (0.15, 0.85), (5, 50), (0.005, 0.1)),
    "hard": ((10, 39), (-0.2, 1.2), (2, 150), (0.02, 0.3)),
}


class Problem(NamedTuple):
    x: Floats
    y: Floats
    midpoint: float
    plateaus: tuple[float, float]


def draw(kind: str, seed: int, rows: int = 0) -> Problem:
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    points, centres, slopes, noises = KINDS[kind]

    def spread_over(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    rows = rows or int(rng.integers(*points, endpoint=True))
    position = np.linspace(0, 1, rows) if rng.random() < 0.5 else np.sort(rng.random(rows))
    centre, direction = rng.uniform(*centres), rng.choice([-1, 1])
    clean = direction * expit(spread_over(*slopes) * (position - centre))
    # A steep sigmoid outside the data leaves them flat to the last digit.
    seen = max(np.ptp(clean), 1e-6)
    noisy = (clean + rng.normal(size=rows) * rng.uniform(*noises) * seen - clean.min()) / seen
    x_scale, y_scale = spread_over(1e-2, 1e4), spread_over(1e-2, 1e6)
    x_offset, y_offset = rng.uniform(-50, 50, 2)
    left, right = (((level - clean.min()) / seen + y_offset) * y_scale for level in (0, direction))
    x, y = (position + x_offset) * x_scale, (noisy + y_offset) * y_scale
    return Problem(x, y, (centre + x_offset) * x_scale, (left, right))


def least_rss(x: Floats, y: Floats) -> float:
    """MINPACK on all four coefficients, from gentle starts across and beyond the data and a steep one in every gap."""
    t, v = (x - x.min()) / np.ptp(x), (y - y.mean()) / y.std()

    def residuals(c: Floats) -> Floats:
        return c[0] * expit(c[1] * (t - c[2])) + c[3] - v

    def jacobian(c: Floats) -> Floats:
        s = expit(c[1] * (t - c[2]))
        bend = c[0] * s * (1 - s)
        return np.array([s, bend * (t - c[2]), -bend * c[1], np.ones_like(t)])

    edges = np.unique(t)
    gaps = list(zip((edges[1:] + edges[:-1]) / 2, np.diff(edges), strict=True))
    starts = [(slope, centre) for slope in (2, 7, 20, 60) for centre in np.linspace(-0.2, 1.2, 15)]
    starts += [(sharpness / gap, centre) for centre, gap in gaps for sharpness in (2, 10)]
    best = np.inf
    with warnings.catch_warnings(action="ignore"):
        for slope, centre in starts:
            slope = slope if centre > 0.5 else -slope
            height, base = np.linalg.lstsq(np.column_stack([expit(slope * (t - centre)), np.ones_like(t)]), v)[0]
            found = leastsq(residuals, [height, slope, centre, base], Dfun=jacobian, col_deriv=True, maxfev=200)[0]
            best = min(best, float(np.sum(residuals(found) ** 2)))
    return best * float(y.var())
