"""One sample forward, its error backward, and two new weights."""

from collections.abc import Mapping
from typing import Literal, Self
from unicodedata import normalize

import numpy as np

from excel_nn.lessons.backprop import spec as backprop
from excel_nn.locales import _
from excel_nn.reference import activations
from excel_nn.reference.multilayer import Architecture, binary_cross_entropy
from excel_nn.sheet import Cell
from excel_nn.teaching.exercise import Exercise, Given, Numbers, Task, column, listed, steps
from excel_nn.teaching.multilayer.passes import Backward, Forward, Net, loss_of_output, updated
from excel_nn.tensor import ACTIVATIONS, tensor, vector

# The places of h1→y and x1→h1 among the weights.
_OUTER, _INNER = 6, 0
_EQUATIONS = {
    "sigmoid": ("1 / (1 + EXP(−Σ {h}))", "{h} · (1 − {h})"),
    "tanh": ("tanh(Σ {h})", "(1 − {h}²)"),
    "relu": ("ReLU(Σ {h})", "({h} > 0)"),
}


class Backprop(Exercise):
    activation: Literal["sigmoid", "tanh", "relu"]

    @classmethod
    def of(cls, lesson: backprop.Backprop) -> Self:
        return cls(activation=lesson.activation)

    def may_repeat(self) -> tuple[str, ...]:
        """With a target of 0, δ y is y; and an active ReLU gives its sum."""
        return ("output", "sum_1", "sum_2") if self.activation == "relu" else ("output",)

    def _architecture(self) -> Architecture:
        return Architecture((2, 2, 1), self.activation)

    def _net(self) -> Net:
        return Net(self._architecture(), ACTIVATIONS[self.activation])

    def title(self) -> str:
        return _("Backpropagation")

    def givens(self) -> list[Given]:
        weights = [
            Given(
                "weight_" + normalize("NFKC", name).replace("→", "_").replace(" ", "_").replace("x", "in"),
                _("Weight") + f" {name}" if "→" in name else _("Bias") + f" {name}",
                steps(-2, 2, 0.5) if name.endswith("→y") else steps(-0.6, 0.6, 0.1),
            )
            for name in self._net().weight_names
        ]
        return [
            *(Given(f"input_{n}", _("Input") + f" x{n}", [-2, -1, 0.5, 2, 3]) for n in (1, 2)),
            Given("target", _("Target") + " t", [0, 1]),
            *weights,
            Given("learning_rate", _("Learning rate") + " η", [0.1, 0.2, 0.5]),
        ]

    def tasks(self, given: Mapping[str, Cell]) -> list[Task]:
        weights, target, net = vector(column(given, "weight")), tensor(given["target"]), self._net()
        forward = Forward(net, weights, vector(column(given, "input"))[None])
        backward = Backward(forward, target)
        sums, outputs, deltas = (each.column() for each in (*forward.hidden[0], *backward.deltas))
        function, slope = _EQUATIONS[self.activation]
        adding = _("Multiply each input of {node} by its weight, add, and add the bias.")
        tasks = [
            *(Task(f"sum_{n}", f"Σ h{n}", adding.format(node=f"h{n}"), it) for n, it in enumerate(sums, 1)),
            *(Task(f"hidden_{n}", f"h{n}", function.format(h=f"h{n}"), it) for n, it in enumerate(outputs, 1)),
            Task("last_sum", "Σ y", adding.format(node="y"), forward.total.cell()),
            Task("output", "y", "1 / (1 + EXP(−Σ y))", backward.output.cell()),
            Task(
                "loss",
                _("Loss"),
                "−t · ln y − (1 − t) · ln(1 − y)",
                loss_of_output(backward.output, target).kept().cell(),
            ),
            Task("last_delta", "δ y", "y − t", backward.last_delta.cell()),
            *(
                Task(f"delta_{n}", f"δ h{n}", f"δ y · (h{n}→y) · " + slope.format(h=f"h{n}"), each)
                for n, each in enumerate(deltas, 1)
            ),
        ]
        for kind, index, hint in (("outer", _OUTER, "δ y · h1"), ("inner", _INNER, "δ h1 · x1")):
            name, gradient = net.weight_names[index], backward.gradients[index].kept()
            new = updated(weights[index], tensor(given["learning_rate"]), gradient).kept().cell()
            tasks += [
                Task(f"{kind}_gradient", _("Gradient") + f" {name}", hint, gradient.cell()),
                Task(f"{kind}_weight", _("New weight") + f" {name}", _("The weight minus η times its gradient."), new),
            ]
        return tasks

    def answers(self, given: Numbers) -> Numbers:
        net, weights = self._architecture(), np.array(listed(given, "weight"))
        x, t = np.array([listed(given, "input")]), np.array([[given["target"]]])
        sums = net.layers(weights)[0] @ np.append(x, 1)
        hidden, total = net.signals(weights, x)
        loss, gradient = net.gradient(weights, x, t, binary_cross_entropy)
        # The gradient of a node's bias is its δ.
        (_w1, _w2, delta_1), (_w1, _w2, delta_2) = net.layers(gradient)[0]
        new = weights - given["learning_rate"] * gradient
        found = {
            **{"sum_1": sums[0], "sum_2": sums[1], "hidden_1": hidden[0, 0], "hidden_2": hidden[0, 1]},
            **{"last_sum": total.item(), "output": activations.sigmoid(total).item(), "loss": loss},
            **{"last_delta": gradient[-1], "delta_1": delta_1, "delta_2": delta_2},
            **{"outer_gradient": gradient[_OUTER], "outer_weight": new[_OUTER]},
            **{"inner_gradient": gradient[_INNER], "inner_weight": new[_INNER]},
        }
        return {name: float(value) for name, value in found.items()}

    def margins(self, given: Numbers, answers: Numbers) -> list[float]:
        return listed(answers, "sum")

    def is_instructive(self, given: Numbers, answers: Numbers) -> bool:
        return given["input_1"] != given["input_2"]


EXERCISE = Backprop
