"""Choosing features, of numbers or of categories, and a target, of classes or of numbers, from a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any

from excel_nn.tables.chronology import holds_day_numbers, holds_full_dates
from excel_nn.tables.labelled import (
    choose_columns,
    distinct_labels,
    labels_of,
    missing_labels,
    mixes_codes_with_numbers,
    no_feature,
    restatements,
)
from excel_nn.tables.numbers import is_blank, lacks_number, mostly_numbers, sampled
from excel_nn.tables.selection import (
    CONSTANT,
    DATES,
    FREE_TEXT,
    ID_NAME,
    IDENTIFIER,
    MANY_TEXTS,
    MOSTLY_EMPTY,
    Selection,
)
from excel_nn.tables.sources import entry_text
from excel_nn.tables.table import Column, Table
from excel_nn.tables.ties import Ties

_MOST_CATEGORIES_UNASKED, _LONGEST_CATEGORY = 50, 200
# A column that is empty in most rows still counts if it has so many values.
_ENOUGH_VALUES = 10
# Among texts these say that there is no garage, say, and not that nobody knows.
_NOT_APPLICABLE = ("na", "n/a")


@dataclass(frozen=True)
class Examples:
    """A column holds either numbers or text, and None for a gap. So do the targets, but for the gaps.

    `columns` describes every column of the file in turn, as the `network` template records them.
    """

    samples: list[list[float | str | None]]
    targets: list[Any]
    selection: Selection
    ties: Ties
    columns: list[dict[str, Any]]


def _holds_numbers(column: Column, is_target: bool) -> bool:
    """Codes such as 01234 are no quantities, and as a target TRUE and FALSE are classes."""
    texts = [entry for entry in sampled(column.entries) if isinstance(entry, str) and not lacks_number(entry)]
    is_code = any(re.fullmatch(r"0\d+", text) for text in texts) and all(text.isdigit() for text in texts)
    is_truth = is_target and bool(texts) and all(text.isalpha() for text in texts)
    # The number of a shop measures nothing, and 1, 2, 3, 4+ are bands.
    is_named = not is_target and bool(ID_NAME.fullmatch(column.name) or mixes_codes_with_numbers(column))
    is_category = is_named and len(set(column.entries)) <= min(_MOST_CATEGORIES_UNASKED, len(column.entries) / 2)
    return mostly_numbers(column.entries) and not (is_code or is_truth or is_category)


def _texts(column: Column, rows: Sequence[int]) -> list[str | None]:
    entries = [column.entries[row] for row in rows]
    gaps = {it for it in set(entries) if is_blank(it) and str(it).casefold() not in _NOT_APPLICABLE}
    labels = iter(labels_of([entry_text(entry) for entry in entries if entry not in gaps]))
    return [None if entry in gaps else str(next(labels)) for entry in entries]


def _numbers(table: Table, column: Column, rows: Sequence[int]) -> list[float | None]:
    numbers = iter(table.numbers(column, [row for row in rows if not column.gaps[row]]))
    return [None if column.gaps[row] else next(numbers) for row in rows]


def _is_too_empty(present: int, rows: int) -> bool:
    return 2 * present < rows and present < _ENOUGH_VALUES


def _unfit_as_numbers(column: Column, is_first: bool) -> str:
    if _is_too_empty(len(column.present), len(column.entries)):
        return MOSTLY_EMPTY
    has_gaps = len(column.present) < len(column.entries)
    why = no_feature(Column(column.name, column.present, column.has_header) if has_gaps else column, is_first)
    # A column of 1 or nothing says something by its gaps.
    return "" if why == CONSTANT and has_gaps else why


def _unfit_as_categories(column: Column, is_declared: bool) -> str:
    texts = _texts(column, range(len(column.entries)))
    present, count = len(texts) - texts.count(None), len(set(texts))
    if _is_too_empty(present, len(texts)):
        return MOSTLY_EMPTY
    if count == 1:
        return CONSTANT
    if max(len(text or "") for text in set(texts)) > _LONGEST_CATEGORY:
        return FREE_TEXT
    if is_declared:
        return ""
    if 2 * count > present:
        return IDENTIFIER if mostly_numbers(column.entries) or ID_NAME.fullmatch(column.name) else FREE_TEXT
    return MANY_TEXTS if count > _MOST_CATEGORIES_UNASKED else ""


def examples(table: Table, target: str = "", features: Sequence[str] = ()) -> Examples:
    """By default the target is the last column, and the features are all others that measure or categorise."""
    asked = table.hints.categories
    declared = [table.column(name) for name in (table.split_names(asked) if isinstance(asked, str) else asked)]

    @cache
    def is_numeric(column: Column, is_target: bool = False) -> bool:
        return column not in declared and _holds_numbers(column, is_target)

    def passed_over(column: Column, is_first: bool) -> str:
        if column not in declared and (holds_full_dates(column) or holds_day_numbers(column)):
            return DATES
        if is_numeric(column):
            return _unfit_as_numbers(column, is_first)
        return _unfit_as_categories(column, column in declared)

    # Remarks that are all alike may stand to the right of a target of numbers.
    telling = (it for it in reversed(table.columns) if len(set(it.entries) - {""}) > 1)
    if not target and len(set(table.columns[-1].entries) - {""}) < 2:
        target = next((column.name for column in telling), "")
    goal, chosen, reasons = choose_columns(table, target, features, passed_over)
    is_quantity = is_numeric(goal, True)
    rows = [row for row, lacks in enumerate(goal.gaps if is_quantity else missing_labels(goal)) if not lacks]
    targets: list[Any] = _numbers(table, goal, rows) if is_quantity else _texts(goal, rows)
    values: dict[Column, list[Any]] = {
        column: _numbers(table, column, rows) if is_numeric(column) else _texts(column, rows) for column in chosen
    }
    ties = Ties.of(table, rows, goal, targets, chosen)
    if rows and not features:
        reasons |= {column: CONSTANT for column in chosen if len(set(values[column])) == 1 < len(chosen)}
        reasons |= restatements(values, goal, targets, ties)
    chosen = [column for column in chosen if column not in reasons] or chosen
    samples = [list(sample) for sample in zip(*(values[column] for column in chosen), strict=True)]
    # A row with no feature at all teaches nothing.
    if not all(kept := [sample.count(None) < len(chosen) for sample in samples]):
        rows, samples, targets = (
            list(compress(rows, kept)),
            list(compress(samples, kept)),
            list(compress(targets, kept)),
        )
        ties = Ties.of(table, rows, goal, targets, chosen)
    classes = [] if is_quantity else distinct_labels(targets)
    numeric = [column for column in (*chosen, goal) if is_numeric(column, column is goal)]
    return Examples(
        samples,
        targets,
        ties.told(Selection.of(table, rows, goal, chosen, reasons, classes)),
        ties,
        _described(table, goal, chosen, reasons, [it for it in numeric if it.present and table.shows_percent(it)]),
    )


def _described(
    table: Table, goal: Column, features: list[Column], reasons: dict[Column, str], percents: list[Column]
) -> list[dict[str, Any]]:
    """An empty column between others is there too, since a row that is copied has its cell."""
    known = {
        column.position: {
            "name": column.name,
            "feature": features.index(column) if column in features else None,
            "is_target": column is goal,
            "left_out": reasons.get(column, ""),
            "percent": column in percents,
        }
        for column in table.columns
    }
    return [known.get(position, {}) for position in range(min(known), max(known) + 1)]
