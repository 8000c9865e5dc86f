"""Fitting sigmoids to a user's table, with a workbook if one is wanted."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from excel_nn.basics.errors import InputError, unknown
from excel_nn.basics.files import PathLike, read_text, workbook_path
from excel_nn.basics.memory import collector_paused
from excel_nn.curves.curve import MAX_SIGMOIDS, Curve
from excel_nn.curves.fit import MAX_FITTED_ROWS, Fit, fit_sigmoids
from excel_nn.curves.trial import STEPS
from excel_nn.locales import LANGUAGES, speaking
from excel_nn.tables import Hints, Limits, Origin, Paired, Selection, XKind, origin_of, paired, read_table
from excel_nn.teaching.sigmoids.formula import pasteable


@dataclass(frozen=True)
class Fitted:
    """`formula` is ready to paste, for an x in A2. `path` is the workbook's, if one was written."""

    curve: Fit
    formula: str
    x_kind: XKind
    data: Selection
    path: Path | None


@collector_paused()
def fit(
    data: PathLike | Any,
    output: PathLike | None = None,
    *,
    x: str = "",
    y: str = "",
    sigmoids: int | Literal["auto"] = "auto",
    log_x: bool = False,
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
) -> Fitted:
    """Fit the columns `x` and `y` of a table, as `fit_sigmoids` does. `output` gets a `sigmoid-fit` workbook.

    `start` may also be a file that holds what `excel-nn fit --json` printed.
    """
    path, lang = origin_of(data), lang.lower()
    if lang not in LANGUAGES:
        raise InputError(f"There is {unknown('language', lang, LANGUAGES)}")
    earlier = start if isinstance(start, Curve | None) else _saved_curve(Path(start))
    book = None if output is None else workbook_path(output, "sigmoid-fit.xlsx")
    table = read_table(path, Limits(MAX_FITTED_ROWS), Hints(sheet, decimal, header, dates, encoding))
    points = paired(table, str(x), table.split_names(str(y)))
    try:
        curve = fit_sigmoids(
            np.array(points.x),
            np.array(points.y),
            sigmoids,
            method=method,
            log_x=log_x,
            seed=seed,
            steps=steps,
            start=earlier,
        )
    except InputError as error:
        raise InputError(
            f"{path}, '{points.selection.target}' against '{points.selection.features[0]}': {error}"
        ) from error
    if book:
        _write_workbook(curve, points, path, book, force, lang=lang, seed=seed)
    with speaking(lang):
        return Fitted(curve, pasteable(curve), points.x_kind, points.selection, book)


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


def _write_workbook(curve: Fit, points: Paired, data: Origin, path: Path, force: bool, **keys: Any) -> None:
    from excel_nn.api.building import build, refuse_to_replace_data

    if isinstance(data, Path):
        refuse_to_replace_data(path, data)
    keys |= {"data_x": curve.x, "data_y": curve.y, "log_x": curve.log_x, "x_kind": points.x_kind, "practice": False}
    keys |= {"x_name": points.selection.features[0], "y_name": points.selection.target}
    build("sigmoid-fit", path, force=force, coefficients=curve.coefficients, baseline=curve.baseline, **keys)
