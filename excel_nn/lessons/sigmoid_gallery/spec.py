"""The keys of `sigmoid-gallery`, and what NumPy expects of its sheets."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from excel_nn.curves.curve import Curve, coefficient_count
from excel_nn.curves.fit import METHODS, fit_sigmoids
from excel_nn.reference import Floats
from excel_nn.sheet import Cell, Expr, Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.sheet.functions import EXP, IF
from excel_nn.teaching.lesson import Inputs, Lesson, Results, obeying
from excel_nn.teaching.samples import SEED
from excel_nn.teaching.sigmoids.spec import Coefficient
from excel_nn.tensor.activations import clamped_sigmoid_formula

X = np.arange(1.0, 41)


class Example(NamedTuple):
    values: Floats
    formula: Callable[[Cell], Expr]
    sigmoids: int = 1


_DIP = Example(5 - 4 * np.exp(-(((X - 20) / 6) ** 2)), lambda x: 5 - 4 * EXP(-(((x - 20) / 6) ** 2)))
EXAMPLES = {
    "sigmoid": Example(3 + 2 * np.tanh(0.15 * (X - 18)), lambda x: 1 + clamped_sigmoid_formula(0.3 * (x - 18), 4)),
    "exponential": Example(1 + 4 * np.exp(X / 8 - 5), lambda x: 1 + 4 * EXP((x - 40) / 8)),
    "quadratic": Example(1 + (X / 20) ** 2, lambda x: 1 + x**2 / 400),
    "step": Example(np.heaviside(X - 20, 0), lambda x: IF(x > 20, 1, 0)),
    "dip": _DIP,
    "dip_two": _DIP._replace(sigmoids=2),
}
FITS = [(example, method) for example in EXAMPLES for method in METHODS]


@cache
def fitted(seed: int, steps: int) -> list[list[float]]:
    fits = (
        fit_sigmoids(X, EXAMPLES[name].values, EXAMPLES[name].sigmoids, method=method, seed=seed, steps=steps)
        for name, method in FITS
    )
    return [list(map(stored_number, [*fit.coefficients.ravel(), fit.baseline])) for fit in fits]


class SigmoidGallery(Lesson):
    is_tool = True

    seed: Annotated[int, obeying(SEED)]
    steps: Annotated[int, obeying(Rule(1, 1e7, whole=True))]
    fits: list[list[Coefficient]] = Field(default_factory=lambda keys: fitted(keys["seed"], keys["steps"]))

    @field_validator("fits")
    @classmethod
    def _one_for_each(cls, fits: list[list[float]]) -> list[list[float]]:
        if list(map(len, fits)) != [coefficient_count(EXAMPLES[name].sigmoids) for name, _method in FITS]:
            raise ValueError("must be ten lists of 4 coefficients and then two of 7")
        return fits

    def expect(self, inputs: Inputs) -> Results:
        results: dict[str, Any] = {}
        for name, method in FITS:
            key, target = f"{name}_{method}", EXAMPLES[name].values
            fitted = Curve(inputs[f"{key}_coefficients"], float(inputs[f"{key}_baseline"])).predict(X)
            rmse = np.sqrt(np.mean((target - fitted) ** 2))
            results |= {f"{name}_target": target, f"{key}_fitted": fitted, f"{key}_rmse": rmse}
        return results


SPEC = SigmoidGallery
