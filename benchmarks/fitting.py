"""How often the curve fitters reach the optimum, and how fast. Problems are drawn fresh unless a seed is given.

python benchmarks/fitting.py [--problems N] [--seed N] [--curves FOLDER]
"""

import argparse
import secrets
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from curve_problems import KINDS, Floats, draw, least_rss

import excel_nn
from excel_nn import Curve, fit_sigmoids
from excel_nn.curves import trial
from excel_nn.engines import OpenBook
from excel_nn.engines.formualizer.engine import FormualizerEngine
from excel_nn.xlsx import Package

# The least known sums of squares for 1, 2, ... sigmoids, from heavy SciPy multi-starts. Each file is a CSV with a
# header, x first and y last. The first five are NIST's StRD; the others are R's DNase (run 1), uspop and ryegrass.
KNOWN = {
    "rat42": [7.163561],
    "rat43": [8914.603],
    "thurber": [17846.63, 4070.594, 2911.820, 2139.379],
    "eckerle4": [0.4005761, 3.7914e-4, 9.3119e-5, 1.2016e-5],
    "gauss3": [107089.1, 11015.65, 3054.699, 1295.000],
    "dnase_run1": [0.004707255],
    "uspop": [175.4506],
    "ryegrass": [5.400215],
}
DOSES = ("dnase_run1", "ryegrass")


def seconds(job: Callable[[], object], runs: int = 1) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@cache
def autofit() -> OpenBook:
    with tempfile.TemporaryDirectory() as folder:
        return OpenBook(FormualizerEngine(), Package.open(excel_nn.build("sigmoid-autofit", folder).path))


def paste(x: Floats, y: Floats) -> OpenBook:
    for name, values in (("data_x", x), ("data_y", y)):
        autofit().set(name, [*values, *[None] * (200 - len(values))])
    return autofit()


def pasted(x: Floats, y: Floats) -> tuple[float, float]:
    """The real workbook's sum of squares, and how far its curve is from Python's on its coefficients, in y ranges."""
    book = paste(x, y)
    fitted = np.array(book.values("fitted")[: len(x)])
    curve = Curve(np.array([book.values("coefficients")]), book.values("baseline")[0])
    return float(np.sum((y - fitted) ** 2)), float(np.abs(fitted - curve.predict(x)).max() / np.ptp(y))


def outcomes(kind: str, seed: int) -> tuple[bool, bool, bool, float]:
    x, y, *_ = draw(kind, seed)
    reached = 1.01 * least_rss(x, y)
    rss, gap = pasted(x, y)
    return fit_sigmoids(x, y).rss <= reached, rss <= reached, fit_sigmoids(x, y, "auto").count == 1, gap


def optimum_rates(seeds: range) -> None:
    with ProcessPoolExecutor() as pool:
        for kind in KINDS:
            best, in_cells, one, gaps = zip(*pool.map(outcomes, [kind] * len(seeds), seeds, chunksize=10), strict=True)
            print(
                f"{kind}, of {len(seeds)}: best reaches the optimum on {sum(best)}, sigmoid-autofit on {sum(in_cells)};"
            )
            print(
                f"  auto takes one sigmoid on {sum(one)}; sheet against Python at most {max(gaps):.1e} of the y range"
            )
    x = np.linspace(1990, 2030, 41)
    print(f"  on a line {pasted(x, 1e6 * x)[1]:.1e}, on a step {pasted(x, 1e6 * (x > 2011))[1]:.1e}")


def speed(seeds: range) -> None:
    trial.PATIENCE = trial.STEPS  # All 100,000 steps.
    for kind in KINDS:
        points = [draw(kind, seed)[:2] for seed in seeds]
        best = [seconds(lambda pair=pair: fit_sigmoids(*pair)) for pair in points]
        slow = statistics.median(seconds(lambda pair=pair: fit_sigmoids(*pair, method="trial")) for pair in points[:10])
        middle, rare = np.percentile(best, [50, 95])
        print(f"{kind}: best {middle * 1000:.1f} ms, {slow / middle:.0f} times faster than trial's {slow:.2f} s;")
        print(f"  95th percentile {rare * 1000:.1f} ms, {slow / rare:.0f} times")
    for rows in (10**4, 10**5, 10**6):
        x, y, *_ = draw("ordinary", seeds[0], rows)
        times = (seconds(lambda pair=(x, y), count=count: fit_sigmoids(*pair, count), 3) for count in (1, "auto"))
        print("{:,} rows: one sigmoid {:.2f} s, auto {:.2f} s".format(rows, *times))


def trial_in_other_units(seeds: range) -> None:
    ratios = []
    for x, y, *_ in (draw("ordinary", seed) for seed in seeds[:20]):
        t, v = (x - x.min()) / np.ptp(x), (y - y.min()) / np.ptp(y)
        plain, large = (fit_sigmoids(*pair, method="trial") for pair in [(t, v), (1990 + 35 * t, 2e6 + 5e6 * v)])
        ratios.append((large.rmse / 5e6 / plain.rmse, plain.rmse / fit_sigmoids(t, v).rmse))
    units, against_best = np.transpose(ratios)
    print(f"trial's RMSE on years and millions over that on scaled data: {units.min():.6f} to {units.max():.6f};")
    print(f"  over best's: median {np.median(against_best):.3f}, at most {against_best.max():.3f}")


def public_curves(folder: Path) -> None:
    for name, known in KNOWN.items():
        x, *_, y = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1, unpack=True)
        excess = (fit_sigmoids(x, y, count, log_x=name in DOSES).rss / rss - 1 for count, rss in enumerate(known, 1))
        print(f"{name}: over the least known by", ", ".join(f"{share:.5%}" for share in excess))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=500)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9))
    parser.add_argument("--curves", type=Path)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.problems)
    print(f"Seed {options.seed}")
    optimum_rates(seeds)
    trial_in_other_units(seeds)
    speed(seeds)
    if options.curves:
        public_curves(options.curves)


if __name__ == "__main__":
    main()
