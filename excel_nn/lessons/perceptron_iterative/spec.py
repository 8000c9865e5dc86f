"""The keys of `perceptron-iterative`, and what NumPy expects of its sheets."""

from collections.abc import Iterator

import numpy as np
from pydantic import field_validator

from excel_nn.reference import Floats, perceptron
from excel_nn.teaching.lesson import Inputs, Results, Trial
from excel_nn.teaching.perceptron.neuron import NeuronLesson

MAX_SAMPLES = 12
_MOST_EPOCHS_TRIED = 110


class PerceptronIterative(NeuronLesson):
    @field_validator("samples")
    @classmethod
    def _small_enough_to_step_by_hand(cls, samples: list[list[float]]) -> list[list[float]]:
        if len(samples[0]) != 2 or len(samples) > MAX_SAMPLES:
            raise ValueError(
                f"must be at most {MAX_SAMPLES} rows of two numbers; for more, use the perceptron template"
            )
        return samples

    def expect(self, inputs: Inputs) -> Results:
        """Before the first step."""
        return self._state(inputs, np.zeros(2), int(inputs["sample_number"]), steps=0)

    def _state(self, inputs: Inputs, weights: Floats, number: int, steps: int) -> Results:
        return {
            "steps_taken": steps,
            "current_weights": weights,
            "weight_changes": self._learn(inputs, weights, number) - weights,
            "predictions": perceptron.outputs(inputs["samples"], weights, float(inputs["threshold"])),
        }

    def _learn(self, inputs: Inputs, weights: Floats, number: int) -> Floats:
        sample, target = inputs["samples"][number - 1], inputs["targets"][number - 1]
        return perceptron.learn(sample, target, weights, float(inputs["learning_rate"]), float(inputs["threshold"]))[1]

    def trials(self, inputs: Inputs) -> Iterator[Trial]:
        """Reset, then step through the samples until an epoch ends on weights that have stood before."""
        weights, steps = np.zeros(2), 0
        seen: set[tuple[float, ...]] = set()
        yield {"reset": 1, "clock": 0}, self.expect(inputs)
        yield {"reset": 0}, self.expect(inputs)
        while (state := tuple(weights.round(perceptron.DECIMALS))) not in seen and len(seen) < _MOST_EPOCHS_TRIED:
            seen.add(state)
            for number in range(1, len(self.samples) + 1):
                yield {"sample_number": number, "clock": 1}, self._state(inputs, weights, number, steps)
                weights, steps = self._learn(inputs, weights, number), steps + 1
                yield {"clock": 0}, self._state(inputs, weights, number, steps)


SPEC = PerceptronIterative
