"""One step of each family of training: gradient descent, random search, and a genetic algorithm."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from excel_nn.reference import Floats, Integers
from excel_nn.reference.multilayer import Architecture, binary_cross_entropy

# Descent stops once the squares of the weights add up to this, long before anything can overflow.
RUNAWAY = 1e6
# Losses are compared at this many decimals, so that rounding never decides between two candidates.
DECIMALS = 10


def descend(
    network: Architecture, weights: Floats, batches: Iterable[tuple[Floats, Floats]], rate: float, jitter: float = 0
) -> Floats:
    """The weights before the first batch and after each, for a binary classifier. `jitter` imitates rounding."""
    history, rng = [weights], np.random.default_rng(0)
    for inputs, targets in batches:
        gradient = network.gradient(weights, inputs, targets, binary_cross_entropy)[1]
        weights = weights - (rate if weights @ weights <= RUNAWAY else 0) * gradient
        if jitter:
            weights *= 1 + jitter * rng.normal(size=len(weights))
        history.append(weights)
    return np.array(history)


def search_randomly(
    loss_of: Callable[[Floats], Floats], weights: Floats, loss: float, moves: Floats
) -> tuple[Floats, float]:
    """Try each move from the same weights, and keep the best if it is better."""
    losses = np.round(loss_of(weights + moves), DECIMALS)
    best = losses.argmin()
    return (weights + moves[best], float(losses[best])) if losses[best] < loss else (weights, loss)


class Luck(NamedTuple):
    """The random numbers of one generation, a row per child."""

    rivals: Integers  # Two pairs, each of which supplies a parent.
    crossing: Floats
    mutating: Floats
    noise: Floats

    @classmethod
    def draw(cls, rng: np.random.Generator, children: int, genes: int) -> "Luck":
        crossing, mutating = rng.integers(100, size=(2, children, genes)) / 100
        return cls(
            rng.integers(children, size=(children, 2, 2)),
            crossing,
            mutating,
            rng.normal(size=(children, genes)).round(2),
        )


class Breeding(NamedTuple):
    elite: int
    crossover: float
    mutation_rate: float
    mutation_size: float


def breed(population: Floats, losses: Floats, luck: Luck, settings: Breeding) -> Floats:
    """The elite pass on unchanged. Each other child mixes the winners of two duels, and may mutate."""
    losses = np.round(losses, DECIMALS)
    first, second = np.moveaxis(luck.rivals, 2, 0)
    mother, father = np.where(losses[second] < losses[first], second, first).T
    children = np.where(luck.crossing < settings.crossover, population[father], population[mother])
    children += settings.mutation_size * luck.noise * (luck.mutating < settings.mutation_rate)
    # Equal losses mostly mean twins, and the first of them stands for all.
    ranked = (losses == np.sort(losses)[: settings.elite, np.newaxis]).argmax(axis=1)
    children[: settings.elite] = population[ranked]
    return np.asarray(children)
