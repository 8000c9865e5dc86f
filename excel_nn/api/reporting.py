"""The workbook of `fit -o`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from excel_nn.api.building import build, refuse_to_replace_data
from excel_nn.basics.errors import InputError
from excel_nn.curves.result import Fit
from excel_nn.lessons.sigmoid_fit.report_spec import stored
from excel_nn.lessons.sigmoid_fit.spec import spread_evenly
from excel_nn.sheet.formula import stored_number
from excel_nn.tables import Paired
from excel_nn.tables.unknowns import Unknown
from excel_nn.teaching.samples import MAX_ROWS
from excel_nn.teaching.sigmoids.known import as_row
from excel_nn.teaching.sigmoids.spec import as_stored

MAX_CURVES, MAX_READINGS = 2000, 2000
_LINES_KEPT = 10


def write_report(
    path: Path,
    curves: dict[str, Fit],
    points: Paired,
    unknowns: Sequence[Unknown],
    not_fitted: list[str],
    sources: Sequence[Path],
    *,
    force: bool,
    lang: str,
    **asked: Any,
) -> None:
    """`asked` has the report's keys that come straight from the options."""
    for source in sources:
        refuse_to_replace_data(path, source)
    if len(curves) > MAX_CURVES or max(len(unknowns), len(curves) * len(asked["new_x"])) > MAX_READINGS:
        raise InputError(
            f"{path}: a workbook holds {MAX_CURVES:,} curves, and {MAX_READINGS:,} unknowns or predictions. "
            "For more, use --json in place of -o."
        )
    reported, xs, ys = [], [], []
    for name, fit in curves.items():
        rows = spread_evenly(fit.x, MAX_ROWS // len(curves))
        x, y = (np.array([stored_number(value) for value in each[rows].tolist()]) for each in (fit.x, fit.y))
        curve = as_stored(fit)
        coefficients = {"coefficients": curve.coefficients.tolist(), "baseline": curve.baseline}
        reported.append({"name": name, "rows": len(x), "known": stored(as_row(fit, curve.rss_on(x, y)))} | coefficients)
        xs += x.tolist()
        ys += y.tolist()
    model, selection = next(iter(curves.values())).sample.model, points.selection
    report = asked | {
        "curves": reported,
        "by": ", ".join(points.by),
        "top": model.top,
        "bottom": model.bottom,
        "weights": model.weights,
        "unknowns": [asdict(replace(it, y=it.y and stored_number(it.y))) for it in unknowns],
        "rows_left_out": len(selection.rows_left_out),
        "lines_left_out": selection.rows_left_out[:_LINES_KEPT],
        "columns_left_out": list(selection.columns_left_out),
        "groups_left_out": not_fitted,
    }
    keys: dict[str, Any] = {"data_x": xs, "data_y": ys, "log_x": model.log_x, "x_kind": points.x_kind, "lang": lang}
    keys |= {"x_name": selection.features[0], "y_name": selection.target}
    keys |= {"rows_fitted": sum(fit.rows for fit in curves.values())}
    build("sigmoid-fit", path, force=force, report=report, practice=False, **keys)
