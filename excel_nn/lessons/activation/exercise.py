"""The step and the sigmoid, for two signals."""

from collections.abc import Mapping

import numpy as np

from excel_nn.lessons.activation.sheets import smooth, step, stretched
from excel_nn.locales import _
from excel_nn.reference import activations
from excel_nn.sheet import Cell
from excel_nn.teaching.exercise import Exercise, Given, Numbers, Task, listed, steps
from excel_nn.tensor import sigmoid, tensor


class Activation(Exercise):
    def title(self) -> str:
        return _("The step and the sigmoid")

    def givens(self) -> list[Given]:
        signals = [Given(f"signal_{n}", _("Signal") + f" x{n}", steps(-5, 5, 0.5)) for n in (1, 2)]
        return [
            *signals,
            Given("threshold", _("Threshold θ"), steps(-4, 4, 0.5)),
            Given("steepness", _("Steepness k"), [0.2, 0.4, 0.5, 0.6, 0.8, 1.5, 2, 3]),
        ]

    def tasks(self, given: Mapping[str, Cell]) -> list[Task]:
        first, second, threshold, steepness = given.values()
        signal = Cell(stretched(first, threshold, steepness))
        output = Cell(sigmoid.formula(signal))
        return [
            Task(
                "step_1", _("Step") + " (x1)", _("1 if x1 ≥ θ, and otherwise 0. Use IF."), Cell(step(first, threshold))
            ),
            Task("step_2", _("Step") + " (x2)", _("The same for x2."), Cell(step(second, threshold))),
            Task("argument", _("Argument z") + " (x1)", "k · (x1 − θ)", signal),
            Task("sigmoid_1", _("Sigmoid") + " y (x1)", "1 / (1 + EXP(−z))", output),
            Task(
                "sigmoid_2",
                _("Sigmoid") + " y (x2)",
                _("Tasks 3 and 4 in one formula, for x2."),
                Cell(smooth(second, threshold, steepness)),
            ),
            Task(
                "slope_1",
                _("Slope of the sigmoid") + " (x1)",
                "k · y · (1 − y)",
                (tensor(steepness) * sigmoid.slope(tensor(output))).kept().cell(),
            ),
        ]

    def answers(self, given: Numbers) -> Numbers:
        x, k = np.array(listed(given, "signal")), given["steepness"]
        fired, z = activations.step(x, np.array(given["threshold"])), k * (x - given["threshold"])
        y, slope = activations.sigmoid(z), k / (4 * np.cosh(z[0] / 2) ** 2)
        names = ("step_1", "step_2", "argument", "sigmoid_1", "sigmoid_2", "slope_1")
        return dict(zip(names, map(float, (*fired, z[0], *y, slope)), strict=True))

    def may_repeat(self) -> tuple[str, ...]:
        return ("step_1", "step_2")

    def margins(self, given: Numbers, answers: Numbers) -> list[float]:
        return [signal - given["threshold"] for signal in listed(given, "signal")]

    def ties(self) -> list[Numbers]:
        return [
            {"signal_1": 1.5, "signal_2": -2.0, "threshold": threshold, "steepness": 0.5} for threshold in (1.5, -2.0)
        ]

    def is_instructive(self, given: Numbers, answers: Numbers) -> bool:
        return answers["step_1"] != answers["step_2"] and max(listed(answers, "sigmoid")) < 0.98


EXERCISE = Activation
