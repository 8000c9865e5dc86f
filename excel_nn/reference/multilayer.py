"""A multilayer network whose weights are one flat list: node by node, each node's inputs and then its bias."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from excel_nn.reference import Floats
from excel_nn.reference.activations import ACTIVATIONS, sigmoid, softmax

Activation = Literal["sigmoid", "tanh", "relu", "identity"]
# Gives the mean loss over the last two axes, and its derivative by each of the output sums.
Loss = Callable[[Floats, Floats], tuple[Floats, Floats]]


def binary_cross_entropy(sums: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """For one sigmoid output and targets of 0 or 1."""
    losses = np.logaddexp(0, np.where(targets > 0, -sums, sums))
    return losses.mean(axis=(-2, -1)), (sigmoid(sums) - targets) / len(targets)


def cross_entropy(sums: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """For a softmax, and targets with a single 1 in each row."""
    shares = softmax(sums)
    return -np.log(np.vecdot(shares, targets) + 1e-300).mean(axis=-1), (shares - targets) / len(targets)


def squared_error(sums: Floats, targets: Floats) -> tuple[Floats, Floats]:
    misses = sums - targets
    return (misses**2).mean(axis=(-2, -1)), 2 * misses / len(targets)


@dataclass(frozen=True)
class Architecture:
    """`sizes` counts the inputs, each hidden layer and the outputs. The last layer gives bare sums.

    Except in `gradient`, weights may have leading axes, to work a whole population at once.
    """

    sizes: tuple[int, ...]
    activation: str

    @cached_property
    def _spans(self) -> list[tuple[slice, tuple[int, int]]]:
        shapes = [(nodes, inputs + 1) for inputs, nodes in pairwise(self.sizes)]
        ends = np.cumsum([nodes * each for nodes, each in shapes]).tolist()
        return list(zip(map(slice, [0, *ends], ends), shapes, strict=True))

    @property
    def weight_count(self) -> int:
        return int(self._spans[-1][0].stop)

    def layers(self, weights: Floats) -> list[Floats]:
        """A row per node, with the bias last."""
        return [weights[..., span].reshape(weights.shape[:-1] + shape) for span, shape in self._spans]

    def random_weights(self, rng: np.random.Generator, *leading: int) -> Floats:
        """Glorot's scale, which keeps signals of one size from layer to layer."""
        limits = np.concatenate(
            [np.full(nodes * each, np.sqrt(6 / (nodes + each - 1))) for _, (nodes, each) in self._spans]
        )
        return rng.uniform(-limits, limits, (*leading, len(limits)))

    def signals(self, weights: Floats, inputs: Floats) -> Iterator[Floats]:
        """The outputs of each hidden layer, and then the last layer's sums. Each has a row per sample."""
        *hidden, last = self.layers(weights)
        for layer in hidden:
            inputs = ACTIVATIONS[self.activation].of(inputs @ layer[..., :-1].mT + layer[..., np.newaxis, :, -1])
            yield inputs
        yield inputs @ last[..., :-1].mT + last[..., np.newaxis, :, -1]

    def sums(self, weights: Floats, inputs: Floats) -> Floats:
        return list(self.signals(weights, inputs))[-1]

    def gradient(self, weights: Floats, inputs: Floats, targets: Floats, loss: Loss) -> tuple[float, Floats]:
        """The loss, and its gradient by backpropagation."""
        *feeds, sums = inputs, *self.signals(weights, inputs)
        value, deltas = loss(sums, targets)
        gradient = np.empty_like(weights)
        for layer, part, feed in reversed(list(zip(self.layers(weights), self.layers(gradient), feeds, strict=True))):
            part[:, :-1], part[:, -1] = deltas.T @ feed, deltas.sum(axis=0)
            if feed is not inputs:
                deltas = (deltas @ layer[:, :-1]) * ACTIVATIONS[self.activation].slope(feed)
        return float(value), gradient


def sigmoid_layers(inputs: Floats, layers: Iterable[tuple[Floats, Floats | float]]) -> Iterator[tuple[Floats, Floats]]:
    """The sums and outputs of each. A layer is its weights, with a row per input, and its biases."""
    for weights, biases in layers:
        sums = inputs @ weights + biases
        inputs = sigmoid(sums)
        yield sums, inputs
