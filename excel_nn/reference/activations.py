"""The activation functions, each with its slope in terms of its output."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from excel_nn.reference import Floats

# A sum such as 0.1 + 0.2 - 0.3 is 0 in one engine and 5e-17 in another. ReLU must be off in both.
LEAST_ACTIVE = 1e-12


def step(signal: Floats, threshold: Floats) -> Floats:
    return np.where(signal >= threshold, 1.0, 0.0)


def sigmoid(signal: Floats) -> Floats:
    with np.errstate(over="ignore"):  # One over infinity is the 0 that is wanted.
        return np.asarray(1 / (1 + np.exp(-signal)))


def softmax(sums: Floats) -> Floats:
    powers = np.exp(sums - sums.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


class Activation(NamedTuple):
    of: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, lambda output: output * (1 - output)),
    "tanh": Activation(np.tanh, lambda output: 1 - output * output),
    "relu": Activation(lambda total: np.maximum(total, 0), lambda output: (output > LEAST_ACTIVE).astype(np.float64)),
    "identity": Activation(np.asarray, np.ones_like),
}
