"""A class list: one name a line, or a table with a header."""

import re
from dataclasses import dataclass, replace

from excel_nn.basics.errors import InputError, unknown
from excel_nn.tables.frames import Origin
from excel_nn.tables.limits import Limits
from excel_nn.tables.roster_headings import IDENTIFIER, LANGUAGE, PERSONAL_ID, matching, name_columns
from excel_nn.tables.sources import Source, entry_text, read_lists

MAX_STUDENTS = 1000
_LINES_ABOVE_HEADER = 15
_LONGEST_NAME = 200
_MOST_WORDS_IN_A_NAME = 5

_NUMBERING = re.compile(r"^\d{1,4}([.)] ?| )(?=[^\W\d])")
_NO_STUDENT = re.compile(
    r"```\w*|.*\w:.*|points possible|(class|group|класс|группа) \d\w*"
    r"|(class )?(list|roster)\b.*|.*\b(список|тізімі?)\b.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Pupil:
    """`identifier` tells namesakes apart, and `personal_id` is that without the group. `language` is as typed."""

    name: str
    identifier: str = ""
    language: str = ""
    line: int = 0
    personal_id: str = ""


@dataclass(frozen=True)
class Roster:
    pupils: list[Pupil]
    lines_skipped: list[int]
    sheet: str


def _bare_name(row: list[str]) -> str:
    """With no header, a name is what is left without numbers, dates and e-mail addresses."""
    filled = [text for text in row if text]
    words = [text for text in filled if not re.search(r"\d|.@", _NUMBERING.sub("", text))]
    return " ".join(words) if words or len(filled) > 1 else filled[0]


def read_roster(path: Origin, column: str = "", sheet: str = "", encoding: str = "") -> Roster:
    limits = Limits(MAX_STUDENTS, advice="Split the roster, or name its sheet with --sheet.")
    source = _class_list(path, read_lists(path, limits, sheet, encoding), column)
    lines = [(number, list(map(entry_text, row))) for number, row in source.lines]
    start = _header_index(source, column)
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
    return Roster(pupils, [number for number, _ in lines if number not in used], source.sheet)


def _header_index(source: Source, column: str) -> int | None:
    rows = (list(map(entry_text, row)) for _, row in source.lines[:_LINES_ABOVE_HEADER])
    return next((index for index, row in enumerate(rows) if name_columns(row, column)), None)


def _is_prose(source: Source) -> bool:
    def is_sentence(text: str) -> bool:
        # The full stop of an initial ends no sentence.
        return len(text.split()) > _MOST_WORDS_IN_A_NAME or bool(re.search(r" [^\W\d]{4,}[.!?]$", text))

    return 2 * sum(any(is_sentence(entry_text(it)) for it in row) for _, row in source.lines) >= len(source.lines)


def _class_list(path: Origin, sheets: list[Source], column: str) -> Source:
    """Of several sheets, the only one with a heading for names. Any other choice is the teacher's."""
    if len(sheets) < 2:
        return sheets[0] if sheets else Source([])
    headed = [sheet for sheet in sheets if _header_index(sheet, column) is not None]
    if len(headed) == 1 and not _is_prose(headed[0]):
        return headed[0]
    titles = ", ".join(sheet.sheet for sheet in sheets)
    raise InputError(f"{path}: which sheet holds the class list? Add --sheet with one of: {titles}.")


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
    return Pupil(name, identifier, joined(matching(header, LANGUAGE)[:1]), line, joined(matching(header, PERSONAL_ID)))
