"""Finding the table in a file: its header, its rows and the numbers in its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from excel_nn.basics.errors import InputError, unknown
from excel_nn.basics.memory import collector_paused
from excel_nn.tables.bounds import Bounds, without_totals
from excel_nn.tables.dates import DAY_FIRST, MONTH_FIRST, date_readings
from excel_nn.tables.frames import Frame, Origin
from excel_nn.tables.limits import Limits
from excel_nn.tables.numbers import (
    decimal_mark,
    lacks_number,
    mostly_fractions,
    odd_one_out,
    plain_numbers,
    readings,
    without_unit,
)
from excel_nn.tables.sources import Entry, Source, entry_text, read_source, tidy

_BRACKETED = re.compile(r"[(\[]([^\W\d]|[%°]).*[)\]]")
_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Hints:
    """What the user has said about a file. `decimal` and `dates` settle only cells that could be read either way.

    `group` names the column that ties rows together, and `categories` the columns whose numbers are only codes.
    """

    sheet: str = ""
    decimal: str = "auto"
    header: bool | None = None
    dates: str = "auto"
    encoding: str = ""
    group: str = ""
    categories: Sequence[str] | str = ()

    def __post_init__(self) -> None:
        for key, known in (("decimal", ["auto", *_MARKS]), ("dates", ["auto", DAY_FIRST, MONTH_FIRST])):
            if getattr(self, key) not in known:
                raise InputError(f"{key}: there is {unknown('choice', str(getattr(self, key)), known)}")


@dataclass(eq=False)
class Column:
    """`position` counts the file's columns from 1, empty ones too."""

    name: str
    entries: list[Entry]
    has_header: bool = True
    position: int = 0

    @cached_property
    def gaps(self) -> list[bool]:
        """For each row, whether it says that it has no number."""
        wordy = {entry for entry in self.entries if type(entry) is str and not entry[-1:].isdigit()}
        lacking = set(filter(lacks_number, wordy))
        return [entry in lacking for entry in self.entries] if lacking else [False] * len(self.entries)

    @cached_property
    def present(self) -> list[Entry]:
        return [entry for entry, gap in zip(self.entries, self.gaps, strict=True) if not gap]

    @cached_property
    def plain(self) -> list[float] | None:
        return plain_numbers(self.present)


@dataclass
class Table:
    """`lines` numbers each row as the file does. `skipped` numbers titles, totals and repeated headers."""

    path: Origin
    source: Source
    columns: list[Column]
    lines: list[int]
    skipped: list[int]
    hints: Hints

    def column(self, name: str) -> Column:
        exact = [column for column in self.columns if column.name == name]
        alike = exact or [column for column in self.columns if _key(column.name) == _key(name)]
        if not alike:
            raise InputError(f"{self.path}: {unknown('column', name, (each.name for each in self.columns))}")
        if len(alike) > 1:
            raise InputError(f"{self.path}: {len(alike)} columns are called '{name}'. Rename all but one.")
        return alike[0]

    def split_names(self, text: str) -> list[str]:
        """Split "a,b" into column names, keeping together the pieces of a name such as "Dose, mg"."""
        known = {_key(column.name) for column in self.columns}
        names, pieces = [], text.split(",")
        while pieces:
            count = next((n for n in range(len(pieces), 1, -1) if _key(",".join(pieces[:n])) in known), 1)
            names.append(",".join(pieces[:count]).strip())
            del pieces[:count]
        return [name for name in names if name]

    def shows_percent(self, column: Column) -> bool:
        row = column.gaps.index(False)
        return str(column.entries[row]).endswith("%") or (self.lines[row], column.position) in self.source.percents()

    def numbers(self, column: Column, rows: Sequence[int]) -> list[float]:
        if self.hints.decimal not in _MARKS:
            is_whole = len(rows) == len(column.entries) == len(column.present)
            if plain := column.plain if is_whole else plain_numbers([column.entries[row] for row in rows]):
                return plain
        found = {row: readings(column.entries[row]) for row in rows}
        for row, values in found.items():
            if not values:
                raise self.fault(column, row, "is not a number. Correct it, or leave the cell empty.")
        if odd := odd_one_out({row: column.entries[row] for row in rows}):
            raise self.fault(column, *odd)
        unsettled = [row for row, values in found.items() if len(set(values.values())) > 1]
        mark = (_MARKS.get(self.hints.decimal) or self._decimal_mark(column, unsettled)) if unsettled else ""
        if unsettled and not mark:
            either = " or ".join(f"{value:.15g}" for value in found[unsettled[0]].values())
            raise self.fault(column, unsettled[0], f"may be {either}. Add --decimal point or --decimal comma.")
        return [values[mark if mark in values else next(iter(values))] for values in found.values()]

    def dates(self, column: Column, rows: Sequence[int]) -> list[float]:
        """Day numbers. One date such as 25/03/2026 settles the order of day and month for its column."""
        found = {row: date_readings(column.entries[row]) for row in rows}
        orders = {DAY_FIRST, MONTH_FIRST}
        for row, values in found.items():
            if not values:
                raise self.fault(column, row, "is not a date. Correct it, or leave the cell empty.")
            if not (orders := orders & values.keys()):
                raise self.fault(column, row, "has its day and month the other way round from the dates above it.")
        if self.hints.dates in orders:
            orders = {self.hints.dates}
        for row, values in found.items() if len(orders) > 1 else ():
            if values[DAY_FIRST] != values[MONTH_FIRST]:
                raise self.fault(
                    column, row, "may start with the day or the month. Add --dates day-first or --dates month-first."
                )
        order = orders.pop()
        return [values[order] for values in found.values()]

    def _decimal_mark(self, column: Column, unsettled: list[int]) -> str:
        """Settle cells such as 1,234 by the rest of their column, or else by the file's habit."""
        written = {"." if "." in str(column.entries[row]) else "," for row in unsettled}
        if len(written) > 1:
            return ""
        if mark := decimal_mark(column.entries):
            return mark
        # One stray cell elsewhere, such as a list "1,2", is no habit.
        habitual = (each.entries for each in self.columns if mostly_fractions(each.entries))
        habit = decimal_mark(entry for entries in habitual for entry in entries)
        # After 870, 1.500 may well be a thousand and a half, whatever other columns do.
        has_hundreds = any(re.fullmatch(r"[1-9]\d\d", str(entry)) for entry in column.entries)
        if has_hundreds and self.source.separator != "," and habit in ("", *written):
            return ""
        # Those who group thousands with a point separate cells with a semicolon, never a comma.
        if written == {"."} and (self.source.separator == "," or not (habit or self.source.separator == ";")):
            return "."
        return habit

    def fault(self, column: Column, row: int, complaint: str) -> InputError:
        place = f"{self.source.unit} {self.lines[row]}"
        return InputError(f"{self.path}, {place}, column '{column.name}': '{column.entries[row]}' {complaint}")


def _is_units(row: list[Entry]) -> bool:
    """A row such as (cm), (g) under the header."""
    return all(
        type(entry) is str and (not entry or (entry[0] in "([" and _BRACKETED.fullmatch(entry))) for entry in row
    )


def _key(name: str) -> str:
    return tidy(name.replace("_", " ")).casefold()


@collector_paused()
def read_table(path: Origin, limits: Limits, hints: Hints) -> Table:
    source = read_source(path, limits, hints.sheet, hints.encoding)
    if not source.lines:
        raise InputError(f"{path}: there is no table in it.")
    width = max(len(row) for _, row in source.lines)
    lines = [
        line if len(line[1]) == width else (line[0], line[1] + [""] * (width - len(line[1]))) for line in source.lines
    ]
    start, looks_like_header = (0, True) if isinstance(path, Frame) and path.has_header else Bounds(lines).start()
    has_header = looks_like_header if hints.header is None else hints.header
    if has_header is None:
        raise InputError(
            f"{path}, {source.unit} {lines[start][0]}: is this a header or a sample? Add --header or --no-header."
        )
    header = lines[start][1] if has_header else []
    body = without_totals(
        [line for line in lines[start + has_header :] if line[1] != header and not _is_units(line[1])]
    )
    if not body:
        raise InputError(f"{path}: there are no rows under the header.")
    limits.refuse_more(path, len(body), sum(width - row.count("") for _, row in body), room=0)
    numbers = [number for number, _ in body]
    if source.separator:
        _refuse_overlong_rows(path, source, start, set(numbers))
    columns = [
        Column(entry_text(name) or f"column {index}", without_unit(entries), has_header and name != "", index)
        for index, (name, *entries) in enumerate(zip_longest(header, *(row for _, row in body), fillvalue=""), 1)
        if name != "" or entries.count("") < len(entries)
    ]
    skipped = sorted({number for number, _ in lines} - {lines[start][0], *numbers})
    return Table(path, source, columns, numbers, skipped, hints)


def _refuse_overlong_rows(path: Origin, source: Source, start: int, body: set[int]) -> None:
    width = len(source.lines[start][1])
    for number, row in source.lines:
        if len(row) > width and number in body and any(entry != "" for entry in row[width:]):
            raise InputError(
                f"{path}, line {number}: it has {len(row)} cells, but line {source.lines[start][0]} has {width}. "
                f"Put quotes around any value with '{source.separator}' in it."
            )
