"""From a text file or a spreadsheet to numbered rows of cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from excel_nn.errors import InputError, unknown
from excel_nn.files import read_bytes, read_text

Entry = str | float
Line = tuple[int, list[Entry]]

MAX_CELLS = 2_000_000

_ROOM_FOR_TITLES = 100
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# On a draw the earlier one wins: a comma may be a decimal mark, and a space part of a name.
_SEPARATORS = "\t;|,"
_LINES_TO_JUDGE = 200
_NEEDS_NO_TIDYING = re.compile("[!-~]*")
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff]")


@dataclass
class Source:
    """The rows that are not blank, each with its number in the file."""

    lines: list[Line]
    separator: str = ""
    sheet: str = ""


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", " ".join(text.split()))).strip()


def entry_text(entry: Entry) -> str:
    return entry if isinstance(entry, str) else f"{entry:.15g}"


def read_source(path: Path, most_rows: int, sheet: str = "", is_list: bool = False) -> Source:
    """A list may have a single column, and its spaces separate nothing."""
    if path.suffix.lower() in _SPREADSHEETS:
        return _spreadsheet(path, most_rows, sheet, is_list)
    return _delimited(path, most_rows, is_list)


def _lines(path: Path, rows: Iterable[tuple[int, list[Any]]], most_rows: int) -> list[Line]:
    """The rows that are not blank, tidied. Reading stops as soon as there are too many."""
    filled, cells = [], 0
    for number, row in rows:
        if count := len(row) - row.count(""):
            filled.append((number, row))
            cells += count
        if len(filled) > most_rows + _ROOM_FOR_TITLES or cells > MAX_CELLS + _ROOM_FOR_TITLES:
            raise InputError(
                f"{path}: the table is too large. The limits are {most_rows:,} rows and {MAX_CELLS:,} cells."
            )
    with suppress(TypeError):
        if _NEEDS_NO_TIDYING.fullmatch("".join(chain.from_iterable(row for _, row in filled[_ROOM_FOR_TITLES:]))):
            return _tidied(filled[:_ROOM_FOR_TITLES]) + filled[_ROOM_FOR_TITLES:]
    return _tidied(filled)


def _tidied(lines: list[tuple[int, list[Any]]]) -> list[Line]:
    tidied = ((number, [_entry(cell) for cell in row]) for number, row in lines)
    return [(number, row) for number, row in tidied if row.count("") < len(row)]


def _entry(cell: object) -> Entry:
    return float(cell) if isinstance(cell, (float, int)) and not isinstance(cell, bool) else tidy(str(cell))


def _spreadsheet(path: Path, most_rows: int, wanted: str, is_list: bool) -> Source:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if wanted:
            names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
            if not names:
                raise InputError(f"{path}: {unknown('sheet', wanted, book.sheet_names)}")
        for name in names:
            rows = _unmerged(book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods"))
            lines = _lines(path, enumerate(rows, 1), most_rows)
            # A cover sheet with a few notes is not the table.
            if (is_list and lines) or sum(len(row) - row.count("") > 1 for _, row in lines) > 2:
                return Source(lines, sheet=name)
    except CalamineError as error:
        raise InputError(f"{path}: this spreadsheet is damaged or encrypted, or is none ({error}).") from error
    return Source([])


def _unmerged(sheet: CalamineSheet) -> list[list[Any]]:
    """A label merged down a group of rows belongs to each of them."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _delimited(path: Path, most_rows: int, is_list: bool) -> Source:
    text = read_text(path)
    try:
        if declared := re.match(r'"?sep=(.)"?[^\r\n]*', text, re.IGNORECASE):
            separator, text = declared[1], text[declared.end() :]
        else:
            separator = max(_SEPARATORS, key=lambda candidate: _regular_rows(text, candidate))
            if not is_list and _regular_rows(text, " ") > 2 * _regular_rows(text, separator):
                separator = " "
        return Source(_lines(path, _numbered_rows(path, text, separator), most_rows), separator)
    except csv.Error as error:
        raise InputError(f"{path}: this is not a table ({error}). Is a quotation mark left open?") from error


def _numbered_rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, number, width = _reader(text, separator), 1, 2
    for row in reader:
        # A real cell may span lines too, but it does not hold a row's worth of separators.
        width = max(width, len(row))
        if reader.line_num > number and any("\n" in cell and cell.count(separator) >= width - 1 for cell in row):
            raise InputError(f"{path}, line {number}: a quotation mark is left open and swallows the next lines.")
        yield number, row
        number = reader.line_num + 1


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _regular_rows(text: str, separator: str) -> int:
    """How many of the first rows this separator splits into the same number of cells."""
    widths = Counter(len(row) for row in islice(_reader(text, separator), _LINES_TO_JUDGE) if len(row) > 1)
    return max(widths.values(), default=0)
