"""Whether what `fit` says with default settings is true. Problems are drawn fresh unless a seed is given.

python benchmarks/curve_claims.py [--problems N] [--pasted N] [--seed N] [--internet FILE]
"""

import argparse
import secrets
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from curve_problems import KINDS, Problem, dilution_series, draw, scipy_midpoint
from fitting import paste

import excel_nn
from excel_nn import Fit, Jump

STEPS = (2, 3, 10)
# A plateau is in view if the true curve comes this close to it within the data, as a share of its rise.
IN_VIEW = 0.02


def by_default(problem: Problem) -> Fit:
    fit: Fit = excel_nn.fit({"x": problem.x, "y": problem.y}).curve
    return fit


def midpoints(seeds: range, pasted: int) -> None:
    print("| Step | Where | Series | Logarithms | Within 1% | Further off | No number |\n" + "|---" * 7 + "|")
    for step in STEPS:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for index, problem in enumerate(dilution_series(step, seed) for seed in seeds):
            fit, expected = by_default(problem), scipy_midpoint(problem)
            found = {"`fit`": (fit.log_x, fit.count == 1 and fit.midpoints[0] and fit.midpoints[0].value)}
            if index < pasted:
                book = paste(problem.x, problem.y)
                found["workbook"] = "ln x" in str(book.values("scale_note")), book.values("midpoint")[0]
            for where, (is_log, value) in found.items():
                outcome = (
                    "none" if not isinstance(value, float) else "near" if abs(value / expected - 1) < 0.01 else "off"
                )
                counts[where].update({"all": 1, "log": is_log, outcome: 1})
        for where, count in counts.items():
            figures = (str(count[key]) for key in ("all", "log", "near", "off", "none"))
            print(f"| {step} | {where} | {' | '.join(figures)} |", flush=True)


def running_together(seed: int) -> Problem:
    """An ordinary problem in which each row keeps 0.7 of the error of the one before."""
    problem = draw("ordinary", seed)
    errors = np.random.default_rng(seed).normal(size=len(problem.x))
    for row in range(1, len(errors)):
        errors[row] = 0.7 * errors[row - 1] + 0.51**0.5 * errors[row]
    return problem._replace(y=problem.truth(problem.x) + problem.noise * errors)


def half_curve(seed: int) -> Problem:
    """A twofold series whose midpoint lies in its last 30%, or up to 20% beyond its end."""
    problem, rng = dilution_series(2, seed), np.random.default_rng(seed)
    least = problem.x[problem.x > 0].min()
    problem = problem._replace(midpoint=least * (problem.x.max() / least) ** rng.uniform(0.7, 1.2))
    return problem._replace(y=problem.truth(problem.x) + problem.noise * rng.normal(size=len(problem.x)))


def outcomes(problem: Problem, rng: np.random.Generator) -> dict[str, list[bool]]:
    fit, covered = by_default(problem), defaultdict(list)
    if problem.x.min() <= problem.x_at(IN_VIEW) and problem.x_at(1 - IN_VIEW) <= problem.x.max():
        covered["Both plateaus given, if in view"].append(all(fit.plateaus))
    pairs = [("Plateaus", *pair) for pair in zip(fit.plateaus, problem.plateaus, strict=True)]
    x = rng.choice(problem.x, 5) if problem.log_x else rng.uniform(problem.x.min(), problem.x.max(), 5)
    y = problem.truth(x) + problem.noise * rng.normal(size=len(x))
    pairs += [("Band", *pair) for pair in zip(fit.y_from(x), y, strict=True)]
    if fit.count == 1:
        pairs += [("Midpoint", fit.midpoints[0], problem.midpoint), ("Slope", fit.slopes[0], problem.slope)]
        pairs += [("x at 90%", fit.x_at(90), problem.x_at(0.9))]
        pairs += [("x from y", fit.x_from(reading), truth) for reading, truth in zip(y, x, strict=True)]
    for name, found, truth in pairs:
        if isinstance(found, Jump):
            covered[name].append(found.after <= truth <= found.before)
        elif found and found.value is not None:
            covered[name].append(found.low <= truth <= found.high)
    return covered


def coverage(seeds: range) -> None:
    kinds = {kind: [draw(kind, seed) for seed in seeds] for kind in KINDS}
    kinds["dilutions"] = [dilution_series(STEPS[seed % len(STEPS)], seed) for seed in seeds]
    kinds["half curves"] = list(map(half_curve, seeds))
    kinds["running together"] = list(map(running_together, seeds))
    table: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    rng = np.random.default_rng(seeds[0])
    for kind, problems in kinds.items():
        for problem in problems:
            for name, results in outcomes(problem, rng).items():
                table[name][kind] += results
    print(f"| | {' | '.join(kinds)} |\n" + "|---" * (len(kinds) + 1) + "|")
    for name, row in sorted(table.items()):
        print(f"| {name} | {' | '.join(f'{np.mean(row[kind]):.1%} of {len(row[kind]):,}' for kind in kinds)} |")


def false_plateaus(path: Path) -> None:
    """The file has Our World in Data's country, year and share of internet users."""
    countries = [rows for _, rows in pd.read_csv(path).groupby("country")]
    for last_year in (2013, 2011, 2009):
        for count in ("auto", 1):
            claims = []
            for rows in countries:
                known = rows[rows.year <= last_year][["year", "share"]]
                if level := excel_nn.fit(known, sigmoids=count).curve.plateaus[1]:
                    claims.append(rows[rows.year == last_year + 3].share.max() > level.value + 3 * level.error)
            print(
                f"Up to {last_year}, sigmoids {count}: of {len(countries)} countries, {len(claims)} get a plateau,",
                end=" ",
            )
            print(f"and {sum(claims)} pass it by three errors three years later")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=1200)
    parser.add_argument("--pasted", type=int, default=80)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9))
    parser.add_argument("--internet", type=Path)
    options = parser.parse_args()
    print(f"Seed {options.seed}")
    seeds = range(options.seed, options.seed + options.problems)
    if options.internet:
        false_plateaus(options.internet)
    coverage(seeds)
    midpoints(seeds[: len(seeds) // 2], options.pasted)


if __name__ == "__main__":
    main()
