"""One step of the perceptron rule, and whether it was enough."""

from collections.abc import Mapping

import numpy as np

from excel_nn.locales import _
from excel_nn.reference import perceptron
from excel_nn.sheet import Cell, Cells
from excel_nn.teaching.exercise import Exercise, Given, Numbers, Task, column, listed, steps
from excel_nn.teaching.perceptron.neuron import Controls, Step
from excel_nn.tensor import tensor, vector


class Perceptron(Exercise):
    def title(self) -> str:
        return _("One step of training")

    def givens(self) -> list[Given]:
        return [
            *(Given(f"input_{n}", _("Input") + f" x{n}", steps(-2, 4, 1)) for n in (1, 2)),
            *(Given(f"weight_{n}", _("Weight") + f" w{n}", steps(-0.9, 0.9, 0.1)) for n in (1, 2)),
            Given("wanted", _("Wanted d"), [0, 1]),
            Given("threshold", _("Threshold"), steps(-1.5, 2, 0.5)),
            Given("learning_rate", _("Learning rate") + " η", [0.1, 0.2, 0.3, 0.5]),
        ]

    def tasks(self, given: Mapping[str, Cell]) -> list[Task]:
        inputs, wanted = column(given, "input"), given["wanted"]
        controls = Controls(inputs, Cells.column(wanted), given["learning_rate"], given["threshold"])
        step = Step(vector(inputs), tensor(wanted), vector(column(given, "weight")), controls, rounds=False)
        again = Step(step.inputs, step.wanted, step.new_weights.kept(), controls, rounds=False)
        return [
            Task(
                "total", _("Sum"), _("Multiply each input by its weight, and add. Try SUMPRODUCT."), step.total.cell()
            ),
            Task(
                "output",
                _("Output") + " o",
                _("1 if the sum ≥ the threshold, and otherwise 0. Use IF."),
                step.output.cell(),
            ),
            Task("error", _("Error e"), "d − o", step.error.cell()),
            *(
                Task(f"change_{n}", _("Change") + f" Δw{n}", f"η · e · x{n}", it)
                for n, it in enumerate(step.changes.row(), 1)
            ),
            *(
                Task(f"new_weight_{n}", _("New weight") + f" w{n}", f"w{n} + Δw{n}", it)
                for n, it in enumerate(again.weights.row(), 1)
            ),
            Task("new_total", _("New sum"), _("The same inputs, with the new weights."), again.total.cell()),
            Task("new_output", _("New output"), _("As in task 2. Was one step enough?"), again.output.cell()),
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
