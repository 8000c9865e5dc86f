"""`network` with default settings beside scikit-learn's MLP, on the same rows: quality, and time to train.

python benchmarks/networks.py [--penguins FILE]
"""

import argparse
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from excel_nn.lessons.network.training import rows_held_out
from excel_nn.making.specs import Source
from excel_nn.tables import Hints, Limits, labelled, read_table

SEEDS = range(10)
# As it comes, and small but trained to convergence.
RIVALS: list[dict[str, Any]] = [{}, {"hidden_layer_sizes": 8, "max_iter": 2000}]
PENGUIN_FEATURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def one_split(x: Any, y: Any, has_classes: bool, seed: int) -> list[float]:
    """Points and seconds: ours, and then each rival's. Points are percent of accuracy, or of R²."""
    lesson: Any = Source.read("network").settle({"samples": x.tolist(), "targets": y.tolist(), "seed": seed}).lesson
    start = time.perf_counter()
    _, trials = lesson.trained
    seconds = time.perf_counter() - start
    held = rows_held_out(x.tolist(), y.tolist() if has_classes else None, lesson.held_out_share, seed)
    assert trials.samples == x[held].tolist()
    score = lesson.overall[1]
    figures = [100 * (score if has_classes else 1 - score**2 / y[held].var()), seconds]
    for options in RIVALS:
        network = (MLPClassifier if has_classes else MLPRegressor)(random_state=seed, **options)
        scaled = network if has_classes else TransformedTargetRegressor(network, transformer=StandardScaler())
        start = time.perf_counter()
        rival = make_pipeline(StandardScaler(), scaled).fit(x[~held], y[~held])
        seconds = time.perf_counter() - start
        figures += [100 * rival.score(x[held], y[held]), seconds]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--penguins", type=Path, help="the Palmer penguins, as CSV")
    path = parser.parse_args().penguins
    sets = {
        name: getattr(datasets, f"load_{name}")(return_X_y=True)
        for name in ("iris", "breast_cancer", "digits", "diabetes")
    }
    if path:
        data = labelled(read_table(path, Limits(1000), Hints()), "species", PENGUIN_FEATURES)
        sets["penguins"] = np.array(data.samples), np.array(data.labels)
    print("| Data | `network` | Default MLP | 8 nodes | Times faster than each |\n|---|---|---|---|---|")
    one_split(*sets["iris"], True, 0)  # Loads the libraries.
    for name, (x, y) in sets.items():
        points, seconds = (
            np.mean([one_split(x, y, name != "diabetes", seed) for seed in SEEDS], axis=0).reshape(-1, 2).T
        )
        cells = (f"{each:.1f} in {1000 * taken:.0f} ms" for each, taken in zip(points, seconds, strict=True))
        ratios = "; ".join(f"{taken / seconds[0]:.1f}" for taken in seconds[1:])
        print(f"| {name} | {' | '.join(cells)} | {ratios} |", flush=True)


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        main()
