"""Choosing the x and y of a curve from a table."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from excel_nn.basics.errors import InputError
from excel_nn.tables.numbers import lacks_number, mostly_numbers, sampled
from excel_nn.tables.selection import NOT_NUMBERS, Selection, unfit
from excel_nn.tables.table import Column, Table
from excel_nn.tables.timeline import XKind, days_of, holds_dates

NOT_CHOSEN = "neither x nor y"

_ABOUT_THE_MEASUREMENT = re.compile(
    r"(.*[\W_])?(sd|se|sem|std|stdev|stderr|std[\W_]*(dev|err)\w*)|n|error|rep|replicate|повтор(ность)?|ско",
    re.IGNORECASE,
)
_FEWEST_ACROSS = 6


@dataclass(frozen=True)
class Paired:
    """Dates and times are in days, counted as spreadsheets count them."""

    x: list[float]
    y: list[float]
    x_kind: XKind
    selection: Selection


def _passed_over(table: Table, column: Column) -> str:
    if holds_dates(column):
        return ""
    if _ABOUT_THE_MEASUREMENT.fullmatch(column.name):
        return "named like a spread, a count or a replicate's number"
    return unfit(column, column is table.columns[0] and not column.has_header)


def _choose(table: Table, x: Column | None, ys: list[Column]) -> tuple[Column, list[Column], dict[Column, str]]:
    others = [column for column in table.columns if column not in (x, *ys)]
    called = {column.name.casefold(): column for column in others}
    x, ys = x or called.get("x"), ys or ([called["y"]] if "y" in called else [])
    others = [column for column in others if column not in (x, *ys)]
    usable = [column for column in others if holds_dates(column) or mostly_numbers(column.entries)]
    if not (x or ys) and len(usable) >= max(_FEWEST_ACROSS, len(table.lines) + 1):
        raise InputError(
            f"{table.path}: it has more columns of numbers than rows, so x may run across. "
            "Turn the table so that x runs down, or name the columns of x and y."
        )
    reasons = dict.fromkeys((column for column in others if column not in usable), NOT_NUMBERS)
    # Row numbers and the like are passed over only while there is a choice.
    for column in list(usable):
        if len(usable) > (not x) + (not ys) and (why := _passed_over(table, column)):
            reasons[column] = why
            usable.remove(column)
    ys = ys or [column for column in usable if not holds_dates(column)][-1:]
    x = x or next((column for column in usable if column not in ys), None)
    if not (x and ys):
        wordy = next((column for column, why in reasons.items() if why == NOT_NUMBERS and any(column.entries)), None)
        example = f" Column '{wordy.name}' holds text such as '{next(filter(None, wordy.entries))}'." if wordy else ""
        raise InputError(
            f"{table.path}: a curve needs a column of numbers or dates for x, and one of numbers for y.{example}"
        )
    return x, ys, {column: reasons.get(column, NOT_CHOSEN) for column in others if column not in (x, *ys)}


def _clock_beside(table: Table, dates: Column) -> Column | None:
    """Loggers write the time of day in a column of its own, after the date."""
    following = table.columns[table.columns.index(dates) + 1 :][:1]

    def is_clock(column: Column) -> bool:
        return all(re.match(r"\d\d?:\d\d", str(entry)) or lacks_number(entry) for entry in sampled(column.entries))

    return next((each for each in following if holds_dates(each) and is_clock(each) and not is_clock(dates)), None)


def _complete(x: Column, y: Column) -> list[int]:
    return [row for row, gap in enumerate(map(operator.or_, x.gaps, y.gaps)) if not gap]


def paired(table: Table, x_name: str = "", y_names: Sequence[str] = ()) -> Paired:
    """Unless columns are called x and y, y is the last column of numbers, and x the first other of numbers or dates.

    Several columns of y are replicates, and are pooled.
    """
    named_x, named_ys = table.column(x_name) if x_name else None, list(dict.fromkeys(map(table.column, y_names)))
    if named_x in named_ys:
        raise InputError(f"{table.path}: '{x_name}' is both x and y. Name two different columns.")
    x, ys, reasons = _choose(table, named_x, named_ys)
    is_timeline = holds_dates(x)
    if is_timeline and (clock := _clock_beside(table, x)):
        reasons.pop(clock, None)
        pairs = zip(x.entries, clock.entries, strict=True)
        x = Column(
            f"{x.name} {clock.name}", ["" if any(map(lacks_number, pair)) else "{} {}".format(*pair) for pair in pairs]
        )
    each_rows = [_complete(x, y) for y in ys]
    used = sorted(set().union(*each_rows))
    places, kind = days_of(table, x, used) if used and is_timeline else (table.numbers(x, used), "number")
    if len(ys) > 1:
        place_of = dict(zip(used, places, strict=True))
        places = [place_of[row] for rows in each_rows for row in rows]
    values = [value for y, rows in zip(ys, each_rows, strict=True) for value in table.numbers(y, rows)]
    selection = Selection.of(table, used, ys[0], [x], {} if x_name and y_names else reasons)
    return Paired(places, values, kind, replace(selection, target=", ".join(y.name for y in ys), rows=len(values)))
