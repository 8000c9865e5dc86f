"""Every formula and every saved value of a workbook, exactly as the file has them."""

import io
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from string import digits
from typing import Any
from weakref import WeakKeyDictionary

from lxml import etree

from excel_nn.xlsx.area import Area, CellError, Value, column_number
from excel_nn.xlsx.days import day_number
from excel_nn.xlsx.dependencies import Dependencies
from excel_nn.xlsx.formula_text import Formula, Splitter
from excel_nn.xlsx.package import MAIN, Element, Package, unescape
from excel_nn.xlsx.table_references import SheetTable, sheet_tables

_FORMULA, _VALUE, _INLINE, _TEXT, _PHONETIC = (MAIN + tag for tag in ("f", "v", "is", "t", "rPh"))
_MOST_CELLS_IN_ARRAYS = 2_000_000
# Stands in for a what-if table, which has no formula text.
DATA_TABLE = "TABLE()"

# The text of each formula, and for an array formula its area.
Texts = dict[Area, tuple[str, Area | None]]

_read: "WeakKeyDictionary[Package, Contents]" = WeakKeyDictionary()


class Contents:
    """`values` has the constants and the stored results. An empty cell, or a formula with no result, is absent."""

    def __init__(
        self,
        values: dict[Area, Value],
        texts: Texts,
        sheets: list[str],
        definitions: dict[tuple[str, str], str],
        hidden: frozenset[str] = frozenset(),
        tables: Mapping[str, SheetTable] = {},
    ) -> None:
        self.values, self.sheets, self.definitions, self.hidden = values, sheets, definitions, hidden
        cells = [Area.cell("", 1, 1), *values, *texts]
        last = max(map(itemgetter(1), cells)), max(map(itemgetter(2), cells))
        spills = {cell: spill for cell, (_, spill) in texts.items() if spill}
        if sum(spill.size for spill in spills.values()) > _MOST_CELLS_IN_ARRAYS:
            raise ValueError("array formulas cover too many cells")
        splitter = Splitter(sheets, definitions, last, spills.get, tables)
        self.formulas: dict[Area, Formula] = {}
        for cell, (text, spill) in texts.items():
            formula = self.formulas[cell] = splitter.formula(text, cell.sheet, spill, cell.top)
            if spill:
                self.formulas.update(dict.fromkeys(spill.cells(), formula))

    @classmethod
    def of(cls, package: Package) -> "Contents":
        if package not in _read:
            try:
                reader = _Reader(package)
                sheets, hidden, tables = list(package.sheets), package.hidden_sheets, dict(sheet_tables(package))
                _read[package] = cls(reader.values, reader.texts, sheets, package.definitions, hidden, tables)
            except (etree.XMLSyntaxError, ValueError, LookupError) as error:
                raise package.unreadable() from error
        return _read[package]

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.formulas)


class _Reader:
    def __init__(self, package: Package) -> None:
        self.values: dict[Area, Value] = {}
        self.texts: Texts = {}
        strings = _shared_strings(package)
        for sheet, part in package.sheets.items():
            self._read_sheet(sheet, package.parts[part], strings)

    def _read_sheet(self, sheet: str, content: bytes, strings: list[str]) -> None:
        shared: dict[str | None, Any] = {}
        for row, column, element in _cells(content):
            cell = Area(sheet, row, column, row, column)
            for child in element:
                if (tag := child.tag) == _VALUE:
                    if (value := _value(element.get("t"), child.text, strings)) is not None:
                        self.values[cell] = value
                elif tag == _FORMULA:
                    self._read_formula(cell, child, shared)
                elif tag == _INLINE:
                    self.values[cell] = _rich_text(child)

    def _read_formula(self, cell: Area, element: Element, shared: dict[str | None, Any]) -> None:
        kind, text, spill = element.get("t"), element.text or "", None
        if kind == "shared":
            from openpyxl.formula.tokenizer import TokenizerError
            from openpyxl.formula.translate import Translator, TranslatorError

            try:
                if text:
                    shared[element.get("si")] = Translator("=" + text, cell.address())
                else:
                    text = shared[element.get("si")].translate_formula(cell.address())[1:]
            except (TranslatorError, TokenizerError) as error:
                raise ValueError(cell) from error
        elif kind in ("array", "dataTable"):
            spill = Area.parse(element.get("ref", ""), cell.sheet) or cell
            text = DATA_TABLE if kind == "dataTable" else text
        if text:
            self.texts[cell] = text, spill


def _cells(content: bytes) -> Iterator[tuple[int, int, Element]]:
    """Row by row, so that the sheet is never in memory whole. A file may leave addresses out."""
    row = 0
    for _, line in etree.iterparse(io.BytesIO(content), tag=f"{MAIN}row"):
        row, column = int(line.get("r") or row + 1), 0
        for element in line:
            column = column_number(address.rstrip(digits)) if (address := element.get("r")) else column + 1
            if len(element):
                yield row, column, element
        line.clear()


def _value(kind: str | None, text: str | None, strings: list[str]) -> Value:
    if kind == "str":
        return unescape(text or "")
    if not text:
        return None
    if kind is None or kind == "n":
        return float(text)
    if kind == "s":
        return strings[int(text)]
    if kind == "d":
        return day_number(datetime.fromisoformat(text))
    return text in ("1", "true") if kind == "b" else CellError(text)


def _shared_strings(package: Package) -> list[str]:
    return [_rich_text(item) for part in package.linked("sharedStrings").values() for item in package.xml(part)]


def _rich_text(item: Element) -> str:
    runs = (run for child in item if child.tag != _PHONETIC for run in child.iter(_TEXT))
    return unescape("".join(run.text or "" for run in runs))
