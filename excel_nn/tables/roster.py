"""A class list: one name a line, or a table with a header."""

import re
from dataclasses import dataclass, replace

from excel_nn.errors import InputError, unknown
from excel_nn.tables.frames import Origin
from excel_nn.tables.limits import Limits
from excel_nn.tables.roster_headings import IDENTIFIER, LANGUAGE, matching, name_columns
from excel_nn.tables.sources import entry_text, read_source

MAX_STUDENTS = 1000
_LINES_ABOVE_HEADER = 15
_LONGEST_NAME = 200

_NUMBERING = re.compile(r"^\d{1,4}([.)] ?| )(?=[^\W\d])")
_NO_STUDENT = re.compile(
    r".*\w:.*|points possible|(class|group|класс|группа) \d\w*|(class )?(list|roster)\b.*|.*\b(список|тізімі?)\b.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Pupil:
    """`identifier` tells namesakes apart. `language` is as typed, or empty."""

    name: str
    identifier: str = ""
    language: str = ""
    line: int = 0


@dataclass(frozen=True)
class Roster:
    pupils: list[Pupil]
    lines_skipped: list[int]


def _bare_name(row: list[str]) -> str:
    """With no header, a name is what is left without numbers, dates and e-mail addresses."""
    filled = [text for text in row if text]
    words = [text for text in filled if not re.search(r"\d|.@", _NUMBERING.sub("", text))]
    return " ".join(words) if words or len(filled) > 1 else filled[0]


def read_roster(path: Origin, column: str = "", sheet: str = "", encoding: str = "") -> Roster:
    source = read_source(path, Limits(MAX_STUDENTS, advice="Split the roster."), sheet, encoding, is_list=True)
    lines = [(number, list(map(entry_text, row))) for number, row in source.lines]
    start = next((at for at, (_, row) in enumerate(lines[:_LINES_ABOVE_HEADER]) if name_columns(row, column)), None)
    if start is None and column:
        raise InputError(f"{path}: {unknown('column', column, lines[0][1] if lines else ())}")
    if start is None:
        _refuse_a_table_without_names(path, lines)
        pupils = [Pupil(_bare_name(row), line=number) for number, row in lines]
    else:
        header = lines[start][1]
        pupils = [
            _pupil(header, row, number, column, source.separator) for number, row in lines[start + 1 :] if row != header
        ]
    pupils = [
        replace(it, name=_NUMBERING.sub("", it.name)) for it in pupils if it.name and not _NO_STUDENT.fullmatch(it.name)
    ]
    if not 1 <= len(pupils) <= MAX_STUDENTS:
        raise InputError(f"{path}: a roster needs from 1 to {MAX_STUDENTS:,} names, and this has {len(pupils):,}.")
    if overlong := next((pupil for pupil in pupils if len(pupil.name) > _LONGEST_NAME), None):
        raise InputError(f"{path}, line {overlong.line}: a name may have {_LONGEST_NAME} characters.")
    used = {pupil.line for pupil in pupils} | ({lines[start][0]} if start is not None else set())
    return Roster(pupils, [number for number, _ in lines if number not in used])


def _refuse_a_table_without_names(path: Origin, lines: list[tuple[int, list[str]]]) -> None:
    """A header is known by a heading such as "Class", or by words that stand over a column with digits."""
    wide = [(number, row) for number, row in lines if len(row) - row.count("") > 1]
    if wide:
        number, first = wide[0]
        digits = (
            [bool(re.search(r"\d", text)) for text in each] for each in zip(*(row for _, row in wide), strict=False)
        )
        tops_digits = any(rest and all(rest) and not top for top, *rest in digits)
        if tops_digits or matching(first, IDENTIFIER) or matching(first, LANGUAGE):
            raise InputError(f"{path}, line {number}: which column holds the names? Add --column, or call it 'Name'.")


def _pupil(header: list[str], row: list[str], line: int, column: str, separator: str) -> Pupil:
    if len(header) == 1:
        # The comma in "Smith, Anna" separates nothing.
        row = [f"{separator} ".join(filter(None, row))]

    def joined(columns: list[int]) -> str:
        return " ".join(row[index] for index in columns if index < len(row) and row[index])

    name, identifier = joined(name_columns(header, column)), joined(matching(header, IDENTIFIER))
    return Pupil(name, identifier, joined(matching(header, LANGUAGE)[:1]), line)
