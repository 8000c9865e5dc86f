"""A formula's text as a shape, which many cells share, and the areas that it reads."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from excel_nn.xlsx.area import Area, column_number, sheet_prefix, unquoted
from excel_nn.xlsx.limits import LAST_COLUMN, LAST_ROW
from excel_nn.xlsx.table_references import BRACKETS, SheetTable

STRING = r'"(?:[^"]|"")*"'
_SHEET = r"(?:'(?:[^']|'')+'|(?:\[\d+\])?[^\W\d][\w.]*|\[\d+\])!"
_CELL, _COLUMN, _ROW = r"\$?[A-Za-z]{1,3}\$?\d+", r"\$?[A-Za-z]{1,3}", r"\$?\d+"
_CELLS = rf"{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}"
_WORD = re.compile(
    rf"({STRING}|_xlfn\.ANCHORARRAY\((?:{_SHEET})?{_CELL}\)|(?:(?<![\w.])[\w.\\]+)?{BRACKETS}(?![\w!])"
    rf"|(?<![\w.#])(?:{_SHEET})?(?:{_CELLS}|[^\W\d][\w.]*)(?![\w.(\[]))"
)
_ADDRESS = re.compile(_CELLS)
_CORNER = re.compile(r"([A-Za-z]*)\$?(\d*)")
_SPELLING = re.compile(
    rf"({STRING}|{BRACKETS}|'(?:[^']|'')+'|#DIV/0!)|(?<![\w.\[$:])((?:\d+\.?\d*|\.\d+)(?:[Ee][-+]?\d+)?)(?![\w:])"
    r"|([A-Za-z_][\w.]*\(\)?)|\s*([-+*/^&=<>,;%)])\s*|(?<=\()\s+"
)
_FUNCTION = re.compile(rf"{STRING}|{BRACKETS}|'(?:[^']|'')+'|([A-Z_][\w.]*)\(")
_ROW_NUMBER = re.compile(r"(?<=[A-Z$])([1-9][0-9]{0,6})")
_DEEPEST_NAME, _LONGEST_EXPANSION = 6, 20_000

# In a shape, _cell0 or _range0 stands for the first area that is read.
PLACEHOLDER = re.compile(r"_(cell|range)(\d+)", re.IGNORECASE)

# A shape, and each area that it reads with the indices of the numbers that are its top and bottom, or else -1.
_Plan = tuple[str, list[tuple[Area, int, int]]]
# A named tuple's own constructor takes three times as long.
_new = tuple.__new__


class Formula(NamedTuple):
    """All cells of an array formula share one Formula; `spill` is their area."""

    text: str
    shape: str
    reads: tuple[Area, ...]
    spill: Area | None = None

    @property
    def needs(self) -> Sequence[Area]:
        """The areas whose values count. ROW(A1) asks only where a cell is."""
        places = _places_in(self.shape)
        return [area for index, area in enumerate(self.reads) if index not in places] if places else self.reads


class Splitter:
    """Finds what references mean in one workbook. One that it cannot place, such as a link, stays in the shape.

    `names` maps a scope (a sheet, or "") and a name to its text. A whole row or column ends at `last`.
    """

    def __init__(
        self,
        sheets: Iterable[str],
        names: Mapping[tuple[str, str], str],
        last: tuple[int, int] = (LAST_ROW, LAST_COLUMN),
        spill_of: Callable[[Area], Area | None] = lambda cell: None,
        tables: Mapping[str, SheetTable] = {},
    ) -> None:
        self._sheets = {sheet.casefold(): sheet for sheet in sheets}
        self._names = {(scope, name.casefold()): text for (scope, name), text in names.items()}
        self._last, self._spill_of, self._tables = last, spill_of, tables
        self._plans: dict[tuple[str, ...], _Plan | None] = {}
        self._meanings: dict[str, dict[str, Area | str]] = {}

    def formula(self, text: str, sheet: str, spill: Area | None = None, row: int = 0) -> Formula:
        """Formulas that differ only in their row numbers, as those of a column do, are split once."""
        pieces = _ROW_NUMBER.split(text)
        key = sheet, *pieces[::2]
        if key not in self._plans:
            self._plans[key] = self._plan(pieces, sheet)
        plan, rows = self._plans[key], list(map(int, pieces[1::2]))
        if plan is None or (rows and max(rows) > LAST_ROW):
            return self._split(text, sheet, row)._replace(spill=spill)
        reads: list[Area] = []
        for area, first, last in plan[1]:
            if first >= 0:
                top, bottom = rows[first], rows[last]
                if top == bottom and first != last and area[2] == area[4]:
                    return self._split(text, sheet, row)._replace(spill=spill)  # A1:A1 is one cell.
                if top > bottom:
                    top, bottom = bottom, top
                area = _new(Area, (area[0], top, area[2], bottom, area[4]))
            reads.append(area)
        return _new(Formula, (text, plan[0], tuple(reads), spill))

    def _plan(self, pieces: list[str], sheet: str) -> _Plan | None:
        """Two trials with far rows tell which number goes where. None, if one of them is no row, as in LOG10."""
        count, trials = len(pieces) // 2, []
        for start in (LAST_ROW - 2 * count, LAST_ROW - count):
            trial = pieces.copy()
            trial[1::2] = map(str, range(start, start + count))
            trials.append(self._split("".join(trial), sheet, 0))
        (one, other), start = trials, LAST_ROW - 2 * count
        is_plain = "[" not in one.text and "ANCHORARRAY" not in one.text
        if not is_plain or one.shape != other.shape or one.shape != self._split("".join(pieces), sheet, 0).shape:
            return None
        pairs = zip(one.reads, other.reads, strict=True)
        return one.shape, [(a, -1, -1) if a == b else (a, a.top - start, a.bottom - start) for a, b in pairs]

    def _split(self, text: str, sheet: str, row: int) -> Formula:
        reads: list[Area] = []
        self._row = row
        return Formula(text, _respelled(self._shape(text, sheet, reads, 0)), tuple(reads))

    def _shape(self, text: str, sheet: str, reads: list[Area], depth: int) -> str:
        known = self._meanings.setdefault(sheet, {})
        pieces = _WORD.split(text)
        for index in range(1, len(pieces), 2):
            word = pieces[index]
            if (meaning := known.get(word)) is None:
                meaning = self._meaning(word, sheet)
                # A table's part may depend on the row that asks.
                if word[-1] != "]":
                    known[word] = meaning
            if isinstance(meaning, Area):
                pieces[index] = f"_cell{len(reads)}" if meaning[1:3] == meaning[3:] else f"_range{len(reads)}"
                reads.append(meaning)
            elif meaning != word and depth < _DEEPEST_NAME:
                pieces[index] = f"({self._shape(meaning, sheet, reads, depth + 1)})"
                if len(pieces[index]) > _LONGEST_EXPANSION:
                    return text
        return "".join(pieces)

    def _meaning(self, word: str, sheet: str) -> Area | str:
        """An area; or the formula behind a name; or else the word itself."""
        if word.startswith("_xlfn.ANCHORARRAY("):
            anchor = self._area(word[word.index("(") + 1 : -1], sheet)
            return (anchor and self._spill_of(anchor)) or word
        if word[0] == '"':
            return word
        if area := self._area(word, sheet):
            return area
        name, bracket, rest = word.partition("[")
        if table := self._tables.get(name.casefold()):
            return table.part(bracket + rest, self._row) or word
        scope, name = self._qualified(word, sheet)
        text = self._names.get((scope or "?", name.casefold())) or (scope and self._names.get(("", name.casefold())))
        return (self._area(text, sheet) or text) if text else word

    def _qualified(self, word: str, sheet: str) -> tuple[str | None, str]:
        named, _, rest = word.rpartition("!")
        if not named:
            return sheet, rest
        return self._sheets.get(unquoted(named).casefold()), rest

    def _area(self, word: str, own_sheet: str) -> Area | None:
        sheet, address = self._qualified(word, own_sheet)
        if not sheet or not _ADDRESS.fullmatch(address):
            return None
        corners = _CORNER.findall(address)
        columns = [column_number(letters.upper()) for letters, _ in corners if letters] or [1, self._last[1]]
        rows = [int(digits) for _, digits in corners if digits] or [1, self._last[0]]
        if min(rows) < 1 or max(rows) > LAST_ROW or max(columns) > LAST_COLUMN:
            return None
        return Area(sheet, min(rows), min(columns), max(rows), max(columns))


@lru_cache(maxsize=4096)
def _respelled(shape: str) -> str:
    """One spelling of numbers, functions and spaces, since each application saves its own."""

    def respell(match: re.Match[str]) -> str:
        quoted, number, function, sign = match.groups()
        if function:
            return function[:-2].upper() if function.upper() in ("TRUE()", "FALSE()") else function.upper()
        return repr(float(number)) if number else quoted or sign or ""

    return _SPELLING.sub(respell, shape.strip())


@lru_cache(maxsize=4096)
def functions_in(shape: str) -> frozenset[str]:
    return frozenset(_FUNCTION.findall(shape)) - {""}


@lru_cache(maxsize=4096)
def _places_in(shape: str) -> frozenset[int]:
    return frozenset(map(int, re.findall(r"\b(?:ROW|COLUMN)S?\(_(?:cell|range)(\d+)\)", shape)))


def spelled_out(shape: str, reads: Sequence[Area], sheet: str) -> str:
    """A shape as formula text again, for people to read."""

    def address(match: re.Match[str]) -> str:
        area = reads[int(match[2])]
        return ("" if area.sheet == sheet else sheet_prefix(area.sheet)) + area.address()

    return PLACEHOLDER.sub(address, re.sub(r"(?<=\d)\.0\b", "", shape))


def has_table_reference(text: str) -> bool:
    return any(word[0] != '"' and word[-1] == "]" for word in _WORD.findall(text)) if "[" in text else False


def outside_texts_and_tables(shape: str) -> str:
    return _WORD.sub(lambda word: "" if word[0][0] == '"' or word[0][-1] == "]" else word[0], shape)
