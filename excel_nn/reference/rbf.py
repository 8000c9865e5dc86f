"""The probabilistic network: one Gaussian neuron per sample, summed by class.

Classes are numbered from 1, and 0 stands for a tie. Points and samples come already scaled; at unit
length, exp(-d²/2σ²) is the lesson's exp((w·x - 1)/σ²).
"""

from collections.abc import Sequence

import numpy as np

from excel_nn.reference import Floats, Integers

TIE = 1e-9  # Shares of the vote closer than this are equal.

_ROUND_SIGMAS = [
    float(f"{digits}e{power}") for power in range(-4, 6) for digits in (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)
]
_ROWS_TO_CHOOSE_BY = 1000
_PAIRS_AT_ONCE = 60_000  # Few enough to stay in the processor's cache.
# exp() is many times slower where its result is subnormal.
_NEGLIGIBLE_EXPONENT = -600
_OUT_OF_HEARING = 1e200


def squared_distances(points: Floats, samples: Floats) -> Floats:
    # Feature by feature: expanding the square would lose exact ties.
    total = np.zeros((len(points), len(samples)))
    for own, theirs in zip(points.T, samples.T, strict=True):
        total += np.square(np.subtract.outer(own, theirs))
    return total


def _membership(classes: Integers, count: int) -> Floats:
    return np.equal.outer(classes, np.arange(1, count + 1)).astype(np.float64)


def activations(distances: Floats, sigma: float) -> Floats:
    exponents = distances * (-0.5 / sigma**2)
    return np.exp(exponents.clip(_NEGLIGIBLE_EXPONENT, out=exponents), out=exponents)


def class_sums(distances: Floats, classes: Integers, count: int, sigma: float) -> Floats:
    return activations(distances, sigma) @ _membership(classes, count)


def class_shares(distances: Floats, classes: Integers, count: int, sigma: float) -> Floats:
    """Measured from the nearest sample, so that the nearest class wins even where every sum is 0."""
    sums = class_sums(distances - distances.min(axis=1, keepdims=True), classes, count, sigma)
    return np.asarray(sums / sums.sum(axis=1, keepdims=True))


def winners(shares: Floats) -> Integers:
    leaders = np.sum(shares > shares.max(axis=1, keepdims=True) - TIE, axis=1)
    return np.where(leaders > 1, 0, shares.argmax(axis=1) + 1)


def leave_one_out(
    samples: Floats, classes: Integers, kin: Integers, sigmas: Sequence[float], asked: Integers
) -> Integers:
    """For each sigma, the class that each sample asked about is given by all but its kin."""
    answers = []
    for rows in np.array_split(asked, -(-len(asked) * len(samples) // _PAIRS_AT_ONCE)):
        distances = squared_distances(samples[rows], samples)
        distances[kin[rows, np.newaxis] == kin] = _OUT_OF_HEARING
        answers.append([winners(class_shares(distances, classes, classes.max(), sigma)) for sigma in sigmas])
    return np.hstack(answers)


def best_sigma(samples: Floats, classes: Integers, kin: Integers) -> float:
    """The round number with the best leave-one-out accuracy; of several, the middle one."""
    spread = float(np.sqrt(samples.var(axis=0).sum()))
    spread = min(max(spread, _ROUND_SIGMAS[0]), _ROUND_SIGMAS[-1])
    sigmas = [sigma for sigma in _ROUND_SIGMAS if spread / 100 <= sigma <= spread]
    asked = np.arange(0, len(samples), -(-len(samples) // _ROWS_TO_CHOOSE_BY))
    right = np.sum(leave_one_out(samples, classes, kin, sigmas, asked) == classes[asked], axis=1)
    best = np.flatnonzero(right == right.max())
    return sigmas[int(best[len(best) // 2])]


def telling_features(samples: Floats, classes: Integers) -> list[int]:
    """The two features, at most, whose class means lie furthest apart for their spread."""
    means = {number: samples[classes == number].mean(axis=0) for number in np.unique(classes)}
    explained = np.var([means[number] for number in classes], axis=0) / np.maximum(samples.var(axis=0), 1e-300)
    return sorted(np.argsort(-explained, kind="stable")[:2].tolist())
