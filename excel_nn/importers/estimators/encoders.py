"""Imputers and encoders: the steps that know of gaps and of text."""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from excel_nn.basics.errors import InputError
from excel_nn.importers.estimators.draft import Column, Draft, dense, require_at_most
from excel_nn.lessons.network.features import MAX_CATEGORIES
from excel_nn.lessons.network.pipeline.preparing import Encode, Fill, Mark
from excel_nn.reference import Floats

UNKNOWN_TEXT = "no such category"


def is_gap(value: Any) -> bool:
    """None, NaN, and the NA and NaT of pandas, whose comparisons are no truths."""
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Real) and value != value)
    )


def _is_blank(value: Any) -> bool:
    return is_gap(value) or (isinstance(value, str) and not value.strip())


def _number_of(column: Column, value: Any) -> float:
    if not isinstance(value, str | Real | np.bool_) or (isinstance(value, str) and not column.raw):
        raise InputError(f"the column '{column.name}' holds {value!r}. A sheet reads only numbers and text.")
    return column.raw.number_of(value) if column.raw else float(value)


def _missing_number(fitted: Any, columns: list[Column]) -> float | None:
    """The number that stands for a gap, if one does."""
    missing = fitted.missing_values
    if not (is_gap(missing) or isinstance(missing, str)):
        return float(missing)
    for column in columns:
        if column.raw and not column.source:
            column.raw.gap = missing
    return None


def marked(draft: Draft, indicator: Any, columns: list[Column], owner: object = None) -> list[Column]:
    missing, chosen = _missing_number(indicator, columns), [columns[at] for at in indicator.features_]
    return draft.add(Mark, owner or indicator, chosen, [f"{it.name}\n= ○" for it in chosen], missing=missing)


def _filled(x: Floats, fill: float, missing: float | None) -> Floats:
    return np.where(np.isnan(x) if missing is None else x == missing, fill, x)


def imputed(draft: Draft, imputer: Any, columns: list[Column]) -> list[Column]:
    missing = _missing_number(imputer, columns)
    # A column that was empty when it was fitted is dropped.
    kept = [at for at, value in enumerate(imputer.statistics_) if not is_gap(value)]
    values = imputer.statistics_[kept].astype(getattr(imputer, "_fill_dtype", object)).tolist()
    inputs = [columns[at] for at in kept]
    fills = [_number_of(it, value) for it, value in zip(inputs, values, strict=True)]
    outputs = draft.add(Fill, imputer, inputs, [it.name for it in inputs], fills=fills, missing=missing)
    for before, after, fill in zip(inputs, outputs, fills, strict=True):
        after.raw = before.raw
        if missing is None:
            after.source, after.exactly = before, partial(_filled, fill=fill, missing=missing)
        if before.raw and before.raw.centre is None and imputer.strategy != "constant":
            before.raw.centre = fill
    return outputs + (marked(draft, imputer.indicator_, columns, imputer) if imputer.add_indicator else [])


def _label(value: Any) -> str:
    return "○" if _is_blank(value) else f"{value:.15g}" if isinstance(value, float) else str(value)


def _stranger(known: list[Any]) -> Any:
    values = [each for each in known if not is_gap(each)]
    return UNKNOWN_TEXT if any(isinstance(each, str) for each in values) else float(max(values, default=0)) + 1


def _with_gaps(row: Floats) -> list[float | None]:
    return [None if np.isnan(value) else value for value in row.tolist()]


def encoded(draft: Draft, encoder: Any, columns: list[Column], owner: object = None) -> list[Column]:
    """The encoder itself is asked what each category becomes, so all its options are followed."""
    known = [each.tolist() for each in encoder.categories_]
    for column, own in zip(columns, known, strict=True):
        require_at_most(MAX_CATEGORIES, len(own), f"categories of '{column.name}'", "Merge rare ones in the table.")
    rows = [[own[min(row, len(own) - 1)] for own in known] for row in range(max(map(len, known)))]
    table = dense(encoder.transform(np.array(rows, object)))
    try:
        unknown = dense(encoder.transform(np.array([list(map(_stranger, known))], object)))[0]
    except ValueError:
        unknown = None
    widths = getattr(encoder, "_n_features_outs", [table.shape[1] // len(known)] * len(known))
    outputs = []
    for column, own, end, width in zip(columns, known, np.cumsum(widths), widths, strict=True):
        span = slice(end - width, end)
        otherwise = None if unknown is None else _with_gaps(unknown[span])
        outputs += _encoding(draft, owner or encoder, column, own, table[: len(own), span], otherwise)
    return outputs


def _encoding(
    draft: Draft, owner: object, column: Column, known: list[Any], table: Floats, unknown: list[float | None] | None
) -> list[Column]:
    is_filled = column.source is not None
    blanks = [at for at, value in enumerate(known) if _is_blank(value)]
    kept = [at for at in range(len(known)) if at not in blanks or (is_filled and isinstance(known[at], str))]
    keys = [_number_of(column, known[at]) for at in kept]
    if column.raw:
        column.raw.codes += keys
        if blanks and not is_filled:
            column.raw.gap = known[blanks[-1]]
    elif unknown and None in unknown:
        # No raw value can be tried, to see whether the next steps would take that gap.
        unknown = None

    def name(values: Floats, number: int) -> str:
        if not hasattr(owner, "drop_idx_"):
            return f"{column.name}\n{number}" if table.shape[1] > 1 else column.name
        own = [_label(known[at]) for at in np.flatnonzero(values)]
        return f"{column.name}\n= {', '.join(own)}"

    return draft.add(
        Encode,
        owner,
        [column],
        [name(values, number) for number, values in enumerate(table.T, 1)],
        column=column.name,
        keys=keys,
        labels=[_label(known[at]) for at in kept],
        table=[_with_gaps(table[at]) for at in kept],
        gap=_with_gaps(table[blanks[-1]]) if blanks else unknown,
        unknown=unknown,
    )
