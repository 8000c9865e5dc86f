"""How well one sigmoid fits three points."""

from collections.abc import Mapping
from random import Random

import numpy as np

from excel_nn.curves.curve import Curve
from excel_nn.locales import _
from excel_nn.sheet import Cell, Cells
from excel_nn.teaching.exercise import Exercise, Given, Numbers, Task, column, listed, pick, steps
from excel_nn.teaching.sigmoids.formula import curve_at, root_mean_square

_POINTS = (1, 2, 3)


def _curve(given: Numbers) -> Curve:
    *row, baseline = listed(given, "coefficient")
    return Curve(np.array([row]), baseline)


class SigmoidFit(Exercise):
    def title(self) -> str:
        return _("How well does the curve fit?")

    def givens(self) -> list[Given]:
        point, choices = _("Point"), [steps(4, 10, 1), [0.5, 0.8, 1.5, 2], steps(-6, -3, 0.5), steps(2, 5, 1)]
        return [
            *(Given(f"coefficient_{n}", f"c{n}", each) for n, each in enumerate(choices, 1)),
            *(Given(f"point_x_{n}", f"{point} {n}: x", [2 * n, 2 * n + 1]) for n in _POINTS),
            *(Given(f"point_y_{n}", f"{point} {n}: y", [0]) for n in _POINTS),
        ]

    def draw_numbers(self, luck: Random) -> Numbers:
        given = super().draw_numbers(luck)
        for n, fitted in zip(_POINTS, _curve(given).predict(listed(given, "point_x")).tolist(), strict=True):
            # The small shift keeps a value that is exactly a half from being rounded by its last binary digit.
            given[f"point_y_{n}"] = float(round(fitted + 1e-6) + pick(luck, [-1, 0, 1]))
        return given

    def tasks(self, given: Mapping[str, Cell]) -> list[Task]:
        *row, baseline = column(given, "coefficient")
        fitted = [Cell(curve_at(x, [row], baseline)) for x in column(given, "point_x")]
        residuals = Cells.column(y - each for y, each in zip(column(given, "point_y"), fitted, strict=True))
        equation, miss = "c1 / (1 + EXP(−c2·(x + c3))) + c4", _("The point's y minus the curve's value there.")
        hints = [_("{equation}, at point {number}").format(equation=equation, number=n) for n in _POINTS]
        return [
            *(Task(f"fitted_{n}", _("Fitted") + f" {n}", hints[n - 1], it) for n, it in enumerate(fitted, 1)),
            *(Task(f"residual_{n}", _("Residual") + f" {n}", miss, it) for n, it in enumerate(residuals, 1)),
            Task(
                "rmse",
                _("RMSE"),
                _("Square the residuals, take their mean, and then its root. Use SQRT."),
                Cell(root_mean_square(residuals, len(residuals))),
            ),
        ]

    def answers(self, given: Numbers) -> Numbers:
        x, y, curve = np.array(listed(given, "point_x")), np.array(listed(given, "point_y")), _curve(given)
        return {
            **{f"fitted_{n}": value for n, value in enumerate(curve.predict(x).tolist(), 1)},
            **{f"residual_{n}": value for n, value in enumerate((y - curve.predict(x)).tolist(), 1)},
            "rmse": (curve.rss_on(x, y) / len(y)) ** 0.5,
        }

    def is_instructive(self, given: Numbers, answers: Numbers) -> bool:
        return -given["coefficient_3"] not in listed(given, "point_x")


EXERCISE = SigmoidFit
