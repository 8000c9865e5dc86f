"""Training a network on a table in Python, by any of the three families."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import numpy as np

from excel_nn.basics.progress import report, reporting_to
from excel_nn.reference import Floats
from excel_nn.reference.activations import softmax
from excel_nn.reference.multilayer import Architecture, cross_entropy, squared_error
from excel_nn.reference.splitting import Rows
from excel_nn.reference.trainers import Breeding, Luck, breed, search_randomly

Trainer = Literal["gradient", "stochastic", "genetic"]

USUAL_STEPS = {"gradient": 80, "stochastic": 1500, "genetic": 400}
# Without a gradient, every further weight slows the search.
USUAL_NODES = {"gradient": 48, "stochastic": 8, "genetic": 8}

# Weight decay, as a prior on the weights: it counts for less the more rows there are. Biases are held more loosely.
_DECAY_OF_CLASSIFIERS, _DECAY_OF_REGRESSORS, _SHARE_FOR_BIASES = 2, 25, 0.1
_LIGHTENING, _RUNGS, _WORTHWHILE, _FEW_ROWS = 1 / 3, 7, 0.95, 100
_LEAST_ERROR = 1e-6
_MOVES, _POPULATION = 12, 40
_MOST_ROWS_WITHOUT_GRADIENT, _MOST_ROWS_TO_CHOOSE_DECAY = 1000, 4000


class _Objective:
    """Cross-entropy or, for one output, half the logarithm of the squared error; plus weight decay.

    The logarithm is the likelihood of noise of unknown size, so noisy targets are smoothed more than clean ones.
    """

    def __init__(self, network: Architecture, inputs: Floats, targets: Floats, decay: float) -> None:
        self.network, self.inputs, self.targets = network, inputs, targets
        self.is_regression = network.sizes[-1] == 1
        self.loss = squared_error if self.is_regression else cross_entropy
        usual = _DECAY_OF_REGRESSORS if self.is_regression else _DECAY_OF_CLASSIFIERS
        self.decay = np.full(network.weight_count, decay * usual / len(inputs))
        for layer in network.layers(self.decay):
            layer[:, -1] *= _SHARE_FOR_BIASES

    def _total(self, loss: Floats | float, weights: Floats) -> Floats:
        return np.asarray(
            (np.log(loss + _LEAST_ERROR) / 2 if self.is_regression else loss) + weights**2 @ self.decay / 2
        )

    def __call__(self, weights: Floats) -> Floats:
        return self._total(self.loss(self.network.sums(weights, self.inputs), self.targets)[0], weights)

    def with_gradient(self, weights: Floats) -> tuple[float, Floats]:
        loss, gradient = self.network.gradient(weights, self.inputs, self.targets, self.loss)
        if self.is_regression:
            gradient /= 2 * (loss + _LEAST_ERROR)
        return float(self._total(loss, weights)), gradient + self.decay * weights


def _by_gradient(objective: _Objective, rng: np.random.Generator, steps: int) -> Floats:
    from scipy.optimize import OptimizeResult, minimize

    done = count(1)

    def tell(intermediate_result: OptimizeResult) -> None:
        report(next(done), steps, intermediate_result.fun)

    start, options = objective.network.random_weights(rng), {"maxiter": steps, "ftol": 1e-3 / steps}
    return np.asarray(
        minimize(objective.with_gradient, start, jac=True, method="L-BFGS-B", callback=tell, options=options).x
    )


def _by_random_search(objective: _Objective, rng: np.random.Generator, steps: int) -> Floats:
    weights, size = objective.network.random_weights(rng), 0.1
    loss = float(objective(weights))
    for step in range(1, steps + 1):
        before = loss
        weights, loss = search_randomly(objective, weights, loss, size * rng.normal(size=(_MOVES, len(weights))))
        # This settles at the size with which four steps in five succeed.
        size = min(size * (1.05 if loss < before else 1.05**-4), 1)
        report(step, steps, loss)
    return weights


def _by_evolution(objective: _Objective, rng: np.random.Generator, steps: int) -> Floats:
    population = objective.network.random_weights(rng, _POPULATION)
    losses = objective(population)
    for step, size in enumerate(np.geomspace(0.5, 0.03, steps), 1):
        population = breed(population, losses, Luck.draw(rng, *population.shape), Breeding(2, 0.5, 0.1, size))
        losses = objective(population)
        report(step, steps, losses.min())
    return np.asarray(population[losses.argmin()])


_TRAINERS: dict[str, Callable[[_Objective, np.random.Generator, int], Floats]] = {
    "stochastic": _by_random_search,
    "genetic": _by_evolution,
}


def _error(network: Architecture, weights: Floats, inputs: Floats, targets: Floats) -> float:
    """The mean squared error: of the number, or of the classes' probabilities."""
    sums = network.sums(weights, inputs)
    return float(np.mean(((sums if sums.shape[1] == 1 else softmax(sums)) - targets) ** 2))


def _lighter_decay(network: Architecture, inputs: Floats, targets: Floats, rows: Rows, seed: int, steps: int) -> int:
    """How many times to lighten the decay: for as long as that predicts better on rows left out in turn."""
    rng = np.random.default_rng(seed)
    is_taken = rng.permutation(len(inputs)) < _MOST_ROWS_TO_CHOOSE_DECAY
    inputs, targets = inputs[is_taken], targets[is_taken]
    left_out = list(rows.among(is_taken).splits(0.25, 1, rng))[: 4 if len(inputs) < _FEW_ROWS else 1]
    if not left_out:
        return 0
    errors: list[float] = []
    for rung in range(_RUNGS):
        each = []
        for held in left_out:
            objective = _Objective(network, inputs[~held], targets[~held], _LIGHTENING**rung)
            weights = _by_gradient(objective, np.random.default_rng(seed), steps + steps * rung // 2)
            each.append(_error(network, weights, inputs[held], targets[held]))
        errors.append(float(np.mean(each)))
        # While the decay holds every weight at zero, all rungs score alike, and the search must go on.
        has_moved = (
            _error(network, weights, objective.inputs, objective.targets) < 0.9 * objective.targets.var(axis=0).mean()
        )
        if rung and has_moved and errors[-1] > _WORTHWHILE * min(errors[:-1]):
            break
    return next(rung for rung, error in enumerate(errors) if _WORTHWHILE * error <= min(errors))


@dataclass(frozen=True)
class Recipe:
    """With no `decay`, the usual one is lightened if it leaves much unexplained and a lighter one does better."""

    trainer: Trainer
    seed: int
    steps: int
    decay: float | None


def learn(network: Architecture, inputs: Floats, targets: Floats, rows: Rows, recipe: Recipe) -> tuple[Floats, Recipe]:
    """Inputs are standardised. Targets have a 1 in their class's column, or are one standardised column.

    The recipe comes back with its decay settled.
    """
    rng, steps = np.random.default_rng(recipe.seed), recipe.steps
    if recipe.trainer != "gradient":
        if len(inputs) > _MOST_ROWS_WITHOUT_GRADIENT:
            taken = rng.choice(len(inputs), _MOST_ROWS_WITHOUT_GRADIENT, replace=False)
            inputs, targets = inputs[taken], targets[taken]
        # A blind search has few weights and overfits little.
        objective = _Objective(network, inputs, targets, _LIGHTENING**3 if recipe.decay is None else recipe.decay)
        return _TRAINERS[recipe.trainer](objective, rng, steps), recipe
    objective = _Objective(network, inputs, targets, 1 if recipe.decay is None else recipe.decay)
    weights = _by_gradient(objective, rng, steps)
    if recipe.decay is not None:
        return weights, recipe
    enough = (0.01 if objective.is_regression else 0.15) * targets.var(axis=0).mean()
    with reporting_to(None):
        is_good = _error(network, weights, inputs, targets) <= enough
        rung = 0 if is_good else _lighter_decay(network, inputs, targets, rows, recipe.seed, steps)
    settled = replace(recipe, steps=steps + steps * rung // 2, decay=_LIGHTENING**rung)
    return learn(network, inputs, targets, rows, settled) if rung else (weights, settled)
