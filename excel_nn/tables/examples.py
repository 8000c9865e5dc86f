"""Choosing features, of numbers or of categories, and a target, of classes or of numbers, from a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from excel_nn.errors import InputError
from excel_nn.tables.labelled import distinct_labels, labels_of, last_in_use, missing_labels, no_feature
from excel_nn.tables.numbers import lacks_number, mostly_numbers
from excel_nn.tables.selection import NOT_NUMBERS, Label, Selection
from excel_nn.tables.sources import entry_text
from excel_nn.tables.table import Column, Table
from excel_nn.tables.timeline import holds_dates

_MOST_CATEGORIES_UNASKED = 50


@dataclass(frozen=True)
class Examples:
    """A column holds either numbers or text. So do the targets, but that classes may be whole numbers."""

    samples: list[list[float | str]]
    targets: list[Label] | list[float]
    selection: Selection


def _passed_over(column: Column, is_first: bool) -> str:
    if (why := no_feature(column, is_first)) != NOT_NUMBERS:
        return why
    if holds_dates(column):
        return "dates"
    texts = [
        entry_text(entry).casefold()
        for entry, gap in zip(column.entries, missing_labels(column), strict=True)
        if not gap
    ]
    if len(set(texts)) == 1:
        return "the same in every row"
    return "text that seldom repeats" if len(set(texts)) > min(_MOST_CATEGORIES_UNASKED, len(texts) / 2) else ""


def examples(table: Table, target: str = "", features: Sequence[str] = ()) -> Examples:
    """By default the target is the last column, and the features are all others that measure or categorise."""
    named = list(dict.fromkeys(table.column(name) for name in features))
    goal = table.column(target) if target else last_in_use(table.columns)
    if goal in named:
        raise InputError(f"{table.path}: '{goal.name}' is both a feature and the target. Set --target.")
    others = [column for column in table.columns if column is not goal]
    reasons = {} if named else {column: why for column in others if (why := _passed_over(column, column is others[0]))}
    if not (chosen := named or [column for column in others if column not in reasons]):
        raise InputError(
            f"{table.path}: there is no column to learn from beside the target '{goal.name}'. "
            "Name the columns with --target and --features."
        )
    is_numeric = {column: mostly_numbers(column.entries) for column in (*chosen, goal)}
    gaps = (
        map(lacks_number, column.entries) if numeric else missing_labels(column)
        for column, numeric in is_numeric.items()
    )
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
