"""Putting features on a common scale."""

from typing import Literal

import numpy as np

from excel_nn.reference import Floats

Scaling = Literal["none", "standard", "unit"]

# A feature with a smaller range counts as constant: dividing by its deviation would overflow.
LEAST_RANGE = 1e-100


def centre_and_spread(samples: Floats) -> tuple[Floats, Floats]:
    return samples.mean(axis=0), np.where(np.ptp(samples, axis=0) > LEAST_RANGE, samples.std(axis=0), 1)


def standardised(points: Floats, centre: Floats | float, spread: Floats | float) -> Floats:
    return (points - centre) / spread


def scale(points: Floats, samples: Floats, scaling: Scaling) -> Floats:
    """Scale points as the samples dictate. A point at the origin has no direction, and stays there."""
    if scaling == "standard":
        # Counted from the least sample, so that features such as timestamps keep their last digits.
        points, samples = points - samples.min(axis=0), samples - samples.min(axis=0)
        return standardised(points, *centre_and_spread(samples))
    if scaling == "unit":
        length = np.linalg.norm(points, axis=-1, keepdims=True)
        return np.asarray(points / np.where(length > 0, length, 1))
    return points
