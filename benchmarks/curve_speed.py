"""`fit` against the scripts that people write instead, as whole processes that take turns.

python benchmarks/curve_speed.py [--runs N]
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.special import expit
from speed import CURVE_FIT, EXCEL_NN, python, write_curve

import excel_nn

LOOP = """
import numpy as np
import pandas as pd
from scipy.optimize import curve_fit
def hill(x, top, bottom, log_half, slope):
    return bottom + (top - bottom) / (1 + np.exp(slope * (np.log(x) - log_half)))
rows = []
for name, group in pd.read_csv("plate.csv").groupby("compound"):
    x, y = group.dose.to_numpy(), group.response.to_numpy()
    start = [y.max(), y.min(), np.log(x[np.abs(y - (y.max() + y.min()) / 2).argmin()]), 1]
    found, covariance = curve_fit(hill, x, y, start, maxfev=5000)
    rows.append([name, *found, *np.sqrt(np.diag(covariance))])
print(pd.DataFrame(rows).to_string())
"""


def write_plate(path: Path, curves: int = 384) -> None:
    """Ten threefold dilutions of each compound, in duplicate."""
    rng, doses = np.random.default_rng(curves), np.repeat(100 / 3.0 ** np.arange(10), 2)
    lines = ["compound,dose,response"]
    for index in range(curves):
        responses = 100 * expit(-rng.uniform(0.8, 2) * np.log(doses / 10 ** rng.uniform(-1, 0.7)))
        lines += [f"C{index},{x:.4g},{y:.1f}" for x, y in zip(doses, responses + rng.normal(0, 3, 20), strict=True)]
    path.write_text("\n".join(lines))


def timed(folder: Path, command: list[str]) -> tuple[float, float]:
    """By the clock, and in processor time, which other programs disturb less. Windows gives 0 for that."""
    start, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def race(folder: Path, label: str, ours: list[str], theirs: str, runs: int) -> None:
    rounds = [(timed(folder, [*EXCEL_NN, *ours]), timed(folder, python(theirs))) for _ in range(runs + 1)][1:]
    for index, clock in enumerate(("clock", "processor")[: 1 + (sys.platform != "win32")]):
        own, other = (statistics.median(each[side][index] for each in rounds) for side in (0, 1))
        print(f"| {label}, {clock} | {own:.2f} s | {other:.2f} s | {other / own:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    runs = parser.parse_args().runs
    # As pip does when it installs the package.
    compileall.compile_dir(Path(excel_nn.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_plate(folder / "plate.csv")
        write_curve(folder / "curve.csv", 100_000)
        print("| Job | excel-nn | Instead | Ratio |\n|---|---|---|---|")
        race(folder, "`fit --by`, 384 curves", ["fit", "plate.csv", "--by", "compound"], LOOP, runs)
        race(folder, "`fit --sigmoids 1`, 100,000 rows", ["fit", "curve.csv", "--sigmoids", "1"], CURVE_FIT, runs)


if __name__ == "__main__":
    main()
