"""A class list: one name a line, or a table with a header."""

import re
from dataclasses import dataclass
from pathlib import Path

from excel_nn.errors import InputError, unknown
from excel_nn.tables.numbers import readings
from excel_nn.tables.sources import entry_text, read_source, tidy

MAX_STUDENTS = 1000
_LINES_ABOVE_HEADER = 15
_LONGEST_NAME = 200

_WHOLE_NAME = re.compile(
    r"((student|pupil|learner)('?s)? ?)?(full ?)?names?|students?|pupils?|learners?|name of (the )?(student|pupil)"
    r"|(фио|фи|фамилия( и)? имя( отчество)?|имя( и)? фамилия)( (учени|учащ|студен|обучающ)\w+)?"
    r"|ученики?|учащи[йе]ся|студенты?"
    r"|((оқушы|студент)\w* )?(таә|аты жөні|тегі аты( әкесінің аты)?)|оқушы(лар)?"
)
_PART_OF_NAME = re.compile(
    r"(first|last|middle|given|family|fore|sur) ?name|first|last|patronymic"
    r"|фамилия|имя|отчество|тегі|аты|есімі|әкесінің аты"
)
_LANGUAGE = re.compile(r"lang(uage)?|язык|тілі?")
_IDENTIFIER = re.compile(
    r"(student )?id( number)?|e ?mail( address)?|login|username|class|group|почта|класс|группа|сынып|топ"
)
_NUMBERING = re.compile(r"\d{1,4}[.)]\s+(?=\S)")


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


def _heading(text: str) -> str:
    return tidy(re.sub(r"[_,:*-]", " ", text.replace(".", ""))).casefold()


def _matching(row: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [index for index, text in enumerate(row) if pattern.fullmatch(_heading(text))]


def _name_columns(row: list[str], wanted: str) -> list[int]:
    if wanted:
        return [index for index, text in enumerate(row) if _heading(text) == _heading(wanted)][:1]
    whole, parts = _matching(row, _WHOLE_NAME), _matching(row, _PART_OF_NAME)
    # Beside a surname, "name" is the first name.
    return parts if len(parts) > 1 else sorted(whole[:1] + [at for at in parts if not whole or len(row[whole[0]]) == 4])


def _bare_name(row: list[str]) -> str:
    """With no header, a name is whatever is neither a number nor an e-mail address."""
    words = [text for text in row if text and "@" not in text[1:] and not readings(text.rstrip(".)"))]
    return " ".join(words) or next((text for text in reversed(row) if "@" in text), "")


def read_roster(path: Path, column: str = "", sheet: str = "") -> Roster:
    source = read_source(path, MAX_STUDENTS, sheet, is_list=True)
    lines = [(number, list(map(entry_text, row))) for number, row in source.lines]
    start = next((at for at, (_, row) in enumerate(lines[:_LINES_ABOVE_HEADER]) if _name_columns(row, column)), None)
    if start is None and column:
        raise InputError(f"{path}: {unknown('column', column, lines[0][1] if lines else ())}")
    if start is None:
        _refuse_a_table_without_names(path, lines)
        pupils = [Pupil(_NUMBERING.sub("", _bare_name(row), count=1), line=number) for number, row in lines]
    else:
        header = lines[start][1]
        pupils = [
            _pupil(header, row, number, column, source.separator) for number, row in lines[start + 1 :] if row != header
        ]
    pupils = [pupil for pupil in pupils if pupil.name]
    if not 1 <= len(pupils) <= MAX_STUDENTS:
        raise InputError(f"{path}: a roster needs from 1 to {MAX_STUDENTS:,} names, and this has {len(pupils):,}.")
    if overlong := next((pupil for pupil in pupils if len(pupil.name) > _LONGEST_NAME), None):
        raise InputError(f"{path}, line {overlong.line}: a name may have {_LONGEST_NAME} characters.")
    used = {pupil.line for pupil in pupils} | ({lines[start][0]} if start is not None else set())
    return Roster(pupils, [number for number, _ in lines if number not in used])


def _refuse_a_table_without_names(path: Path, lines: list[tuple[int, list[str]]]) -> None:
    for number, row in lines[:_LINES_ABOVE_HEADER]:
        is_first_over_numbers = number == lines[0][0] and len(lines) > 2 and _tops_numbers(lines)
        if is_first_over_numbers or (len(row) > 1 and _matching(row, _IDENTIFIER) + _matching(row, _LANGUAGE)):
            raise InputError(f"{path}, line {number}: which column holds the names? Add --column, or call it 'Name'.")


def _tops_numbers(lines: list[tuple[int, list[str]]]) -> bool:
    columns = zip(*(row for _, row in lines), strict=False)
    return any(top and not readings(top) and all(map(readings, rest)) for top, *rest in columns)


def _pupil(header: list[str], row: list[str], line: int, column: str, separator: str) -> Pupil:
    if len(header) == 1:
        # The comma in "Smith, Anna" separates nothing.
        row = [f"{separator} ".join(filter(None, row))]

    def joined(columns: list[int]) -> str:
        return " ".join(row[index] for index in columns if index < len(row) and row[index])

    name, identifier = joined(_name_columns(header, column)), joined(_matching(header, _IDENTIFIER))
    return Pupil(name, identifier, joined(_matching(header, _LANGUAGE)[:1]), line)
