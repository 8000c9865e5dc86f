"""Made-up points of two classes that no straight line separates. The classes alternate from row to row."""

import numpy as np

from excel_nn.reference import Floats

SHAPES = ("xor", "circle", "moons")


def toy_points(shape: str, count: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(SHAPES.index(shape))
    labels = np.arange(count) % 2
    # Evenly spread, in a random order, so that no part of a shape is bare.
    along = (rng.permutation(count // 2 + 1)[np.arange(count) // 2] + 0.5) / (count // 2 + 1)
    if shape == "xor":
        across = np.where(along < 0.5, -1, 1)
        points = np.column_stack([across, across * (1 - 2 * labels)]) * rng.uniform(0.5, 2, (count, 2))
    elif shape == "circle":
        radius = np.where(labels == 1, rng.uniform(0.1, 0.8, count), rng.uniform(1.6, 2.1, count))
        points = radius[:, np.newaxis] * np.column_stack([np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)])
    else:
        arcs = np.column_stack([np.cos(np.pi * along) - 0.5, np.sin(np.pi * along) - 0.15])
        points = 1.4 * arcs * (1 - 2 * labels)[:, np.newaxis] + rng.normal(0, 0.08, (count, 2))
    return points.round(2), labels.astype(np.float64)
