"""From a text file or a spreadsheet to numbered rows of cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from excel_nn.errors import InputError, unknown
from excel_nn.files import read_bytes, read_text

Entry = str | float
Line = tuple[int, list[Entry]]

_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# On a draw the earlier one wins: a comma may be a decimal mark, and a space part of a name.
_SEPARATORS = "\t;|,"
_LINES_TO_JUDGE = 200
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff]")


@dataclass
class Source:
    """The rows that are not blank, each with its number in the file."""

    lines: list[Line]
    separator: str = ""
    sheet: str = ""


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", " ".join(text.split()))).strip()


def read_source(path: Path, sheet: str = "") -> Source:
    return _spreadsheet(path, sheet) if path.suffix.lower() in _SPREADSHEETS else _delimited(path)


def _spreadsheet(path: Path, wanted: str) -> Source:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if wanted:
            names = [name for name in book.sheet_names if name.casefold() == wanted.casefold()]
            if not names:
                raise InputError(f"{path}: {unknown('sheet', wanted, book.sheet_names)}")
        for name in names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            lines = _filled([(number, [_entry(cell) for cell in row]) for number, row in enumerate(rows, 1)])
            # A cover sheet with a few notes is not the table.
            if sum(len(row) - row.count("") > 1 for _, row in lines) > 2:
                return Source(lines, sheet=name)
    except CalamineError as error:
        raise InputError(f"{path}: this spreadsheet is damaged or encrypted, or is none ({error}).") from error
    return Source([])


def _entry(cell: object) -> Entry:
    return float(cell) if isinstance(cell, float | int) and not isinstance(cell, bool) else tidy(str(cell))


def _filled(lines: list[Line]) -> list[Line]:
    return [(number, row) for number, row in lines if row.count("") < len(row)]


def _delimited(path: Path) -> Source:
    text = read_text(path)
    try:
        if declared := re.match(r'"?sep=(.)"?[^\r\n]*', text, re.IGNORECASE):
            separator, text = declared[1], text[declared.end() :]
        else:
            separator = max(_SEPARATORS, key=lambda candidate: _regular_rows(text, candidate))
            if _regular_rows(text, " ") > 2 * _regular_rows(text, separator):
                separator = " "
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        return Source(_filled([(reader.line_num, [tidy(cell) for cell in row]) for row in reader]), separator)
    except csv.Error as error:
        raise InputError(f"{path}: this is not a table ({error}). Is a quotation mark left open?") from error


def _regular_rows(text: str, separator: str) -> int:
    """How many of the first rows this separator splits into the same number of cells."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(reader, _LINES_TO_JUDGE) if len(row) > 1)
    return max(widths.values(), default=0)
