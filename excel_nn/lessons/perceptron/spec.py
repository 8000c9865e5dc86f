"""The perceptron's keys, and what NumPy makes of them."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.basics.errors import InputError
from excel_nn.reference import Floats, perceptron
from excel_nn.reference.scaling import scale
from excel_nn.sheet import Rule
from excel_nn.sheet.rules import Switch
from excel_nn.tables import Labelled
from excel_nn.teaching.lesson import MAX_FORMULAS, NOTICE, Inputs, Practised, Results, obeying
from excel_nn.teaching.perceptron.neuron import NeuronLesson
from excel_nn.teaching.samples import Classifier, ClassLabel, Point

MAX_FEATURES = 100
_USUAL_FORMULAS = 40_000
# The slowest truth table, at a rate of 0.01, has its first clean epoch at 103.
_USUAL_EPOCHS = 110
_FEWEST_EPOCHS = 3


def _formulas_per_epoch(samples: list[list[float]]) -> int:
    return len(samples) * (3 * len(samples[0]) + 7)


def _affordable_epochs(keys: dict[str, Any]) -> int:
    return min(_USUAL_EPOCHS, max(_FEWEST_EPOCHS, _USUAL_FORMULAS // _formulas_per_epoch(keys["samples"])))


class Perceptron(NeuronLesson, Classifier, Practised):
    use_bias: Annotated[int, obeying(Switch())] = 0
    scaling: Literal["none", "standard"] = "none"
    order: Literal["given", "mixed"] = "given"
    epochs: Annotated[int, obeying(Rule(1, 10_000, whole=True))] = Field(
        default_factory=_affordable_epochs, validate_default=True
    )
    class_names: Annotated[list[ClassLabel], Field(min_length=2, max_length=2)] = Field(default_factory=list)
    unknown_sample: Point = Field(default_factory=list)

    @field_validator("samples")
    @classmethod
    def _few_enough_features(cls, samples: list[list[float]]) -> list[list[float]]:
        if len(samples[0]) > MAX_FEATURES:
            raise ValueError(f"{len(samples[0])} features are too many; the perceptron takes {MAX_FEATURES}")
        return samples

    @field_validator("epochs")
    @classmethod
    def _few_enough_formulas(cls, epochs: int, info: ValidationInfo) -> int:
        each = _formulas_per_epoch(info.data["samples"]) if "samples" in info.data else 0
        if epochs * each > MAX_FORMULAS:
            raise ValueError(
                f"{epochs} epochs of this table take {epochs * each:,} formulas, and the limit is {MAX_FORMULAS:,}. "
                f"Use at most {MAX_FORMULAS // each} epochs, or fewer rows"
            )
        return epochs

    @classmethod
    def keys_from(cls, data: Labelled) -> tuple[dict[str, Any], dict[str, Any]]:
        chosen = data.selection
        if len(chosen.classes) != 2:
            raise InputError(
                f"The perceptron tells two classes apart, but column '{chosen.target}' has {len(chosen.classes)}. "
                "Use the rbf template, or another --target."
            )
        filled = {
            "samples": data.samples,
            "targets": [chosen.classes.index(label) for label in data.labels],
            "feature_names": chosen.features,
            "class_names": chosen.classes,
        }
        return filled, {"use_bias": 1, "scaling": "standard", "order": "mixed", "unknown_sample": data.samples[0]}

    def sample_order(self) -> list[int]:
        count = len(self.samples)
        return perceptron.mixed_order(count) if self.order == "mixed" else list(range(count))

    def labels(self) -> list[str | float]:
        return [*self.class_names] or [0, 1]

    def expect(self, inputs: Inputs) -> Results:
        def prepared(points: Floats) -> Floats:
            return perceptron.with_bias(scale(points, inputs["samples"], self.scaling), float(inputs["use_bias"]))

        samples, order = prepared(inputs["samples"]), self.sample_order()
        rate, threshold = float(inputs["learning_rate"]), float(inputs["threshold"])
        training = perceptron.train(samples[order], inputs["targets"][order], rate, threshold, self.epochs)
        predictions = perceptron.outputs(samples, training.kept_weights, threshold)
        results = {
            "step_weights": training.step_weights[:-1],
            "epoch_errors": training.epoch_errors,
            "epochs_needed": training.epochs_needed or NOTICE,
            "trained_weights": training.kept_weights[:-1],
            "trained_bias": training.kept_weights[-1],
            "predictions": predictions,
            "samples_right": int(np.sum(predictions == inputs["targets"])),
            "shown_new_weights": training.step_weights[int(inputs["shown_step"])],
        }
        if self.unknown_sample:
            output = perceptron.outputs(
                prepared(inputs["unknown_sample"][np.newaxis]), training.kept_weights, threshold
            )
            results["predicted_class"] = self.labels()[int(output[0])]
        return results

    def findings(self, results: Results) -> dict[str, Any]:
        return {
            "epochs": self.epochs,
            "epochs_needed": None if results["epochs_needed"] is NOTICE else results["epochs_needed"],
            "training_accuracy": results["samples_right"] / len(self.samples),
        }


SPEC = Perceptron
