"""The sum of sigmoids as a formula, over cells or over plain numbers."""

import re
from collections.abc import Iterable
from functools import reduce
from typing import Any

from excel_nn.curves.curve import LOG_OF_ZERO, Curve
from excel_nn.locales import _, number
from excel_nn.sheet import Cell, Cells, Expr
from excel_nn.sheet.functions import IF, LN, SQRT, SUMSQ
from excel_nn.sheet.places import DOWN
from excel_nn.sheet.rendering import Renderer, render
from excel_nn.tensor.activations import clamped_sigmoid_formula

Term = Expr | float


def by_scale(log: bool | Cell, linear: Any, logarithmic: Any) -> Any:
    """`log` is settled when the workbook is built, or else is a cell that holds 1 or 0."""
    return IF(log.equals(1), logarithmic, linear) if isinstance(log, Cell) else logarithmic if log else linear


def position_of(x: Expr, log: bool | Cell) -> Expr:
    position: Expr = by_scale(log, x, IF(x.equals(0), LOG_OF_ZERO, LN(x)))
    return position


def _plus(left: Expr, right: Term) -> Expr:
    return left - -right if isinstance(right, float) and right < 0 else left + right


def one_sigmoid(position: Expr, c1: Term, c2: Term, c3: Term) -> Expr:
    return clamped_sigmoid_formula(c2 * _plus(position, c3), c1)


def curve_at(position: Expr, rows: Iterable[Iterable[Term]], baseline: Term) -> Expr:
    return _plus(reduce(_plus, (one_sigmoid(position, *row) for row in rows)), baseline)


def root_mean_square(residuals: Cells, count: Term) -> Expr:
    return SQRT(SUMSQ(residuals) / count)


def equation(count: int, log_x: bool) -> str:
    one = f"c1 / (1 + EXP(−c2·({'ln x' if log_x else 'x'} + c3)))"
    return f"y = {one if count == 1 else f'Σ {one}'} + c4"


def pasteable(curve: Curve) -> str:
    """The formula for an x in A2, spelled for a spreadsheet in the language being spoken."""
    x = Cell()
    x.place = 2 * DOWN + 1
    expression = curve_at(position_of(x, curve.log_x), curve.coefficients.tolist(), float(curve.baseline))
    text = "=" + render({(2, 2): expression}, Renderer(""))[2, 2]
    if "," in number(0.5):
        text = text.replace(",", ";").replace(".", ",")
    return re.sub("IF|MIN", lambda name: {"IF": _("IF"), "MIN": _("MIN")}[name[0]], text)
