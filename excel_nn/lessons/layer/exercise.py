"""A layer of sigmoid neurons, and one more neuron after it."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from excel_nn.lessons.layer import spec as lesson_module
from excel_nn.locales import _
from excel_nn.reference.multilayer import sigmoid_layers
from excel_nn.sheet import Cell, Cells
from excel_nn.sheet.functions import SUMPRODUCT
from excel_nn.teaching.exercise import At, Exercise, Given, Numbers, Picture, Task, column, listed, row, steps
from excel_nn.teaching.mistakes import sigmoid_slips
from excel_nn.teaching.paper import head, sign
from excel_nn.teaching.symbols import indexed
from excel_nn.tensor import sigmoid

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
        inputs, nodes = range(1, self.inputs + 1), range(1, self.nodes + 1)
        return [
            *(Given(f"input_{i}", steps(-2, 4, 1)) for i in inputs),
            *(Given(f"weight_{j}_{i}", _WEIGHTS) for j in nodes for i in inputs),
            *(Given(f"last_weight_{j}", steps(-3, 3, 0.5)) for j in nodes),
        ]

    def tasks(self, at: At) -> list[Task]:
        nodes = {j: indexed("h", j) for j in range(1, self.nodes + 1)}

        def adding(name: str, node: str, hint: str, inputs: Cells, weights: Cells) -> Task:
            return Task(name, _("Sum") + f" Σ {node}", hint, SUMPRODUCT(inputs, weights))

        def squashing(name: str, node: str, total: Cell) -> Task:
            hint = _("Output") + f" {node[0]} = 1 / (1 + EXP(−Σ {node[0]}))"
            return Task(name, _("Output") + f" {node}", hint, sigmoid.formula(total), sigmoid_slips(total))

        first, last = _("Sum Σ h = SUMPRODUCT(x, w)"), _("Sum Σ y = SUMPRODUCT(h, v)")
        return [
            *(adding(f"sum_{j}", it, first, row(at, "input"), row(at, f"weight_{j}")) for j, it in nodes.items()),
            *(squashing(f"output_{j}", it, at[f"sum_{j}"]) for j, it in nodes.items()),
            adding("last_sum", "y", last, column(at, "output"), column(at, "last_weight")),
            squashing("last_output", "y", at["last_sum"]),
        ]

    def picture(self, at: At) -> Picture:
        inputs = range(1, self.inputs + 1)
        to_outputs = [None] * (self.inputs + 4)
        nodes: Picture = [
            [
                _("Weights of {node}").format(node=indexed("h", j)),
                *row(at, f"weight_{j}"),
                *(sign("→"), at[f"sum_{j}"], sign("→"), at[f"output_{j}"], sign("×"), at[f"last_weight_{j}"]),
            ]
            for j in range(1, self.nodes + 1)
        ]
        return [
            [None, *(head(indexed("x", i)) for i in inputs)],
            [_("Inputs"), *row(at, "input")],
            [None, *(sign("×") for _i in inputs)],
            [None, *(head(indexed("w", i)) for i in inputs), *[None] * 5, head(_("Weight") + " v")],
            *nodes,
            [*to_outputs, sign("↓")],
            [],
            [*to_outputs, at["last_sum"]],
            [*to_outputs, sign("↓")],
            [],
            [*to_outputs, at["last_output"]],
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
