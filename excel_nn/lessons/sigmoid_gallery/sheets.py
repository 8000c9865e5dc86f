"""The sheets of `sigmoid-gallery`."""

from dataclasses import replace

import numpy as np

from excel_nn.lessons.sigmoid_gallery.spec import EXAMPLES, FITS, SigmoidGallery, X
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Chart, Gap, Grid, Series, Stack, theme
from excel_nn.sheet.functions import SQRT, SUMXMY2
from excel_nn.sheet.layout import Column, Item, headers
from excel_nn.teaching.page import LessonBook, legend, note, prompts
from excel_nn.teaching.sigmoids.formula import curve_at, equation
from excel_nn.teaching.sigmoids.spec import COEFFICIENT


def draw(spec: SigmoidGallery, book: LessonBook) -> None:
    titles = dict(
        zip(
            EXAMPLES,
            [_("Sigmoid"), _("Exponential"), _("Quadratic"), _("Step"), _("Dip"), _("Dip, two sigmoids")],
            strict=True,
        )
    )
    labels = {"trial": _("By trial"), "best": _("Least squares")}
    x = Cells.column(X.tolist(), theme.INDEX)
    fits, look = dict(zip(FITS, spec.fits, strict=True)), theme.INPUT.any_size(100)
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
        _("They were found beforehand: by up to {steps} trial steps, and by least squares.").format(steps=spec.steps),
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
    book.workings(
        _("Values"),
        _("Each target and its two fits, point by point"),
        _("MIN(…, 700) in the sigmoid's formula only keeps EXP from overflowing."),
        Grid.table(*columns),
        freeze_above=x[0],
    )
