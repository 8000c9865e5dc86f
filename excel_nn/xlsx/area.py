"""Rectangles of cells, and the values that cells hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple


@dataclass(frozen=True)
class CellError:
    """An error value such as #NUM!, kept apart from text that looks like one.

    With a `reason`, it is the engine that is at a loss: it could not evaluate the formula.
    """

    code: str
    reason: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.code


Value = float | str | bool | CellError | None
Rows = list[list[Value]]


def why_unevaluated(value: Value) -> str:
    return value.reason if isinstance(value, CellError) else ""


REFERENCE = (
    r"(?:(?P<sheet>'(?:[^']|'')+'|[^\W\d][\w.]*)!)?"
    r"\$?(?P<left>[A-Z]{1,3})\$?(?P<top>\d+)(?::\$?(?P<right>[A-Z]{1,3})\$?(?P<bottom>\d+))?"
)
_REFERENCE = re.compile(REFERENCE)


@cache
def column_letters(number: int) -> str:
    rest, letter = divmod(number - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + letter)


@cache
def column_number(letters: str) -> int:
    return 26 * column_number(letters[:-1]) + ord(letters[-1]) - ord("A") + 1 if letters else 0


@cache
def sheet_prefix(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'!"


def unquoted(sheet: str) -> str:
    """A sheet's title, from how a reference spells it."""
    return sheet[1:-1].replace("''", "'") if sheet[0] == "'" else sheet


class Area(NamedTuple):
    """A rectangle on one sheet. Rows and columns count from 1, and both ends are included."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def cell(cls, sheet: str, row: int, column: int) -> "Area":
        return cls(sheet, row, column, row, column)

    @classmethod
    def parse(cls, text: str, sheet: str = "") -> "Area | None":
        """Read an A1 reference; give None for anything else, such as a formula or #REF!."""
        match = _REFERENCE.fullmatch(text)
        return match and cls.from_match(match, sheet)

    @classmethod
    def from_match(cls, match: re.Match[str], sheet: str) -> "Area":
        named, left, top, right, bottom = match.group("sheet", "left", "top", "right", "bottom")
        sheet = unquoted(named) if named else sheet
        return cls(sheet, int(top), column_number(left), int(bottom or top), column_number(right or left))

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def size(self) -> int:
        return self.height * self.width

    def cells(self) -> Iterator["Area"]:
        return (Area(self.sheet, row, column, row, column) for row, column in self.positions())

    def positions(self) -> Iterator[tuple[int, int]]:
        for row in range(self.top, self.bottom + 1):
            for column in range(self.left, self.right + 1):
                yield row, column

    def address(self, anchor: str = "") -> str:
        first = f"{anchor}{column_letters(self.left)}{anchor}{self.top}"
        last = f"{anchor}{column_letters(self.right)}{anchor}{self.bottom}"
        return first if first == last else f"{first}:{last}"

    def absolute(self) -> str:
        return sheet_prefix(self.sheet) + self.address("$")

    def __str__(self) -> str:
        return f"{self.sheet}!{self.address()}"
