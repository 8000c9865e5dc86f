"""From a text file or a spreadsheet to numbered rows of cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import COMPOUND_FILE, decoded, read_bytes
from excel_nn.basics.memory import collector_paused
from excel_nn.tables.frames import Frame, Origin
from excel_nn.tables.limits import MAX_CELLS, ROOM_FOR_TITLES, Limits

Entry = str | float
Line = tuple[int, list[Entry]]

# On a draw the earlier one wins: a comma may be a decimal mark, and a space part of a name.
_SEPARATORS = "\t;|,"
_LINES_TO_JUDGE, _CHARACTERS_TO_JUDGE = 200, 120_000
_NEEDS_NO_TIDYING = re.compile("[!-~]*")
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff]")


@dataclass
class Source:
    """The rows that are not blank, each with its number in the file.

    `percents` gives the row and column of each cell that is formatted as a percentage.
    """

    lines: list[Line]
    separator: str = ""
    sheet: str = ""
    percents: Callable[[], set[tuple[int, int]]] = set

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", " ".join(text.split()))).strip()


def entry_text(entry: Entry) -> str:
    return entry if isinstance(entry, str) else f"{entry:.15g}"


@collector_paused()
def read_source(origin: Origin, limits: Limits, sheet: str = "", encoding: str = "") -> Source:
    for source in _sources(origin, limits, sheet, encoding, is_list=False):
        # A cover sheet with a few notes is not the table.
        if not source.sheet or sum(len(row) - row.count("") > 1 for _, row in source.lines) > 2:
            return source
    return Source([])


def read_lists(origin: Origin, limits: Limits, sheet: str = "", encoding: str = "") -> list[Source]:
    """Each sheet that is not blank. A list may have a single column, and its spaces separate nothing."""
    return [source for source in _sources(origin, limits, sheet, encoding, is_list=True) if source.lines]


def _sources(origin: Origin, limits: Limits, sheet: str, encoding: str, is_list: bool) -> Iterator[Source]:
    if isinstance(origin, Frame):
        # Its rows of data count from 1.
        yield Source(_lines(origin, enumerate(origin.rows, int(not origin.has_header)), limits))
        return
    content = read_bytes(origin)
    # By its first bytes, since many programs export text and call it .xls.
    if not (content.startswith((b"PK\x03\x04", COMPOUND_FILE)) or origin.suffix.lower() in (".xlsx", ".ods")):
        limits.refuse_long_text(origin, content)
        yield _delimited(origin, decoded(content, origin, encoding), limits, is_list)
        return
    from excel_nn.tables.spreadsheets import percent_cells, sheets_of

    for name, rows in sheets_of(origin, content, sheet, limits):
        percents = cache(partial(percent_cells, content, name))
        yield Source(_lines(origin, enumerate(rows, 1), limits), sheet=name, percents=percents)


def _lines(origin: Origin, rows: Iterable[tuple[int, list[Any]]], limits: Limits) -> list[Line]:
    """The rows that are not blank, tidied. Reading stops as soon as there are too many."""
    filled, cells, most_rows = [], 0, limits.rows + ROOM_FOR_TITLES
    for line in rows:
        if count := len(line[1]) - line[1].count(""):
            filled.append(line)
            cells += count
            if cells > MAX_CELLS or len(filled) > most_rows:
                limits.refuse_more(origin, len(filled), cells)
    limits.refuse_wide(origin, [row for _, row in filled])
    with suppress(TypeError):
        if _NEEDS_NO_TIDYING.fullmatch("".join(chain.from_iterable(row for _, row in filled[ROOM_FOR_TITLES:]))):
            return _tidied(filled[:ROOM_FOR_TITLES]) + filled[ROOM_FOR_TITLES:]
    return _tidied(filled)


def _tidied(lines: list[tuple[int, list[Any]]]) -> list[Line]:
    tidied = ((number, [_entry(cell) for cell in row]) for number, row in lines)
    return [(number, row) for number, row in tidied if row.count("") < len(row)]


def _entry(cell: object) -> Entry:
    return float(cell) if isinstance(cell, (float, int)) and not isinstance(cell, bool) else tidy(str(cell))


def _delimited(path: Path, text: str, limits: Limits, is_list: bool) -> Source:
    try:
        if declared := re.match(r'"?sep=(.)"?[^\r\n]*', text, re.IGNORECASE):
            separator, text = declared[1], text[declared.end() :]
        else:
            separator = max(_SEPARATORS, key=lambda candidate: _regular_rows(text, candidate))
            if not is_list and _regular_rows(text, " ") > 2 * _regular_rows(text, separator):
                separator = " "
        return Source(_lines(path, _numbered_rows(path, text, separator), limits), separator)
    except csv.Error as error:
        raise InputError(f"{path}: this is not a table ({error}). Is a quotation mark left open?") from error


def _numbered_rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, number, width = _reader(text, separator), 1, 2
    for row in reader:
        # A real cell may span lines too, but it does not hold a row's worth of separators.
        if len(row) > width:
            width = len(row)
        if reader.line_num > number and any("\n" in cell and cell.count(separator) >= width - 1 for cell in row):
            raise InputError(f"{path}, line {number}: a quotation mark is left open and swallows the next lines.")
        yield number, row
        number = reader.line_num + 1


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _regular_rows(text: str, separator: str) -> int:
    """How many of the first rows this separator splits into the same number of cells."""
    widths = Counter(
        len(row) for row in islice(_reader(text[:_CHARACTERS_TO_JUDGE], separator), _LINES_TO_JUDGE) if len(row) > 1
    )
    return max(widths.values(), default=0)
