"""Activation functions and the forward pass through layers."""

from collections.abc import Iterable, Iterator

import numpy as np

from excel_nn.models import Floats


def step(signal: Floats, threshold: Floats) -> Floats:
    return np.where(signal >= threshold, 1.0, 0.0)


def sigmoid(signal: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # NaN, for an empty cell, gives NaN.
        return np.exp(-np.logaddexp(0, -signal))


def forward(inputs: Floats, layers: Iterable[Floats]) -> Iterator[tuple[Floats, Floats]]:
    """The sums and outputs of each layer. A layer's weights have a row per input and a column per node."""
    for weights in layers:
        sums = inputs @ weights
        inputs = sigmoid(sums)
        yield sums, inputs
