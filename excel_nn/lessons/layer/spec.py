"""The keys of `layer`, and what NumPy expects of its sheets."""

from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from excel_nn.reference.multilayer import sigmoid_layers
from excel_nn.sheet import Rule
from excel_nn.teaching.lesson import LISTED, RECTANGULAR, Inputs, Practised, Results, obeying, one_each

VALUE = Rule(-1000, 1000)
MAX_NODES = 200
MAX_LAYERS = 20

Value = Annotated[float, obeying(VALUE)]
Values = Annotated[list[Value], Field(min_length=1, max_length=MAX_NODES)]
Weights = Annotated[list[Values], RECTANGULAR]


class Layer(Practised):
    inputs: Annotated[Values, LISTED]
    weights: Weights
    further_layers: Annotated[list[Weights], Field(max_length=MAX_LAYERS - 1)]
    biases: Annotated[list[Value], LISTED] = Field(default_factory=list)

    @field_validator("weights")
    @classmethod
    def _a_row_per_input(cls, weights: Weights, info: ValidationInfo) -> Weights:
        one_each(weights, info.data.get("inputs"), "input")
        return weights

    @field_validator("further_layers")
    @classmethod
    def _a_row_per_node(cls, layers: list[Weights], info: ValidationInfo) -> list[Weights]:
        previous = [info.data.get("weights", [None]), *layers]
        for depth, (before, weights) in enumerate(zip(previous, layers, strict=False), 1):
            one_each(weights, before[0], f"node of layer {depth} in layer {depth + 1}")
        return layers

    @field_validator("biases")
    @classmethod
    def _one_for_each_node(cls, biases: list[float], info: ValidationInfo) -> list[float]:
        if biases and {"weights", "further_layers"} <= info.data.keys():
            layers = [info.data["weights"], *info.data["further_layers"]]
            one_each(biases, [node for weights in layers for node in weights[0]], "node, layer by layer")
        return biases

    def layers(self) -> list[tuple[Weights, list[float]]]:
        """The weights and the biases of each."""
        biases = iter(self.biases)
        return [(each, [next(biases, 0) for _ in each[0]]) for each in (self.weights, *self.further_layers)]

    def layer_names(self) -> list[tuple[str, str, str, str]]:
        """Of weights, biases, sums and outputs. Plain names go to the first layer's inputs and the last's results."""
        last = 1 + len(self.further_layers)
        return [
            (
                "weights" if depth == 1 else f"weights_{depth}",
                "biases" if depth == 1 else f"biases_{depth}",
                "sums" if depth == last else f"sums_{depth}",
                "outputs" if depth == last else f"outputs_{depth}",
            )
            for depth in range(1, last + 1)
        ]

    def expect(self, inputs: Inputs) -> Results:
        names = self.layer_names()
        passes = sigmoid_layers(
            inputs["inputs"], ((inputs[weights], inputs[biases].ravel()) for weights, biases, *_ in names)
        )
        return {
            name: values
            for (_weights, _biases, *results), computed in zip(names, passes, strict=True)
            for name, values in zip(results, computed, strict=True)
        }


SPEC = Layer
