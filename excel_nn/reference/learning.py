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

USUAL_STEPS = {"gradient": 45, "stochastic": 1500, "genetic": 400}
# Without a gradient, every further weight slows the search.
USUAL_NODES = {"gradient": 48, "stochastic": 8, "genetic": 8}

# Weight decay, as a prior on the weights: it counts for less the more rows there are. Biases are held more loosely.
_DECAY_OF_CLASSIFIERS, _DECAY_OF_REGRESSORS, _SHARE_FOR_BIASES = 2, 25, 0.1
_LIGHTENING, _RUNGS, _WORTHWHILE, _FEW_ROWS = 1 / 3, 7, 0.95, 100
_FIRST_DECAY_OF_CLASSIFIERS, _SMALL_START = 2, 0.3
# Shares of the variance that may be left unexplained.
_STRAIGHT, _CLEAN, _WELL_CLASSIFIED = 0.001, 0.01, 0.15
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


def _by_gradient(objective: _Objective, start: Floats, steps: int) -> Floats:
    from scipy.optimize import OptimizeResult, minimize

    done = count(1)

    def tell(intermediate_result: OptimizeResult) -> None:
        report(next(done), steps, intermediate_result.fun)

    options = {"maxiter": steps, "ftol": 1e-3 / steps}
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


@dataclass(frozen=True)
class Recipe:
    """With no `decay`, the usual one is lightened if it leaves much unexplained and a lighter one does better.

    `start` scales the first weights. Small ones soon give a smooth model, and large ones can find sharp bends.
    """

    trainer: Trainer
    seed: int
    steps: int
    decay: float | None
    start: float = 1

    def at_rung(self, rung: int) -> "Recipe":
        return replace(self, steps=self.steps * (1 + rung), decay=_LIGHTENING**rung, start=1) if rung else self


def _linear_start(network: Architecture, inputs: Floats, targets: Floats) -> Floats | None:
    """Weights that give the least-squares plane, if that all but fits. Training seldom finds so straight a one."""
    if network.activation != "relu" or network.sizes[2:] != (1,) or network.sizes[1] < 2:
        return None
    padded = np.column_stack([inputs, np.ones(len(inputs))])
    plane, _, rank, _ = np.linalg.lstsq(padded.T @ padded, padded.T @ targets[:, 0])
    if np.sum((padded @ plane - targets[:, 0]) ** 2) >= _STRAIGHT * (len(inputs) - 2 * rank):
        return None
    # z = ReLU(z) - ReLU(-z)
    hidden, last = network.layers(weights := np.zeros(network.weight_count))
    hidden[:2], last[0, :2] = [plane, -plane], [1, -1]
    return weights


def _trained(network: Architecture, inputs: Floats, targets: Floats, recipe: Recipe) -> tuple[Floats, float]:
    """With the share of the targets' variance that it leaves unexplained."""
    assert recipe.decay is not None
    weights = recipe.start * network.random_weights(np.random.default_rng(recipe.seed))
    if (plane := _linear_start(network, inputs, targets)) is not None:
        weights = plane + _STRAIGHT * weights
    weights = _by_gradient(_Objective(network, inputs, targets, recipe.decay), weights, recipe.steps)
    return weights, _error(network, weights, inputs, targets) / max(float(targets.var(axis=0).mean()), _LEAST_ERROR)


def _lighter_decay(network: Architecture, inputs: Floats, targets: Floats, rows: Rows, recipe: Recipe) -> int:
    """How many times to lighten the decay: for as long as that predicts better on rows left out in turn."""
    rng = np.random.default_rng(recipe.seed)
    is_taken = rng.permutation(len(inputs)) < _MOST_ROWS_TO_CHOOSE_DECAY
    inputs, targets = inputs[is_taken], targets[is_taken]
    left_out = list(rows.among(is_taken).splits(0.25, 1, rng))[: 4 if len(inputs) < _FEW_ROWS else 1]
    errors: list[float] = []
    for rung in range(_RUNGS if left_out else 0):
        each = []
        for held in left_out:
            weights, unexplained = _trained(network, inputs[~held], targets[~held], recipe.at_rung(rung))
            each.append(_error(network, weights, inputs[held], targets[held]))
        errors.append(float(np.mean(each)))
        # While the decay holds every weight at zero, all rungs score alike, and the search must go on.
        if rung and unexplained < 0.9 and errors[-1] > _WORTHWHILE * min(errors[:-1]):
            break
    return next((rung for rung, error in enumerate(errors) if _WORTHWHILE * error <= min(errors)), 0)


def learn(network: Architecture, inputs: Floats, targets: Floats, rows: Rows, recipe: Recipe) -> tuple[Floats, Recipe]:
    """Inputs are standardised. Targets have a 1 in their class's column, or are one standardised column.

    The recipe comes back with its decay settled.
    """
    rng, is_regression = np.random.default_rng(recipe.seed), network.sizes[-1] == 1
    if recipe.trainer != "gradient":
        if len(inputs) > _MOST_ROWS_WITHOUT_GRADIENT:
            taken = rng.choice(len(inputs), _MOST_ROWS_WITHOUT_GRADIENT, replace=False)
            inputs, targets = inputs[taken], targets[taken]
        # A blind search has few weights and overfits little.
        objective = _Objective(network, inputs, targets, _LIGHTENING**3 if recipe.decay is None else recipe.decay)
        return _TRAINERS[recipe.trainer](objective, rng, recipe.steps), recipe
    if recipe.decay is not None:
        return _trained(network, inputs, targets, recipe)[0], recipe
    # Through many layers, small weights would leave no signal.
    start = _SMALL_START if len(network.sizes) <= 3 else 1
    recipe = replace(recipe, decay=1 if is_regression else _FIRST_DECAY_OF_CLASSIFIERS, start=start)
    weights, unexplained = _trained(network, inputs, targets, recipe)
    if is_regression and unexplained < _CLEAN:
        # Here the error that is left comes from stopping, and not from noise.
        return learn(network, inputs, targets, rows, replace(recipe.at_rung(1), steps=4 * recipe.steps, start=start))
    with reporting_to(None):
        is_good = not is_regression and unexplained < _WELL_CLASSIFIED
        rung = 0 if is_good else _lighter_decay(network, inputs, targets, rows, recipe)
    return learn(network, inputs, targets, rows, recipe.at_rung(rung)) if rung else (weights, recipe)
