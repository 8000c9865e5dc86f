"""Choosing the x and y of a curve from a table."""

import re
from dataclasses import dataclass
from typing import Literal

from excel_nn.errors import InputError
from excel_nn.tables.dates import mostly_dates
from excel_nn.tables.numbers import lacks_number, mostly_numbers, sampled
from excel_nn.tables.selection import NOT_NUMBERS, Selection, unfit
from excel_nn.tables.table import Column, Table

XKind = Literal["number", "date", "datetime", "time"]

# Days before March 1900 have no date in Excel, so smaller day numbers are times or durations.
_LONGEST_DURATION = 61


@dataclass(frozen=True)
class Paired:
    """Dates and times are in days, counted as spreadsheets count them."""

    x: list[float]
    y: list[float]
    x_kind: XKind
    selection: Selection


def _holds_dates(column: Column) -> bool:
    entries = sampled(column.entries)
    if not mostly_numbers(entries):
        return mostly_dates(entries)
    # 03.2026 reads as a number too, but numbers have no leading zero.
    texts = [str(entry) for entry in entries if not lacks_number(entry)]
    return all(re.fullmatch(r"[01]\d\.(19|20)\d\d", text) for text in texts) and any(text[0] == "0" for text in texts)


def _choose(table: Table, x_name: str, y_name: str) -> tuple[Column, Column, dict[Column, str]]:
    x, y = (table.column(name) if name else None for name in (x_name, y_name))
    called = {column.name.casefold(): column for column in table.columns if column not in (x, y)}
    x, y = x or called.get("x"), y or called.get("y")
    if x is not None and x is y:
        raise InputError(f"{table.path}: '{x.name}' is both x and y. Name two different columns.")
    others = [column for column in table.columns if column not in (x, y)]
    usable = [column for column in others if _holds_dates(column) or mostly_numbers(column.entries)]
    reasons = dict.fromkeys((column for column in others if column not in usable), NOT_NUMBERS)
    # Row numbers and the like are passed over only while there is a choice.
    for column in list(usable):
        if len(usable) > (x is None) + (y is None) and not _holds_dates(column):
            is_unnamed_first = column is table.columns[0] and not column.has_header
            if why := unfit(column, is_unnamed_first):
                reasons[column] = why
                usable.remove(column)
    y = y or next((column for column in reversed(usable) if not _holds_dates(column)), None)
    x = x or next((column for column in usable if column is not y), None)
    if x is None or y is None:
        wordy = next((column for column, why in reasons.items() if why == NOT_NUMBERS and any(column.entries)), None)
        example = f" Column '{wordy.name}' holds text such as '{next(filter(None, wordy.entries))}'." if wordy else ""
        raise InputError(
            f"{table.path}: a curve needs a column of numbers or dates for x, and one of numbers for y.{example}"
        )
    return x, y, {column: reasons.get(column, "not chosen") for column in others if column not in (x, y)}


def paired(table: Table, x_name: str = "", y_name: str = "") -> Paired:
    """Unless columns are called x and y, y is the last column of numbers, and x the first other of numbers or dates."""
    x, y, reasons = _choose(table, x_name, y_name)
    gaps = zip(map(lacks_number, x.entries), map(lacks_number, y.entries), strict=True)
    rows = [row for row, gap in enumerate(gaps) if gap == (False, False)]
    kind: XKind = "number"
    if rows and _holds_dates(x):
        xs = table.dates(x, rows)
        is_duration = min(xs) >= 0 and max(xs) < _LONGEST_DURATION
        kind = "time" if is_duration else "datetime" if any(day % 1 for day in xs) else "date"
    else:
        xs = table.numbers(x, rows)
    selection = Selection.of(table, rows, y, [x], {} if x_name and y_name else reasons)
    return Paired(xs, table.numbers(y, rows), kind, selection)
