"""Five targets, each fitted by trial and by least squares, and the dip again with two sigmoids."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from excel_nn.lessons.common.lesson import Inputs, Lesson, Results, obeying
from excel_nn.lessons.common.page import LessonBook, legend, note, prompts
from excel_nn.lessons.common.samples import SEED
from excel_nn.lessons.sigmoids.formula import curve_at, equation
from excel_nn.lessons.sigmoids.spec import COEFFICIENT, Coefficient
from excel_nn.locales import _
from excel_nn.models import Floats
from excel_nn.models.sigmoids.curve import Curve, coefficient_count
from excel_nn.models.sigmoids.fit import METHODS, fit_sigmoids
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Chart, Expr, Gap, Grid, Rule, Series, Stack, theme
from excel_nn.sheet.formula import stored_number
from excel_nn.sheet.functions import EXP, IF, SQRT, SUMXMY2
from excel_nn.sheet.layout import Column, Item, headers
from excel_nn.tensor.activations import sigmoid_formula

X = np.arange(1.0, 41)


class Example(NamedTuple):
    values: Floats
    formula: Callable[[Cell], Expr]
    sigmoids: int = 1


_DIP = Example(5 - 4 * np.exp(-(((X - 20) / 6) ** 2)), lambda x: 5 - 4 * EXP(-(((x - 20) / 6) ** 2)))
EXAMPLES = {
    "sigmoid": Example(3 + 2 * np.tanh(0.15 * (X - 18)), lambda x: 1 + sigmoid_formula(0.3 * (x - 18), 4)),
    "exponential": Example(1 + 4 * np.exp(X / 8 - 5), lambda x: 1 + 4 * EXP((x - 40) / 8)),
    "quadratic": Example(1 + (X / 20) ** 2, lambda x: 1 + x**2 / 400),
    "step": Example(np.heaviside(X - 20, 0), lambda x: IF(x > 20, 1, 0)),
    "dip": _DIP,
    "dip_two": _DIP._replace(sigmoids=2),
}
_FITS = [(example, method) for example in EXAMPLES for method in METHODS]


@cache
def _fitted(seed: int, steps: int) -> list[list[float]]:
    fits = (
        fit_sigmoids(X, EXAMPLES[name].values, EXAMPLES[name].sigmoids, method=method, seed=seed, steps=steps)
        for name, method in _FITS
    )
    return [list(map(stored_number, [*fit.coefficients.ravel(), fit.baseline])) for fit in fits]


class SigmoidGallery(Lesson):
    seed: Annotated[int, obeying(SEED)]
    steps: Annotated[int, obeying(Rule(1, 1e7, whole=True))]
    fits: list[list[Coefficient]] = Field(default_factory=lambda keys: _fitted(keys["seed"], keys["steps"]))

    @field_validator("fits")
    @classmethod
    def _one_for_each(cls, fits: list[list[float]]) -> list[list[float]]:
        if list(map(len, fits)) != [coefficient_count(EXAMPLES[name].sigmoids) for name, _method in _FITS]:
            raise ValueError("must be ten lists of 4 coefficients and then two of 7")
        return fits

    def expect(self, inputs: Inputs) -> Results:
        results: dict[str, Any] = {}
        for name, method in _FITS:
            key, target = f"{name}_{method}", EXAMPLES[name].values
            fitted = Curve(inputs[f"{key}_coefficients"], float(inputs[f"{key}_baseline"])).predict(X)
            rmse = np.sqrt(np.mean((target - fitted) ** 2))
            results |= {f"{name}_target": target, f"{key}_fitted": fitted, f"{key}_rmse": rmse}
        return results

    def draw(self, book: LessonBook) -> None:
        titles = dict(
            zip(
                EXAMPLES,
                [_("Sigmoid"), _("Exponential"), _("Quadratic"), _("Step"), _("Dip"), _("Dip, two sigmoids")],
                strict=True,
            )
        )
        labels = {"trial": _("By trial"), "best": _("Least squares")}
        x = Cells.column(X.tolist(), theme.INDEX)
        fits, look = dict(zip(_FITS, self.fits, strict=True)), theme.INPUT.any_size(100)
        panels: list[Block] = []
        columns: list[Column] = [("x", x)]
        rows: list[list[Item]] = []
        for name, example in EXAMPLES.items():
            target = book.name(f"{name}_target", Cells.column(map(example.formula, x), theme.NUMBER.digits(3)))
            columns.append((titles[name].replace(", ", ",\n"), target))
            series = [Series(_("Target"), x, target, theme.INK, marker="circle", size=4)]
            scores: list[Item] = []
            for method, colour, line in (("trial", theme.ORANGE, 4), ("best", theme.BLUE, 1.75)):
                key, label = f"{name}_{method}", f"{titles[name]} — {labels[method]}"
                *flat, level = fits[name, method]
                coefficients = book.input(
                    f"{key}_coefficients", np.reshape(flat, (-1, 3)).tolist(), COEFFICIENT, label, look
                )
                baseline = book.input(f"{key}_baseline", level, COEFFICIENT, label, look)
                book.round_display(coefficients, 5)
                book.round_display(baseline, 5)
                values = (curve_at(each, coefficients.rows, baseline) for each in x)
                fitted = book.name(f"{key}_fitted", Cells.column(values, theme.RESULT.digits(3)))
                rmse = book.name(f"{key}_rmse", Cell(SQRT(SUMXMY2(target, fitted) / len(X)), theme.RESULT.digits(4)))
                columns.append((labels[method].replace(" ", "\n", 1), fitted))
                series.insert(1, Series(labels[method], x, fitted, colour, line=line))
                key_look = replace(theme.HEADER, fill=colour, colour=theme.WHITE if method == "best" else theme.INK)
                scores += [Cell(labels[method], key_look), rmse]
                first, *others = coefficients.rows
                rows += [[label, *first, baseline, rmse.echo()], *([None, *row] for row in others)]
            chart = Chart(titles[name], series, Axis("x", 0, 40, 10), Axis("y"), rows=11, width=400)
            panels.append(Stack(chart, Gap(6), Grid([[f"{_('RMSE')}:", *scores]]), Gap(4)))
        book.page(
            _("Gallery"),
            _("What one sigmoid can and cannot do"),
            _(
                "It comes close to whatever only rises or only falls; a dip takes two. Dots: the target. "
                "Thick line: by trial. Thin line: least squares."
            ),
            Beside(*(Stack(upper, lower) for upper, lower in zip(panels[:3], panels[3:], strict=True))),
        )
        book.page(
            _("Coefficients"),
            _("The coefficients of each fit"),
            _("They were found beforehand: by up to {steps} trial steps, and by least squares.").format(
                steps=self.steps
            ),
            note(equation(2, log_x=False)),
            Beside(
                Grid([headers([_("Fit"), "c1", "c2", "c3", "c4", _("RMSE")]), *rows]),
                Stack(
                    prompts(
                        _("The step by trial is too gentle. Raise its c2 until it matches."),
                        _("Why is c1 so large for the exponential? Which part of the sigmoid do the data lie on?"),
                        _("Set c1 of one of the dip's two sigmoids to 0. What is left?"),
                    ),
                    Gap(),
                    legend(),
                    width=330,
                ),
            ),
        )
        book.page(
            _("Values"),
            _("Each target and its two fits, point by point"),
            _("MIN(…, 700) in the sigmoid's formula only keeps EXP from overflowing."),
            Grid.table(*columns),
            freeze_above=x[0],
        )


LESSON = SigmoidGallery
