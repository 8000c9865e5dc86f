"""The three trainers' keys, and what NumPy makes of them."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.reference import Floats, activations
from excel_nn.reference.multilayer import binary_cross_entropy
from excel_nn.reference.trainers import DECIMALS, Breeding, Luck, breed, descend, search_randomly
from excel_nn.sheet import Rule
from excel_nn.teaching.lesson import MAX_FORMULAS, Inputs, Results, obeying
from excel_nn.teaching.multilayer.spec import (
    RATE,
    Pair,
    Target,
    TrainingLesson,
    classes,
    vouched,
)
from excel_nn.teaching.samples import PER_SAMPLE

SIZE = Rule(0, 10)
SHARE = Rule(0, 1)


class Trainers(TrainingLesson):
    samples: Annotated[list[Pair], Field(min_length=2, max_length=16)]
    targets: Annotated[list[Target], PER_SAMPLE]
    learning_rate: Annotated[float, obeying(RATE)]
    step_size: Annotated[float, obeying(SIZE)]
    population: Annotated[int, obeying(Rule(4, 40, whole=True))]
    elite: Annotated[int, obeying(Rule(0, 3, whole=True))]
    crossover: Annotated[float, obeying(SHARE)]
    mutation_rate: Annotated[float, obeying(SHARE)]
    mutation_size: Annotated[float, obeying(SIZE)]
    evaluations: Annotated[int, obeying(Rule(8, 3000, whole=True))]

    @field_validator("evaluations")
    @classmethod
    def _suit_the_rest(cls, evaluations: int, info: ValidationInfo) -> int:
        if evaluations < 2 * info.data.get("population", 0):
            raise ValueError("must be at least twice the population")
        nodes = sum(info.data.get("hidden", ())) + 1
        each = 3 * nodes**2 + 4 * nodes * len(info.data.get("samples", ()))
        if evaluations * each > MAX_FORMULAS:
            raise ValueError(f"with this network and these samples at most {MAX_FORMULAS // each} fit")
        return evaluations

    @property
    def gradient_steps(self) -> int:
        """A backward pass costs about as much as a forward one, so it counts as an evaluation too."""
        return self.evaluations // 2

    def moves(self) -> Floats:
        return self.luck(1).normal(size=(self.evaluations - 1, self.architecture().weight_count)).round(2)

    def founders(self) -> Floats:
        """All of the first generation but its first member, who has the initial weights."""
        return self.architecture().random_weights(self.luck(2), self.population - 1).round(2)

    def fortunes(self) -> list[Luck]:
        rng, genes = self.luck(3), self.architecture().weight_count
        return [Luck.draw(rng, self.population, genes) for _ in range(self.evaluations // self.population - 1)]

    def expect(self, inputs: Inputs) -> Results:
        net, x, t = self.architecture(inputs), inputs["samples"], inputs["targets"][:, np.newaxis]
        start = inputs["initial_weights"].ravel()

        def loss_of(weights: Floats) -> Floats:
            return binary_cross_entropy(net.sums(weights, x), t)[0]

        def summary(trainer: str, history: Floats, losses: Floats, final: Floats) -> Results:
            sums = net.sums(final, x)
            found = {
                "weights": history,
                "losses": losses,
                "outputs": activations.sigmoid(sums),
                "predictions": classes(sums),
            }
            return {f"{trainer}_{name}": values for name, values in found.items()}

        results = vouched(
            lambda jitter: descend(net, start, [(x, t)] * self.gradient_steps, float(inputs["learning_rate"]), jitter),
            lambda history: summary("gradient", history, loss_of(history), history[-1]),
            stepwise="gradient_weights",
        )
        kept = [(start, float(np.round(loss_of(start), DECIMALS)))]
        for move in self.moves() * inputs["step_size"]:
            kept.append(search_randomly(loss_of, *kept[-1], move[np.newaxis]))
        history, losses = map(np.array, zip(*kept, strict=True))
        results |= summary("stochastic", history, losses, history[-1])

        settings = Breeding(int(inputs["elite"]), *(float(inputs[name]) for name in Breeding._fields[1:]))
        generations = [np.vstack([start, self.founders()])]
        for luck in self.fortunes():
            generations.append(breed(generations[-1], loss_of(generations[-1]), luck, settings))
        losses = np.round(loss_of(np.array(generations)), DECIMALS)
        return results | summary(
            "genetic", np.vstack(generations), losses.min(axis=1), generations[-1][losses[-1].argmin()]
        )

    def findings(self, results: Results) -> dict[str, Any]:
        losses = {name: results[f"{name}_losses"] for name in ("gradient", "stochastic", "genetic")}
        return {f"{name}_loss": float(getattr(each, "values", each)[-1]) for name, each in losses.items()}


SPEC = Trainers
