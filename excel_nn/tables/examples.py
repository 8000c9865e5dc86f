"""Choosing features, of numbers or of categories, and a target, of classes or of numbers, from a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from excel_nn.tables.labelled import choose_columns, distinct_labels, labels_of, missing_labels, no_feature
from excel_nn.tables.numbers import lacks_number, mostly_numbers, sampled
from excel_nn.tables.selection import NOT_NUMBERS, Label, Selection
from excel_nn.tables.sources import entry_text
from excel_nn.tables.table import Column, Table
from excel_nn.tables.timeline import holds_dates

_MOST_CATEGORIES_UNASKED, _MOST_GAPS_UNASKED = 50, 0.25


@dataclass(frozen=True)
class Examples:
    """A column holds either numbers or text. So do the targets, but that classes may be whole numbers."""

    samples: list[list[float | str]]
    targets: list[Label] | list[float]
    selection: Selection


def _holds_numbers(column: Column, is_target: bool = False) -> bool:
    """Codes such as 01234 are no quantities, and as a target TRUE and FALSE are classes."""
    texts = [entry for entry in sampled(column.entries) if isinstance(entry, str) and not lacks_number(entry)]
    is_code = any(re.fullmatch(r"0\d+", text) for text in texts) and all(text.isdigit() for text in texts)
    is_truth = is_target and bool(texts) and all(text.isalpha() for text in texts)
    return mostly_numbers(column.entries) and not (is_code or is_truth)


def _passed_over(column: Column, is_first: bool) -> str:
    if (why := no_feature(column, is_first)) not in ("", NOT_NUMBERS):
        return why
    is_numeric = _holds_numbers(column)
    gaps = column.gaps if is_numeric else missing_labels(column)
    if sum(gaps) > _MOST_GAPS_UNASKED * len(gaps):
        return f"empty in {sum(gaps):,} rows, which naming it in --features would drop"
    if is_numeric:
        return ""
    if holds_dates(column):
        return "dates"
    texts = [entry_text(entry).casefold() for entry, gap in zip(column.entries, gaps, strict=True) if not gap]
    if (count := len(set(texts))) == 1:
        return "the same in every row"
    if 2 * count > len(texts):
        return "text that seldom repeats"
    return f"{count} different texts; name it in --features to use it" if count > _MOST_CATEGORIES_UNASKED else ""


def examples(table: Table, target: str = "", features: Sequence[str] = ()) -> Examples:
    """By default the target is the last column, and the features are all others that measure or categorise."""
    goal, chosen, reasons = choose_columns(table, target, features, _passed_over)
    is_numeric = {column: _holds_numbers(column, column is goal) for column in (*chosen, goal)}
    gaps = (column.gaps if numeric else missing_labels(column) for column, numeric in is_numeric.items())
    rows = [row for row, lacking in enumerate(zip(*gaps, strict=True)) if not any(lacking)]

    def values(column: Column) -> list[float] | list[Label]:
        if is_numeric[column]:
            return table.numbers(column, rows)
        texts: list[Label] = list(map(str, labels_of([entry_text(column.entries[row]) for row in rows])))
        return texts

    targets = values(goal)
    classes = [] if is_numeric[goal] else distinct_labels(map(str, targets))
    samples = [list(row) for row in zip(*map(values, chosen), strict=True)]
    return Examples(samples, targets, Selection.of(table, rows, goal, chosen, reasons, classes))
