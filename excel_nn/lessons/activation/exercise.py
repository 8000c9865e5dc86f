"""The step and the sigmoid, for two signals."""

import numpy as np

from excel_nn.lessons.activation.sheets import step, stretched
from excel_nn.locales import _
from excel_nn.reference import activations
from excel_nn.sheet import Expr
from excel_nn.sheet.functions import EXP, IF
from excel_nn.teaching.exercise import At, Exercise, Given, Numbers, Picture, Task, listed, steps
from excel_nn.teaching.mistakes import sigmoid_slips
from excel_nn.teaching.paper import sign
from excel_nn.tensor import sigmoid


class Activation(Exercise):
    def title(self) -> str:
        return _("The step and the sigmoid")

    def givens(self) -> list[Given]:
        return [
            *(Given(f"signal_{n}", steps(-5, 5, 0.5)) for n in (1, 2)),
            Given("threshold", steps(-4, 4, 0.5)),
            Given("steepness", [0.2, 0.4, 0.5, 0.6, 0.8, 1.5, 2, 3]),
        ]

    def tasks(self, at: At) -> list[Task]:
        first, second, threshold, k = (at[name] for name in ("signal_1", "signal_2", "threshold", "steepness"))
        z, y, stepping = at["argument"], at["sigmoid_1"], _("Step = IF({x} ≥ θ, 1, 0)")
        # One of the two steps is 0 and the other 1, so no formula that misses its signal gets both.
        return [
            Task("step_1", _("Step") + " (x₁)", stepping.format(x="x₁"), step(first, threshold), waits_for=("step_2",)),
            Task(
                "step_2", _("Step") + " (x₂)", stepping.format(x="x₂"), step(second, threshold), waits_for=("step_1",)
            ),
            Task("argument", _("Argument z") + " (x₁)", "z = k · (x₁ − θ)", stretched(first, threshold, k)),
            Task(
                "sigmoid_1",
                _("Sigmoid") + " y (x₁)",
                _("Sigmoid") + " y = 1 / (1 + EXP(−z))",
                sigmoid.formula(z),
                sigmoid_slips(z),
            ),
            Task(
                "sigmoid_2",
                _("Sigmoid") + " y (x₂)",
                _("Sigmoid") + " y = 1 / (1 + EXP(−k · (x₂ − θ)))",
                1 / (1 + EXP(-k * (second - threshold))),
                sigmoid_slips(stretched(second, threshold, k)),
            ),
            Task(
                "slope_1",
                _("Slope of the sigmoid") + " (x₁)",
                _("Slope of the sigmoid") + " = k · y · (1 − y)",
                k * y * (1 - y),
            ),
        ]

    def picture(self, at: At) -> Picture:
        return [
            [_("Threshold θ"), at["threshold"]],
            [_("Steepness k"), at["steepness"]],
            [],
            [_("Signal") + " x₁", at["signal_1"], sign("→"), at["step_1"]],
            [],
            [],
            [None, None, sign("↘"), at["argument"], sign("→"), at["sigmoid_1"], sign("→"), at["slope_1"]],
            [],
            [],
            [_("Signal") + " x₂", at["signal_2"], sign("→"), at["step_2"]],
            [],
            [],
            [None, None, sign("↘"), at["sigmoid_2"]],
        ]

    def decoys(self, at: At) -> dict[str, Expr]:
        """Far on the other side of the threshold: text would count as above it."""
        return {f"X{n}": IF(at[f"signal_{n}"] >= at["threshold"], -99, 99) for n in (1, 2)}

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
