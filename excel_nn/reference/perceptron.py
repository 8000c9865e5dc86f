"""The perceptron rule, one sample at a time, from zero weights."""

from dataclasses import dataclass

import numpy as np

from excel_nn.reference import Floats

# Sums land exactly on the threshold, where binary fractions would decide: 0.7 + 0.1 < 0.8.
DECIMALS = 9


def outputs(samples: Floats, weights: Floats, threshold: float) -> Floats:
    return np.where(np.round(samples @ weights - threshold, DECIMALS) >= 0, 1.0, 0.0)


def learn(sample: Floats, target: float, weights: Floats, rate: float, threshold: float) -> tuple[float, Floats]:
    """The error on one sample, and the weights after it."""
    error = float(target - outputs(sample, weights, threshold))
    return error, weights + rate * error * sample


def with_bias(samples: Floats, use_bias: float) -> Floats:
    """The bias is the weight of one more input, which is always 1, or 0 while it is switched off."""
    return np.column_stack([samples, np.full(len(samples), use_bias)])


def mixed_order(count: int) -> list[int]:
    """An order that interleaves sorted classes, with no random generator that could change under it."""
    return sorted(range(count), key=lambda index: index * 0.6180339887498949 % 1)


@dataclass(frozen=True)
class Training:
    step_weights: Floats  # Before each step, and once more after the last.
    epoch_errors: Floats
    kept_weights: Floats  # Of the last epoch that ends with the most samples right.

    @property
    def epochs_needed(self) -> int | None:
        """The number of the first epoch without an error."""
        clean = np.flatnonzero(self.epoch_errors == 0)
        return int(clean[0]) + 1 if clean.size else None


def train(samples: Floats, targets: Floats, rate: float, threshold: float, epochs: int) -> Training:
    history, errors = [np.zeros(samples.shape[1])], []
    for _ in range(epochs):
        for sample, target in zip(samples, targets, strict=True):
            error, weights = learn(sample, target, history[-1], rate, threshold)
            history.append(weights)
            errors.append(abs(error))
    after_epochs = history[len(samples) :: len(samples)]
    kept = max(reversed(after_epochs), key=lambda weights: np.sum(outputs(samples, weights, threshold) == targets))
    return Training(np.array(history), np.reshape(errors, (epochs, -1)).sum(axis=1), kept)
