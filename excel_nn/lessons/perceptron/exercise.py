"""One step of the perceptron rule, and whether it was enough."""

import numpy as np

from excel_nn.locales import _
from excel_nn.reference import perceptron
from excel_nn.sheet.functions import SUMPRODUCT
from excel_nn.teaching.exercise import At, Exercise, Given, Numbers, Picture, Task, column, listed, steps
from excel_nn.teaching.paper import back, head, sign
from excel_nn.teaching.perceptron.neuron import fires
from excel_nn.teaching.symbols import indexed


class Perceptron(Exercise):
    def title(self) -> str:
        return _("One step of training")

    def givens(self) -> list[Given]:
        return [
            *(Given(f"input_{n}", steps(-2, 4, 1)) for n in (1, 2)),
            *(Given(f"weight_{n}", steps(-0.9, 0.9, 0.1)) for n in (1, 2)),
            Given("wanted", [0, 1]),
            Given("threshold", steps(-1.5, 2, 0.5)),
            Given("learning_rate", [0.1, 0.2, 0.3, 0.5]),
        ]

    def tasks(self, at: At) -> list[Task]:
        inputs, threshold = column(at, "input"), at["threshold"]
        changes = [
            Task(
                f"change_{n}",
                _("Change") + " Δ" + indexed("w", n),
                _("Change") + " Δw = η · e · x",
                at["learning_rate"] * at["error"] * at[f"input_{n}"],
                is_backward=True,
            )
            for n in (1, 2)
        ]
        new_weights = [
            Task(
                f"new_weight_{n}",
                _("New weight") + " " + indexed("w", n),
                _("New weight") + " w′ = w + Δw",
                at[f"weight_{n}"] + at[f"change_{n}"],
                is_backward=True,
            )
            for n in (1, 2)
        ]
        return [
            Task("total", _("Sum"), _("Sum Σ = SUMPRODUCT(x, w)"), SUMPRODUCT(inputs, column(at, "weight"))),
            Task(
                "output",
                _("Output") + " o",
                _("Output o = IF(Σ ≥ θ, 1, 0)"),
                fires(at["total"], threshold),
                waits_for=("total",),
            ),
            Task(
                "error",
                _("Error e"),
                _("Error e") + " = d − o",
                at["wanted"] - at["output"],
                is_backward=True,
                waits_for=("total", "output"),
            ),
            *changes,
            *new_weights,
            Task(
                "new_total",
                _("New sum"),
                _("New sum Σ′ = SUMPRODUCT(x, w′)"),
                SUMPRODUCT(inputs, column(at, "new_weight")),
            ),
            Task(
                "new_output",
                _("New output"),
                _("New output = IF(Σ′ ≥ θ, 1, 0)"),
                fires(at["new_total"], threshold),
                waits_for=("new_total",),
            ),
        ]

    def picture(self, at: At) -> Picture:
        """A round trip: down to the output, back up through the error, and down again with the new weights."""
        inputs: Picture = [
            [
                _("Input {number}").format(number=n),
                *(at[f"input_{n}"], sign("×"), at[f"weight_{n}"]),
                *(None, at[f"change_{n}"], back("→"), at[f"new_weight_{n}"]),
            ]
            for n in (1, 2)
        ]
        return [
            [_("Learning rate") + " η", at["learning_rate"]],
            [_("Threshold θ"), at["threshold"]],
            [_("Wanted d"), at["wanted"]],
            [],
            [None, head("x"), None, head(_("Weight w"))],
            *inputs,
            [None, None, None, sign("↓"), None, back("↑"), None, sign("↓")],
            [None, None, None, None, None, back("↑")],
            [None, None, None, at["total"], None, back("↑"), None, at["new_total"]],
            [None, None, None, sign("↓"), None, back("↑"), None, sign("↓")],
            [],
            [None, None, None, at["output"], back("→"), at["error"], None, at["new_output"]],
        ]

    def answers(self, given: Numbers) -> Numbers:
        x, w, threshold = np.array(listed(given, "input")), np.array(listed(given, "weight")), given["threshold"]
        error, new = perceptron.learn(x, given["wanted"], w, given["learning_rate"], threshold)
        return {
            "total": float(x @ w),
            "output": float(perceptron.outputs(x, w, threshold)),
            "error": error,
            **{f"change_{n}": value for n, value in enumerate((new - w).tolist(), 1)},
            **{f"new_weight_{n}": value for n, value in enumerate(new.tolist(), 1)},
            "new_total": float(x @ new),
            "new_output": float(perceptron.outputs(x, new, threshold)),
        }

    def may_repeat(self) -> tuple[str, ...]:
        return ("output", "error", "new_output")

    def margins(self, given: Numbers, answers: Numbers) -> list[float]:
        return [answers[name] - given["threshold"] for name in ("total", "new_total")]

    def ties(self) -> list[Numbers]:
        # The sum is 0.5. A step up takes it to 7, and a step down to -6.
        neuron = {"input_1": 2.0, "input_2": 3.0, "weight_1": -0.5, "weight_2": 0.5, "learning_rate": 0.5}
        cases = ((0.0, 0.5), (1.0, 0.5), (1.0, 7.0), (0.0, -6.0))
        return [neuron | {"wanted": wanted, "threshold": threshold} for wanted, threshold in cases]


EXERCISE = Perceptron
