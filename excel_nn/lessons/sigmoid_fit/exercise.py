"""How well one sigmoid fits three points."""

from random import Random

import numpy as np

from excel_nn.curves.curve import Curve
from excel_nn.locales import _
from excel_nn.sheet.functions import EXP
from excel_nn.teaching.exercise import At, Exercise, Given, Numbers, Picture, Task, column, listed, pick, steps
from excel_nn.teaching.mistakes import sigmoid_slips
from excel_nn.teaching.paper import back, head, sign
from excel_nn.teaching.sigmoids.formula import root_mean_square

_POINTS = (1, 2, 3)


def _curve(given: Numbers) -> Curve:
    *row, baseline = listed(given, "coefficient")
    return Curve(np.array([row]), baseline)


def _fitted(at: At, point: int) -> Task:
    (c1, c2, c3, c4), x = column(at, "coefficient"), at[f"point_x_{point}"]
    rise = c1 / (1 + EXP(-c2 * (x + c3)))
    slips = {mistake: formula + c4 for mistake, formula in sigmoid_slips(c2 * (x + c3), c1).items()}
    slips["bias"] = rise
    hint = _("Fitted") + " ŷ = c₁ / (1 + EXP(−c₂ · (x + c₃))) + c₄"
    return Task(f"fitted_{point}", _("Fitted") + f" {point}", hint, rise + c4, slips)


class SigmoidFit(Exercise):
    def title(self) -> str:
        return _("How well does the curve fit?")

    def givens(self) -> list[Given]:
        choices = [steps(4, 10, 1), [0.5, 0.8, 1.5, 2], steps(-6, -3, 0.5), steps(2, 5, 1)]
        return [
            *(Given(f"coefficient_{n}", each) for n, each in enumerate(choices, 1)),
            *(Given(f"point_x_{n}", [2 * n, 2 * n + 1]) for n in _POINTS),
            *(Given(f"point_y_{n}", [0]) for n in _POINTS),
        ]

    def draw_numbers(self, luck: Random) -> Numbers:
        given = super().draw_numbers(luck)
        for n, fitted in zip(_POINTS, _curve(given).predict(listed(given, "point_x")).tolist(), strict=True):
            # The small shift keeps a value that is exactly a half from being rounded by its last binary digit.
            given[f"point_y_{n}"] = float(round(fitted + 1e-6) + pick(luck, [-1, 0, 1]))
        return given

    def tasks(self, at: At) -> list[Task]:
        residuals, missing = column(at, "residual"), _("Residual") + " r = y − ŷ"
        return [
            *(_fitted(at, n) for n in _POINTS),
            *(
                Task(
                    f"residual_{n}",
                    _("Residual") + f" {n}",
                    missing,
                    at[f"point_y_{n}"] - at[f"fitted_{n}"],
                    is_backward=True,
                )
                for n in _POINTS
            ),
            Task(
                "rmse",
                _("RMSE"),
                _("RMSE") + " = " + _("SQRT(SUMSQ(r) / 3)"),
                root_mean_square(residuals, len(residuals)),
                is_backward=True,
            ),
        ]

    def picture(self, at: At) -> Picture:
        names = (_("Height c₁"), _("Steepness c₂"), _("Shift c₃"), _("Baseline c₄"))
        points: Picture = [
            [
                _("Point") + f" {n}",
                *(at[f"point_x_{n}"], sign("→"), at[f"fitted_{n}"], sign("≈")),
                *(at[f"point_y_{n}"], back("→"), at[f"residual_{n}"]),
            ]
            for n in _POINTS
        ]
        curve: Picture = [[name, cell] for name, cell in zip(names, column(at, "coefficient"), strict=True)]
        return [
            *curve,
            [],
            [None, head("x"), None, None, None, head(_("Measured y"))],
            *points,
            [*[None] * 7, back("↓")],
            [],
            [*[None] * 7, at["rmse"]],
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
