"""Random curve-fitting problems, and SciPy's answer to them. Nothing here uses excel-nn."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import curve_fit, leastsq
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
    slope: float  # Negative where the curve falls.
    noise: float
    log_x: bool = False

    def truth(self, x: Floats) -> Floats:
        left, right = self.plateaus
        with np.errstate(divide="ignore"):
            offset = np.log(x / self.midpoint) if self.log_x else x - self.midpoint
        return left + (right - left) * expit(abs(self.slope) * offset)

    def x_at(self, share: float) -> float:
        offset = np.log(share / (1 - share)) / abs(self.slope)
        return float(self.midpoint * np.exp(offset) if self.log_x else self.midpoint + offset)


def draw(kind: str, seed: int, rows: int = 0) -> Problem:
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    points, centres, slopes, noises = KINDS[kind]

    def spread_over(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    rows = rows or int(rng.integers(*points, endpoint=True))
    position = np.linspace(0, 1, rows) if rng.random() < 0.5 else np.sort(rng.random(rows))
    centre, direction = rng.uniform(*centres), rng.choice([-1, 1])
    slope = spread_over(*slopes)
    clean = direction * expit(slope * (position - centre))
    # A steep sigmoid outside the data leaves them flat to the last digit.
    seen = max(np.ptp(clean), 1e-6)
    scatter, noise = rng.normal(size=rows), rng.uniform(*noises)
    noisy = (clean + scatter * noise * seen - clean.min()) / seen
    x_scale, y_scale = spread_over(1e-2, 1e4), spread_over(1e-2, 1e6)
    x_offset, y_offset = rng.uniform(-50, 50, 2)
    left, right = (((level - clean.min()) / seen + y_offset) * y_scale for level in (0, direction))
    x, y = (position + x_offset) * x_scale, (noisy + y_offset) * y_scale
    return Problem(x, y, (centre + x_offset) * x_scale, (left, right), direction * slope / x_scale, noise * y_scale)


def dilution_series(step: float, seed: int) -> Problem:
    """7 to 12 doses in 1 to 3 replicates, half of the time with controls. The midpoint is in the middle 40%."""
    rng = np.random.default_rng([seed, int(step)])
    levels, replicates = int(rng.integers(7, 13)), int(rng.integers(1, 4))
    doses = 10 ** rng.uniform(-6, 4) / step ** np.arange(levels)
    midpoint = doses[-1] * step ** (rng.uniform(0.3, 0.7) * (levels - 1))
    x = np.repeat([float(f"{dose:.3g}") for dose in doses] + [0.0] * int(rng.integers(2)), replicates)
    direction, height = int(rng.choice([-1, 1])), 10 ** rng.uniform(0, 4)
    plateaus = (height * rng.uniform(0, 0.2), height)[::direction]
    slope, noise = direction * rng.uniform(0.8, 2), height * rng.uniform(0.01, 0.05)
    problem = Problem(x, x, midpoint, (plateaus[0], plateaus[1]), slope, noise, log_x=True)
    return problem._replace(y=problem.truth(x) + noise * rng.normal(size=len(x)))


def scipy_midpoint(problem: Problem) -> float:
    """Of `curve_fit` on ln x, started from the truth."""

    def hill(x: Floats, left: float, right: float, slope: float, log_midpoint: float) -> Floats:
        return problem._replace(plateaus=(left, right), slope=slope, midpoint=np.exp(log_midpoint)).truth(x)

    start = [*problem.plateaus, abs(problem.slope), np.log(problem.midpoint)]
    with warnings.catch_warnings(action="ignore"):
        return float(np.exp(curve_fit(hill, problem.x, problem.y, start, maxfev=20_000)[0][3]))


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
