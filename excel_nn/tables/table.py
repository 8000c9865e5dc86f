"""Finding the table in a file: its header, its rows and the numbers in its columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from excel_nn.errors import InputError, unknown
from excel_nn.tables.bounds import Bounds, without_totals
from excel_nn.tables.numbers import decimal_mark, mostly_fractions, readings
from excel_nn.tables.sources import Entry, Line, Source, entry_text, read_source, tidy


@dataclass(eq=False)
class Column:
    name: str
    entries: list[Entry]
    has_header: bool = True


@dataclass
class Table:
    """`lines` numbers each row as the file does. `skipped` numbers titles, totals and repeated headers."""

    path: Path
    source: Source
    columns: list[Column]
    lines: list[int]
    skipped: list[int]
    decimal: str = ""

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

    def numbers(self, column: Column, rows: Iterable[int]) -> list[float]:
        found = {row: readings(column.entries[row]) for row in rows}
        for row, values in found.items():
            if not values:
                raise self._fault(column, row, "is not a number. Correct it, or leave the cell empty.")
        unsettled = [row for row, values in found.items() if len(set(values.values())) > 1]
        mark = (self.decimal or self._decimal_mark(column, unsettled)) if unsettled else ""
        if unsettled and not mark:
            either = " or ".join(f"{value:.15g}" for value in found[unsettled[0]].values())
            raise self._fault(column, unsettled[0], f"may be {either}. Add --decimal point or --decimal comma.")
        return [values[mark if mark in values else next(iter(values))] for values in found.values()]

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
        # Those who group thousands with a point separate cells with a semicolon, never a comma.
        if written == {"."} and (self.source.separator == "," or not (habit or self.source.separator == ";")):
            return "."
        return habit

    def _fault(self, column: Column, row: int, complaint: str) -> InputError:
        place = f"row {self.lines[row]}" if self.source.sheet else f"line {self.lines[row]}"
        return InputError(f"{self.path}, {place}, column '{column.name}': '{column.entries[row]}' {complaint}")


def _key(name: str) -> str:
    return tidy(name.replace("_", " ")).casefold()


def read_table(path: Path, most_rows: int, sheet: str = "", decimal: str = "", has_header: bool | None = None) -> Table:
    """`decimal` is "." or ","; it settles only the numbers that could be read either way."""
    source = read_source(path, most_rows, sheet)
    if not source.lines:
        raise InputError(f"{path}: there is no table in it.")
    width = max(len(row) for _, row in source.lines)
    lines: list[Line] = [(number, row + [""] * (width - len(row))) for number, row in source.lines]
    start, looks_like_header = Bounds(lines).start()
    has_header = looks_like_header if has_header is None else has_header
    if has_header is None:
        raise InputError(f"{path}, line {lines[start][0]}: is this a header or a sample? Add --header or --no-header.")
    header = lines[start][1] if has_header else []
    body = without_totals([line for line in lines[start + has_header :] if line[1] != header])
    if not body:
        raise InputError(f"{path}: there are no rows under the header.")
    numbers = [number for number, _ in body]
    if source.separator:
        _refuse_overlong_rows(path, source, start, set(numbers))
    columns = [
        Column(entry_text(name) or f"column {index}", list(entries), has_header and name != "")
        for index, (name, *entries) in enumerate(zip_longest(header, *(row for _, row in body), fillvalue=""), 1)
        if name != "" or entries.count("") < len(entries)
    ]
    skipped = sorted({number for number, _ in lines} - {lines[start][0], *numbers})
    return Table(path, source, columns, numbers, skipped, decimal)


def _refuse_overlong_rows(path: Path, source: Source, start: int, body: set[int]) -> None:
    width = len(source.lines[start][1])
    for number, row in source.lines:
        if number in body and any(entry != "" for entry in row[width:]):
            raise InputError(
                f"{path}, line {number}: it has {len(row)} cells, but line {source.lines[start][0]} has {width}. "
                f"Put quotes around any value with '{source.separator}' in it."
            )
