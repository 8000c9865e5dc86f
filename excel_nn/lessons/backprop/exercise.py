"""One sample forward, its error backward, and two new weights."""

from typing import Literal, Self

import numpy as np

from excel_nn.lessons.backprop import spec as backprop
from excel_nn.locales import _
from excel_nn.reference import activations
from excel_nn.reference.multilayer import Architecture, binary_cross_entropy
from excel_nn.sheet import Cell, Cells, Expr
from excel_nn.sheet.functions import IF, LN
from excel_nn.teaching.exercise import At, Exercise, Given, Numbers, Picture, Task, column, listed, row, steps
from excel_nn.teaching.mistakes import sigmoid_slips
from excel_nn.teaching.paper import back, head, sign
from excel_nn.tensor import ACTIVATIONS, sigmoid

# The places of h1→y and x1→h1 among the weights.
_OUTER, _INNER = 6, 0
_NODES = {1: "h₁", 2: "h₂"}


def _weights(at: At, node: str, *sources: str) -> list[Cell]:
    return [at[f"weight_{source}_{node}"] for source in sources]


def _adding(name: str, node: str, hint: str, inputs: Cells, weights: list[Cell]) -> Task:
    (first, second), (w1, w2, bias) = inputs, weights
    products = first * w1 + second * w2
    return Task(name, f"Σ {node}", hint, products + bias, {"bias": products})


def _correcting(at: At, kind: str, name: str, weight: Cell, hint: str, gradient: Expr) -> list[Task]:
    change = at["learning_rate"] * at[f"{kind}_gradient"]
    updating = _("New weight = old − η · gradient")
    return [
        Task(f"{kind}_gradient", _("Gradient") + f" {name}", _("Gradient") + f" = {hint}", gradient, is_backward=True),
        Task(
            f"{kind}_weight",
            _("New weight") + f" {name}",
            updating,
            weight - change,
            {"minus": weight + change},
            is_backward=True,
        ),
    ]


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

    def title(self) -> str:
        return _("Backpropagation")

    def givens(self) -> list[Given]:
        small, large = steps(-0.6, 0.6, 0.1), steps(-2, 2, 0.5)
        return [
            *(Given(f"input_{n}", [-2, -1, 0.5, 2, 3]) for n in (1, 2)),
            Given("target", [0, 1]),
            *(Given(f"weight_{source}_h{n}", small) for n in _NODES for source in ("in1", "in2", "b")),
            *(Given(f"weight_h{n}_y", large) for n in _NODES),
            Given("weight_b_y", small),
            Given("learning_rate", [0.1, 0.2, 0.5]),
        ]

    def tasks(self, at: At) -> list[Task]:
        total, y, target = at["last_sum"], at["output"], at["target"]
        first, last = "Σ h = x₁ · w₁ + x₂ · w₂ + b", "Σ y = h₁ · v₁ + h₂ · v₂ + b"
        return [
            *(
                _adding(f"sum_{n}", node, first, row(at, "input"), _weights(at, f"h{n}", "in1", "in2", "b"))
                for n, node in _NODES.items()
            ),
            *(self._hidden(n, at[f"sum_{n}"]) for n in _NODES),
            _adding("last_sum", "y", last, column(at, "hidden"), _weights(at, "y", "h1", "h2", "b")),
            Task("output", "y", "y = 1 / (1 + EXP(−Σ y))", sigmoid.formula(total), sigmoid_slips(total)),
            Task("loss", _("Loss"), _("Loss = −LN(IF(t = 1, y, 1 − y))"), -LN(IF(target.equals(1), y, 1 - y))),
            Task("last_delta", "δ y", "δ y = y − t", y - target, is_backward=True),
            *(self._delta(n, at["last_delta"] * at[f"weight_h{n}_y"], at[f"hidden_{n}"]) for n in _NODES),
            *_correcting(at, "outer", "h₁→y", at["weight_h1_y"], "δ y · h₁", at["last_delta"] * at["hidden_1"]),
            *_correcting(at, "inner", "x₁→h₁", at["weight_in1_h1"], "δ h₁ · x₁", at["delta_1"] * at["input_1"]),
        ]

    def _hidden(self, number: int, total: Cell) -> Task:
        hints = {"sigmoid": "h = 1 / (1 + EXP(−Σ h))", "tanh": "h = TANH(Σ h)", "relu": _("h = MAX(Σ h, 0)")}
        slips = sigmoid_slips(total) if self.activation == "sigmoid" else {}
        formula = ACTIVATIONS[self.activation].formula(total)
        return Task(f"hidden_{number}", _NODES[number], hints[self.activation], formula, slips)

    def _delta(self, number: int, blame: Expr, h: Cell) -> Task:
        slope, formula = {
            "sigmoid": ("h · (1 − h)", blame * h * (1 - h)),
            "tanh": ("(1 − h²)", blame * (1 - h**2)),
            "relu": (_("IF(h > 0, 1, 0)"), blame * IF(h > 0, 1, 0)),
        }[self.activation]
        return Task(f"delta_{number}", f"δ {_NODES[number]}", f"δ h = δ y · v · {slope}", formula, is_backward=True)

    def picture(self, at: At) -> Picture:
        """Values go right and down. The error comes back up the last column."""
        nodes: Picture = [
            [
                _("Weights of {node}").format(node=node),
                *_weights(at, f"h{n}", "in1", "in2", "b"),
                *(sign("→"), at[f"sum_{n}"], sign("→"), at[f"hidden_{n}"]),
                *(sign("×"), at[f"weight_h{n}_y"], back("←"), at[f"delta_{n}"]),
            ]
            for n, node in _NODES.items()
        ]
        corrections: Picture = [
            [
                _("Correct {weight}").format(weight=weight),
                *[None] * 3,
                back("→"),
                at[f"{kind}_gradient"],
                back("→"),
                at[f"{kind}_weight"],
            ]
            for kind, weight in (("outer", "v₁ (h₁→y)"), ("inner", "w₁ (x₁→h₁)"))
        ]
        left = [None] * 7
        return [
            [None, head("x₁"), head("x₂")],
            [_("Inputs"), *row(at, "input")],
            [None, head("× w₁"), head("× w₂"), head("+ b"), *[None] * 5, head(_("Weight") + " v")],
            *nodes,
            [*left, sign("↓"), None, None, None, back("↑")],
            [*left, None, None, head(_("Bias b")), None, back("↑")],
            [*left, at["last_sum"], sign("+"), at["weight_b_y"], None, back("↑")],
            [*left, sign("↓"), None, None, None, back("↑")],
            [*left, None, None, head(_("Target") + " t")],
            [*left, at["output"], None, at["target"], back("→"), at["last_delta"]],
            [],
            [*left, at["loss"]],
            [_("Learning rate") + " η", at["learning_rate"]],
            [],
            corrections[0],
            [],
            corrections[1],
        ]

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
