"""Finding the table in a file: its header, its rows and the numbers in its columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from excel_nn.errors import InputError, unknown
from excel_nn.tables.numbers import decimal_mark, lacks_number, mostly_numbers, readings
from excel_nn.tables.sources import Entry, Line, Source, read_source, tidy

_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean", "итого", "всего", "среднее", "барлығы"}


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
        values, mark = [], self.decimal
        for row in rows:
            found = readings(column.entries[row])
            if not found:
                raise self._fault(column, row, "is not a number. Correct it, or leave the cell empty.")
            if len(set(found.values())) == 1:
                values.append(next(iter(found.values())))
            else:
                mark = mark or self._decimal_mark(column, row)
                values.append(found[mark])
        return values

    def _decimal_mark(self, column: Column, row: int) -> str:
        """Settle a cell such as 1,234 by the rest of its column, or else of the file."""
        everything = (entry for each in self.columns for entry in each.entries)
        if mark := decimal_mark(column.entries) or decimal_mark(everything):
            return mark
        found = readings(column.entries[row])
        # Those who group thousands with a point separate cells with a semicolon.
        if "." in str(column.entries[row]) and self.source.separator != ";":
            return "."
        raise self._fault(
            column, row, f"may be {found['.']:.15g} or {found[',']:.15g}. Add --decimal point or --decimal comma."
        )

    def _fault(self, column: Column, row: int, complaint: str) -> InputError:
        place = f"row {self.lines[row]}" if self.source.sheet else f"line {self.lines[row]}"
        return InputError(f"{self.path}, {place}, column '{column.name}': '{column.entries[row]}' {complaint}")


def _key(name: str) -> str:
    return tidy(name.replace("_", " ")).casefold()


def entry_text(entry: Entry) -> str:
    return entry if isinstance(entry, str) else f"{entry:.15g}"


def read_table(path: Path, sheet: str = "", decimal: str = "") -> Table:
    """`decimal` is "." or ","; it settles only the numbers that could be read either way."""
    source = read_source(path, sheet)
    if not source.lines:
        raise InputError(f"{path}: there is no table in it.")
    width = max(len(row) for _, row in source.lines)
    lines: list[Line] = [(number, row + [""] * (width - len(row))) for number, row in source.lines]
    start, has_header = _start(lines)
    header = lines[start][1] if has_header else []
    body = [line for line in lines[start + has_header :] if line[1] != header]
    while body and _is_total(body[-1][1]) and not any(_is_total(row) for _, row in body[: len(body) // 2]):
        body.pop()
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


def _start(lines: Sequence[Line]) -> tuple[int, bool]:
    """Where the table starts below any titles, and whether it starts with a header."""
    columns = list(zip(*(row for _, row in lines), strict=True))
    filled = [len(entries) - entries.count("") for entries in columns]
    core = [index for index, count in enumerate(filled) if 2 * count > max(filled)]
    numeric = [index for index in core if mostly_numbers(columns[index][len(lines) // 2 :])]

    def is_wide(row: list[Entry]) -> bool:
        # The header of a first column of row numbers is often left empty.
        return all(row[index] != "" for index in core[1:] or core)

    def is_data(row: list[Entry]) -> bool:
        present = [row[index] for index in numeric if not lacks_number(row[index])]
        return 2 * sum(bool(readings(entry)) for entry in present) > len(present)

    def is_header(row: list[Entry]) -> bool:
        return is_wide(row) and not is_data(row) and not all(lacks_number(row[index]) for index in numeric)

    first_wide = next((index for index, (_, row) in enumerate(lines) if is_wide(row)), 0)
    first_data = next((index for index in range(first_wide, len(lines)) if is_data(lines[index][1])), None)
    if first_data is None:
        return first_wide, True
    headers = [index for index in range(first_wide, first_data) if is_header(lines[index][1])]
    if not headers:
        return first_wide, any(_names_its_column(columns[index][first_wide:]) for index in set(core) - set(numeric))
    # Of several wordy rows with no blank line between, such as names and then units, the first is the header.
    start = headers[-1]
    while start - 1 in headers and lines[start - 1][0] == lines[start][0] - 1:
        start -= 1
    return start, True


def _names_its_column(entries: Sequence[Entry]) -> bool:
    """Among headers that are numbers, a word above a column of repeating labels gives the header away."""
    first, *rest = Counter(entry_text(entry).casefold() for entry in entries).values()
    return first == 1 and min(rest, default=0) > 1


def _is_total(row: list[Entry]) -> bool:
    return entry_text(next(entry for entry in row if entry != "")).casefold().rstrip(":") in _TOTALS


def _refuse_overlong_rows(path: Path, source: Source, start: int, body: set[int]) -> None:
    width = len(source.lines[start][1])
    for number, row in source.lines:
        if number in body and any(entry != "" for entry in row[width:]):
            raise InputError(
                f"{path}, line {number}: it has {len(row)} cells, but line {source.lines[start][0]} has {width}. "
                f"Put quotes around any value with '{source.separator}' in it."
            )
