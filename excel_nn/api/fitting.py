"""Fitting sigmoids to a user's table, with a report if one is wanted."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from excel_nn.basics.errors import InputError, unknown
from excel_nn.basics.files import PathLike, read_text, workbook_path
from excel_nn.basics.memory import collector_paused
from excel_nn.curves.curve import MAX_SIGMOIDS, Curve
from excel_nn.curves.fit import MAX_FITTED_ROWS, Count, check_request, fit_each, fit_sigmoids
from excel_nn.curves.groups import split
from excel_nn.curves.result import Fit, check_share
from excel_nn.curves.sample import Model, Sample
from excel_nn.curves.scale import Rows, calls_for_logarithms
from excel_nn.curves.trial import STEPS
from excel_nn.curves.uncertainty import USUAL_SHARE, Reading
from excel_nn.locales import LANGUAGES, speaking
from excel_nn.tables import Hints, Limits, Selection, Table, XKind, origin_of, paired
from excel_nn.tables.bare import read_long_table
from excel_nn.tables.unknowns import Unknown, new_x_of, read_list_table, unknowns_of
from excel_nn.teaching.sigmoids.pooling import column_that_splits

MAX_READINGS = 10_000


@dataclass(frozen=True)
class Fitted:
    """`path` is the workbook's, if one was written. `chose_log_x` says that nobody asked for the logarithm.

    `shares` has the x at each percentage of the rise, `unknowns` the x of each unknown, and `predictions` the y at
    each new x.
    """

    curve: Fit
    x_kind: XKind
    data: Selection
    path: Path | None
    lang: str = "en"
    chose_log_x: bool = False
    shares: dict[float, Reading] = field(default_factory=dict)
    unknowns: list[tuple[Unknown, Reading]] = field(default_factory=list)
    predictions: list[tuple[float, Reading]] = field(default_factory=list)

    @cached_property
    def formula(self) -> str:
        """Ready to paste, for an x in A2."""
        from excel_nn.teaching.sigmoids.formula import pasteable

        with speaking(self.lang):
            return pasteable(self.curve)


@dataclass(frozen=True)
class Grouped:
    """A curve for each group of rows. `not_fitted` says why a group has none."""

    groups: dict[str, Fitted]
    not_fitted: dict[str, str]
    by: list[str]
    data: Selection
    path: Path | None


@collector_paused()
def fit(
    data: PathLike | Any,
    output: PathLike | None = None,
    *,
    x: str = "",
    y: str = "",
    by: str = "",
    pool: bool = False,
    sigmoids: Count = "auto",
    log_x: bool | None = None,
    top: float | None = None,
    bottom: float | None = None,
    weights: str = "equal",
    share: float | Sequence[float] = (),
    unknowns: PathLike | Any = None,
    predict: PathLike | Any = None,
    method: str = "best",
    seed: int = 0,
    steps: int = STEPS,
    start: Curve | PathLike | None = None,
    lang: str = "en",
    force: bool = False,
    sheet: str = "",
    decimal: str = "auto",
    header: bool | None = None,
    dates: str = "auto",
    encoding: str = "",
) -> Any:
    """Fit the columns `x` and `y` of a table, as `fit_sigmoids` does, and give `Fitted`; or with `by`, `Grouped`.

    `output` gets a report. `unknowns` and `predict` are tables too, or lists of numbers. `start` may also be a file
    that holds what `excel-nn fit --json` printed.
    """
    path, lang, shares = origin_of(data), lang.lower(), np.ravel(share).tolist()
    if lang not in LANGUAGES:
        raise InputError(f"There is {unknown('language', lang, LANGUAGES)}")
    for percent in shares:
        check_share(percent)
    earlier = start if isinstance(start, Curve | None) else _saved_curve(Path(start))
    if by and earlier:
        raise InputError("--start goes on from one curve, so it cannot go with --by.")
    if sigmoids == "auto" and not earlier and (by or shares or unknowns is not None):
        sigmoids = 1
    book = None if output is None else workbook_path(output, "sigmoid-fit.xlsx")
    hints = Hints(sheet, decimal, header, dates, encoding)
    table = read_long_table(path, Limits(MAX_FITTED_ROWS), hints)
    points = paired(table, str(x), table.split_names(str(y)), table.split_names(str(by)))
    if not pool and (column := column_that_splits(points)):
        raise InputError(
            f"{path}: column '{column}' splits the rows into different curves. "
            f'Add --by "{",".join([*points.by, column])}" to fit them apart, or --pool to fit them as one.'
        )
    lists = replace(hints, sheet="", header=None)
    listed = [] if unknowns is None else unknowns_of(_list_table(unknowns, "unknowns", lists), points)
    new_x = [] if predict is None else new_x_of(_list_table(predict, "predict", lists), points)

    rows = np.array(points.x), np.array(points.y)
    groups = split(*rows, points.groups) if points.by else {"": rows}
    may_choose = log_x is None and not earlier and points.x_kind == "number"
    chose_log_x = may_choose and calls_for_logarithms(list(groups.values()))
    model = Model(bool(log_x) or chose_log_x, top, bottom, weights)
    try:
        if points.by:
            curves, not_fitted = _fit_groups(groups, model, sigmoids, method, seed, steps)
        else:
            options: dict[str, Any] = {"method": method, "seed": seed, "steps": steps, "start": earlier} | vars(model)
            curves, not_fitted = {"": fit_sigmoids(*rows, sigmoids, **options)}, {}
        fitted = {
            name: Fitted(
                curve,
                points.x_kind,
                replace(points.selection, rows=curve.rows),
                book,
                lang,
                chose_log_x,
                {percent: curve.x_at(percent) for percent in shares or [USUAL_SHARE] * (curve.count == 1)},
                [(it, _x_of(it, curve)) for it in listed if it.group == name],
                list(zip(new_x, curve.y_from(new_x), strict=True)) if new_x else [],
            )
            for name, curve in curves.items()
        }
    except InputError as error:
        raise InputError(
            f"{path}, '{points.selection.target}' against '{points.selection.features[0]}': {error}"
        ) from error
    if stranded := [it for it in listed if it.group in not_fitted]:
        raise InputError(f"{path}: the unknown '{stranded[0].name}' has no curve. {not_fitted[stranded[0].group]}")
    if book:
        from excel_nn.api.reporting import write_report

        sources = [Path(it) for it in (data, unknowns, predict) if isinstance(it, str | os.PathLike)]
        keys: dict[str, Any] = {
            "lang": lang,
            "new_x": new_x,
            "shares": shares or [USUAL_SHARE],
            "chose_log_x": chose_log_x,
        }
        write_report(book, curves, points, listed, list(not_fitted), sources, force=force, **keys)
    return Grouped(fitted, not_fitted, points.by, points.selection, book) if points.by else fitted[""]


def _list_table(given: PathLike | Any, option: str, hints: Hints) -> Table:
    origin = origin_of(given if isinstance(given, Iterable | os.PathLike) else [given])
    try:
        return read_list_table(origin, Limits(MAX_READINGS), hints)
    except InputError as error:
        raise InputError(f"{option}: {error}") from error


def _x_of(unknown: Unknown, curve: Fit) -> Reading:
    return Reading(None, None, None, "no reading") if unknown.y is None else curve.x_from(unknown.y, unknown.dilution)


def _fit_groups(
    groups: dict[str, Rows], model: Model, count: Any, method: str, seed: int, steps: int
) -> tuple[dict[str, Fit], dict[str, str]]:
    """One group that cannot be fitted, such as a plate's blanks, does not stop the others."""
    check_request(count, model, method, steps, seed)
    samples, not_fitted = {}, {}
    for name, rows in groups.items():
        try:
            samples[name] = Sample(*rows, model, count)
        except InputError as error:
            not_fitted[name] = str(error)
    if not samples:
        name, why = next(iter(not_fitted.items()), ("", "It has no rows."))
        raise InputError(f"No group can be fitted. The first is '{name}': {why}")
    return dict(zip(samples, fit_each(list(samples.values()), count, method, seed, steps), strict=True)), not_fitted


def _saved_curve(path: Path) -> Curve:
    try:
        saved = json.loads(read_text(path))
        curve = Curve(np.array(saved["coefficients"], np.float64), float(saved["baseline"]), bool(saved["log_x"]))
        if curve.coefficients.shape[1:] != (3,) or curve.count > MAX_SIGMOIDS:
            raise ValueError("not rows of three coefficients")
        np.asarray_chkfinite([*curve.coefficients.ravel(), curve.baseline])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: this is not what excel-nn fit --json prints.") from error
    return curve
