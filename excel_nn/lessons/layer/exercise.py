"""A layer of sigmoid neurons, and one more neuron after it."""

from collections.abc import Mapping
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from excel_nn.lessons.layer import spec as lesson_module
from excel_nn.lessons.layer.sheets import sigmoid_layer
from excel_nn.locales import _
from excel_nn.reference.multilayer import sigmoid_layers
from excel_nn.sheet import Cell
from excel_nn.teaching.exercise import Exercise, Given, Numbers, Task, column, listed, steps
from excel_nn.tensor import vector

_FEWEST, _MOST = 2, 3
_WEIGHTS = steps(-0.9, 0.9, 0.1)


class Layer(Exercise):
    inputs: Annotated[int, Field(ge=_FEWEST, le=_MOST)]
    nodes: Annotated[int, Field(ge=_FEWEST, le=_MOST)]

    @classmethod
    def of(cls, lesson: lesson_module.Layer) -> Self:
        inputs, nodes = (min(max(count, _FEWEST), _MOST) for count in np.shape(lesson.weights))
        return cls(inputs=inputs, nodes=nodes)

    def title(self) -> str:
        return _("A layer of neurons")

    def givens(self) -> list[Given]:
        inputs, nodes, weight = range(1, self.inputs + 1), range(1, self.nodes + 1), _("Weight")
        return [
            *(Given(f"input_{i}", _("Input") + f" x{i}", steps(-2, 4, 1)) for i in inputs),
            *(Given(f"weight_{j}_{i}", f"{weight} x{i}→h{j}", _WEIGHTS) for j in nodes for i in inputs),
            *(Given(f"last_weight_{j}", f"{weight} h{j}→y", steps(-3, 3, 0.5)) for j in nodes),
        ]

    def tasks(self, given: Mapping[str, Cell]) -> list[Task]:
        weights = vector(column(given, "weight")).reshape(self.nodes, self.inputs).T
        hidden = sigmoid_layer(vector(column(given, "input")), weights)
        last = sigmoid_layer(hidden[1], vector(column(given, "last_weight"))[:, None])
        sums, outputs, (total,), (output,) = (each.column() for each in (*hidden, *last))
        adding = _("Multiply each input by its weight towards {node}, and add. Try SUMPRODUCT.")
        return [
            *(Task(f"sum_{j}", _("Sum") + f" Σ h{j}", adding.format(node=f"h{j}"), it) for j, it in enumerate(sums, 1)),
            *(
                Task(f"output_{j}", _("Output") + f" h{j}", f"1 / (1 + EXP(−Σ h{j}))", each)
                for j, each in enumerate(outputs, 1)
            ),
            Task("last_sum", _("Sum") + " Σ y", _("The outputs h are the inputs of y."), total),
            Task("last_output", _("Output") + " y", _("The sigmoid of its sum."), output),
        ]

    def answers(self, given: Numbers) -> Numbers:
        weights = np.reshape(listed(given, "weight"), (self.nodes, self.inputs)).T
        layers = [(weights, 0.0), (np.reshape(listed(given, "last_weight"), (-1, 1)), 0.0)]
        (sums, outputs), (total, output) = sigmoid_layers(np.array(listed(given, "input")), layers)
        return {
            **{f"sum_{j}": value for j, value in enumerate(sums.tolist(), 1)},
            **{f"output_{j}": value for j, value in enumerate(outputs.tolist(), 1)},
            "last_sum": total.item(),
            "last_output": output.item(),
        }

    def is_instructive(self, given: Numbers, answers: Numbers) -> bool:
        return len(set(listed(given, "input"))) == self.inputs and max(listed(answers, "output")) < 0.98


EXERCISE = Layer
