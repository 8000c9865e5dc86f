"""The keys of `backprop`, and what NumPy expects of its sheets."""

from typing import Annotated

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.reference import Floats, activations
from excel_nn.reference.multilayer import binary_cross_entropy
from excel_nn.reference.trainers import descend
from excel_nn.sheet import Rule
from excel_nn.teaching.lesson import Inputs, Practised, Results, Within, obeying
from excel_nn.teaching.multilayer.spec import (
    RATE,
    Hidden,
    Pair,
    Target,
    TrainingLesson,
    classes,
    vouched,
)
from excel_nn.teaching.samples import PER_SAMPLE

NUDGE = 1e-5
_LAST_DIGIT = 1e-15


class Backprop(TrainingLesson, Practised):
    decimals = 1

    hidden: Annotated[Hidden, Field(max_length=1)]
    samples: Annotated[list[Pair], Field(min_length=2, max_length=16)]
    targets: Annotated[list[Target], PER_SAMPLE]
    learning_rate: Annotated[float, obeying(RATE)]
    epochs: Annotated[int, obeying(Rule(1, 500, whole=True))]
    shown_step: Annotated[int, obeying(Rule(1, 8000, whole=True))]

    @field_validator("shown_step")
    @classmethod
    def _is_a_step(cls, step: int, info: ValidationInfo) -> int:
        if {"epochs", "samples"} <= info.data.keys() and step > (
            steps := info.data["epochs"] * len(info.data["samples"])
        ):
            raise ValueError(f"must be at most {steps}, the number of steps")
        return step

    def expect(self, inputs: Inputs) -> Results:
        net, x, t = self.architecture(inputs), inputs["samples"], inputs["targets"][:, np.newaxis]
        batches = list(zip(x[:, np.newaxis], t[:, np.newaxis], strict=True)) * self.epochs
        shown = int(inputs["shown_step"]) - 1

        def train(jitter: float) -> Floats:
            return descend(net, inputs["initial_weights"].ravel(), batches, float(inputs["learning_rate"]), jitter)

        def results_of(history: Floats) -> Results:
            sums = net.sums(history[-1], x)
            loss, gradient = net.gradient(history[shown], *batches[shown], binary_cross_entropy)
            nudges = NUDGE * np.eye(net.weight_count)
            above, below = (
                binary_cross_entropy(net.sums(history[shown] + each, batches[shown][0]), batches[shown][1])[0]
                for each in (nudges, -nudges)
            )
            return {
                "weight_history": history,
                "trained_weights": history[-1],
                "losses": binary_cross_entropy(net.sums(history[:: len(x)], x), t)[0],
                "outputs": activations.sigmoid(sums),
                "predictions": classes(sums),
                "shown_loss": loss,
                "gradients": gradient,
                "numeric_gradients": (above - below) / (2 * NUDGE),
                "new_weights": history[shown + 1],
            }

        results = vouched(train, results_of, stepwise="weight_history")
        loss, numeric = results["shown_loss"], results["numeric_gradients"]
        # Where y is near 1 and wrong, 1 − y has few digits.
        lost = _LAST_DIGIT * np.exp(min(loss.values, 40) * (1 - t[shown % len(t), 0]))
        results["shown_loss"] = Within(loss.values, loss.tolerance + lost)
        # Dividing by a small nudge magnifies the rounding of the two losses.
        results["numeric_gradients"] = Within(numeric.values, numeric.tolerance + 100 * loss.tolerance)
        return results

    def findings(self, results: Results) -> dict[str, float]:
        right = results["predictions"].values.ravel() == self.targets
        return {"final_loss": float(results["losses"].values[-1]), "training_accuracy": float(right.mean())}


SPEC = Backprop
