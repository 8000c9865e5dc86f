"""The x and y of a curve, and the group of each row, from a table."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from excel_nn.basics.errors import InputError
from excel_nn.tables.curve_columns import ABOUT_THE_MEASUREMENT, NOT_CHOSEN, choose
from excel_nn.tables.numbers import lacks_number, sampled
from excel_nn.tables.selection import Selection
from excel_nn.tables.sources import entry_text
from excel_nn.tables.table import Column, Table
from excel_nn.tables.timeline import XKind, days_of, holds_dates

# Stands for the name of a column of groups, where each column of y is a group.
EACH_COLUMN = "columns"
_FEWEST_IN_A_GROUP = 5


@dataclass(frozen=True)
class Paired:
    """Dates and times are in days, counted as spreadsheets count them.

    `rows` has the table's row of each point, and `groups` its group if the columns `by` were named.
    """

    x: list[float]
    y: list[float]
    x_kind: XKind
    selection: Selection
    y_names: list[str]
    rows: list[int]
    by: list[str]
    groups: list[str]
    unused: list[Column]

    def other_groupings(self) -> Iterator[tuple[str, list[str]]]:
        """Each unused column whose values repeat enough to tell curves apart, with its value at each point."""
        for column in self.unused:
            is_repeating = 1 < len(set(column.entries)) <= len(self.rows) / _FEWEST_IN_A_GROUP
            if is_repeating and not ABOUT_THE_MEASUREMENT.fullmatch(column.name):
                yield column.name, group_names([column], self.rows)


def group_names(columns: Sequence[Column], rows: Sequence[int]) -> list[str]:
    """Case makes no difference, and the first spelling is kept."""
    keys = list(zip(*([column.entries[row] for row in rows] for column in columns), strict=True))
    spellings: dict[str, str] = {}
    texts = {key: ", ".join(map(entry_text, key)) for key in dict.fromkeys(keys)}
    names = {key: spellings.setdefault(text.casefold(), text) for key, text in texts.items()}
    return [names[key] for key in keys]


def _clock_beside(table: Table, dates: Column) -> Column | None:
    """Loggers write the time of day in a column of its own, after the date."""
    following = table.columns[table.columns.index(dates) + 1 :][:1]

    def is_clock(column: Column) -> bool:
        return all(re.match(r"\d\d?:\d\d", str(entry)) or lacks_number(entry) for entry in sampled(column.entries))

    return next((each for each in following if holds_dates(each) and is_clock(each) and not is_clock(dates)), None)


def _complete(x: Column, y: Column, by: list[Column]) -> list[int]:
    rows = list(range(len(x.gaps)))
    if True in x.gaps or True in y.gaps:
        rows = [row for row, gap in enumerate(map(operator.or_, x.gaps, y.gaps)) if not gap]
    for column in by:
        rows = [row for row in rows if column.entries[row] != ""]
    return rows


def paired(table: Table, x_name: str = "", y_names: Sequence[str] = (), by_names: Sequence[str] = ()) -> Paired:
    """Several columns of y are replicates, and are pooled, unless the groups are `EACH_COLUMN`."""
    named_x, named_ys = table.column(x_name) if x_name else None, list(dict.fromkeys(map(table.column, y_names)))
    is_wide = list(by_names) == [EACH_COLUMN] and all(it.name.casefold() != EACH_COLUMN for it in table.columns)
    by = [] if is_wide else list(dict.fromkeys(map(table.column, by_names)))
    if named_x in named_ys:
        raise InputError(f"{table.path}: '{x_name}' is both x and y. Name two different columns.")
    if twice := [column.name for column in by if column in (named_x, *named_ys)]:
        raise InputError(f"{table.path}: '{twice[0]}' cannot be the groups and also x or y.")
    x, ys, reasons = choose(table, named_x, named_ys, by)
    if is_wide and not named_ys:
        ys = [it for it in table.columns if it in ys or (reasons.get(it) == NOT_CHOSEN and not holds_dates(it))]
        reasons = {column: why for column, why in reasons.items() if column not in ys}
    is_timeline = holds_dates(x)
    if is_timeline and (clock := _clock_beside(table, x)):
        reasons.pop(clock, None)
        pairs = zip(x.entries, clock.entries, strict=True)
        x = Column(
            f"{x.name} {clock.name}", ["" if any(map(lacks_number, pair)) else "{} {}".format(*pair) for pair in pairs]
        )
    each_rows = [_complete(x, y, by) for y in ys]
    used = sorted(set().union(*each_rows)) if len(ys) > 1 else each_rows[0]
    places, kind = days_of(table, x, used) if used and is_timeline else (table.numbers(x, used), "number")
    if len(ys) > 1:
        place_of = dict(zip(used, places, strict=True))
        places = [place_of[row] for rows in each_rows for row in rows]
    values = list(chain.from_iterable(map(table.numbers, ys, each_rows)))
    selection = Selection.of(table, used, ys[0], [x], {} if x_name and y_names else reasons)
    y_names = [y.name for y in ys]
    selection = replace(selection, target=", ".join(y_names), rows=len(values))
    rows = list(chain.from_iterable(each_rows))
    groups = group_names(by, rows) if by else []
    if is_wide:
        groups = [name for name, each in zip(y_names, each_rows, strict=True) for _ in each]
    by_names = [EACH_COLUMN] if is_wide else [column.name for column in by]
    return Paired(places, values, kind, selection, y_names, rows, by_names, groups, list(reasons))
