"""A workbook as the parts of its zip file, so that changing one part leaves the others as they were."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from string import ascii_uppercase, digits
from typing import cast

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook

from excel_nn.basics.errors import InputError, unknown
from excel_nn.basics.files import COMPOUND_FILE, read_bytes
from excel_nn.xlsx.area import Area, Rows, column_number, unquoted

Element = etree._Element

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_SUFFIXES = {b"sheet.macroEnabled": ".xlsm", b"template.macroEnabled": ".xltm", b"spreadsheetml.template": ".xltx"}
# The usual 6 takes twice as long on a large sheet, to save a twentieth.
_COMPRESSION = 4
MAX_UNPACKED_BYTES = 500_000_000


def escape(text: str) -> str:
    """Keep text such as _x0041_ from being read as the code of a character. LibreOffice reads even _x1_ so."""
    return re.sub(r"_(?=x[0-9A-Fa-f]{1,4}_)", "_x005F_", text)


def unescape(text: str) -> str:
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def position(cell: Element) -> tuple[int, int]:
    address = cell.get("r", "")
    letters = address.rstrip(digits)
    return int(address[len(letters) :]), column_number(letters)


def _unreadable(label: str) -> InputError:
    return InputError(f"{label}: this is not an .xlsx workbook, or it is damaged or cut short.")


def unpack(content: bytes, label: str) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{label}: it unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, the limit.")
            return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise _unreadable(label) from error


class Package:
    """An .xlsx file in memory. `label` names it in errors."""

    def __init__(self, parts: dict[str, bytes], label: str) -> None:
        self.parts = parts
        self.label = label
        self._extents: dict[str, Area] = {}
        self._workbook = self.xml("xl/workbook.xml")
        if self._workbook.tag != f"{MAIN}workbook":
            raise InputError(f"{label}: this is Strict Open XML. Save it as a plain Excel workbook (.xlsx).")

    @classmethod
    def unzip(cls, content: bytes, label: str = "workbook") -> "Package":
        if not content:
            raise InputError(f"{label}: the file is empty.")
        if content.startswith(COMPOUND_FILE):
            raise InputError(f"{label}: it is encrypted, or an old .xls file. Save it as .xlsx with no password.")
        return cls(unpack(content, label), label)

    @classmethod
    def open(cls, path: Path) -> "Package":
        return cls.unzip(read_bytes(path), str(path))

    def zip(self, method: int = zipfile.ZIP_DEFLATED) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in self.parts.items():
                # A bare ZipInfo has a fixed date, so equal parts give equal bytes.
                archive.writestr(zipfile.ZipInfo(name), content, method, _COMPRESSION)
        return buffer.getvalue()

    @cached_property
    def content(self) -> bytes:
        """The file uncompressed, to hand to a library."""
        return self.zip(zipfile.ZIP_STORED)

    def unreadable(self) -> InputError:
        return _unreadable(self.label)

    def xml(self, part: str) -> Element:
        try:
            return etree.fromstring(self.parts[part])
        except (KeyError, etree.XMLSyntaxError) as error:
            raise self.unreadable() from error

    def with_parts(self, changed: dict[str, Element]) -> "Package":
        written = {
            name: etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
            for name, root in changed.items()
        }
        return Package(self.parts | written, self.label)

    def linked(self, kind: str, owner: str = "xl/workbook.xml") -> dict[str | None, str]:
        """The parts of one kind that belong to another, by the id of their link."""
        folder, name = posixpath.split(owner)
        links = f"{folder}/_rels/{name}.rels"
        return {
            link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
            for link in (self.xml(links) if links in self.parts or folder == "xl" else ())
            if link.get("Type", "").endswith(f"/{kind}")
        }

    @cached_property
    def sheets(self) -> dict[str, str]:
        """The part that holds each worksheet, in the order of the tabs."""
        targets = self.linked("worksheet")
        return {
            sheet.get("name", ""): targets[sheet.get(_RELATION_ID)]
            for sheet in self._workbook.iter(f"{MAIN}sheet")
            if sheet.get(_RELATION_ID) in targets
        }

    @property
    def suffix(self) -> str:
        """The only one under which Excel opens these contents."""
        types = self.parts.get("[Content_Types].xml", b"")
        return next((suffix for kind, suffix in _SUFFIXES.items() if kind + b".main+xml" in types), ".xlsx")

    @property
    def hidden_sheets(self) -> frozenset[str]:
        tabs = self._workbook.iter(f"{MAIN}sheet")
        return frozenset(sheet.get("name", "") for sheet in tabs if sheet.get("state", "visible") != "visible")

    def all_definitions(self) -> Iterator[tuple[tuple[str, str], str]]:
        tabs = {str(index): sheet.get("name", "") for index, sheet in enumerate(self._workbook.iter(f"{MAIN}sheet"))}
        for name in self._workbook.iter(f"{MAIN}definedName"):
            yield (tabs.get(name.get("localSheetId", ""), ""), name.get("name", "")), name.text or ""

    @cached_property
    def definitions(self) -> dict[tuple[str, str], str]:
        """The text of every defined name, by its scope (a sheet, or "" for the workbook) and itself."""
        return dict(self.all_definitions())

    @cached_property
    def names(self) -> dict[str, Area]:
        """The workbook-scope names that stand for one rectangle of cells."""
        return {
            name: area
            for (scope, name), text in self.definitions.items()
            if not scope and (area := Area.parse(text)) and area.sheet in self.sheets
        }

    def area(self, name: str) -> Area:
        """The cells of a defined name, or of an address such as Sheet1!B2."""
        for defined, area in self.names.items():
            if defined.casefold() == name.casefold():
                return area
        sheet, _, address = name.rpartition("!")
        titles = {title.casefold(): title for title in self.sheets}
        if sheet and (cells := Area.parse(address.upper())) and min(cells.top, cells.height, cells.width) > 0:
            title = unquoted(sheet)
            if title.casefold() not in titles:
                raise InputError(f"{self.label}: {unknown('sheet', title, self.sheets)}")
            return cells._replace(sheet=titles[title.casefold()])
        raise InputError(f"{self.label}: {unknown('defined name', name, self.names)}")

    def offers_words(self, cell: Area) -> bool:
        """Whether the cell has a drop-down list of other than numbers."""
        rules = self.xml(self.sheets[cell.sheet]).iterfind(f".//{MAIN}dataValidation[@type='list']")
        lists = (
            rule.findtext(f"{MAIN}formula1", "") for rule in rules if cell.address() in rule.get("sqref", "").split()
        )
        return any(re.match(r'"[^\d"]', each) for each in lists)

    def may_be_empty(self, area: Area) -> bool:
        """Whether the first column of these cells has a validation that admits empty ones."""
        rules = self.xml(self.sheets[area.sheet]).iter(f"{MAIN}dataValidation")
        admitting = [
            Area.parse(part)
            for rule in rules
            if rule.get("allowBlank") in ("1", "true")
            for part in rule.get("sqref", "").split()
        ]
        return any(
            each and (each.top, each.bottom) == (area.top, area.bottom) and each.left <= area.left <= each.right
            for each in admitting
        )

    @property
    def iterates(self) -> bool:
        return any(options.get("iterate") in ("1", "true") for options in self._workbook.iter(f"{MAIN}calcPr"))

    @property
    def calculates_by_hand(self) -> bool:
        return any(options.get("calcMode") == "manual" for options in self._workbook.iter(f"{MAIN}calcPr"))

    @property
    def has_unusual_settings(self) -> bool:
        """Whether days count from 1904, or numbers are cut to the digits that are shown."""
        return bool(
            self._workbook.xpath("*[@date1904='1' or @date1904='true' or @fullPrecision='0' or @fullPrecision='false']")
        )

    @property
    def iteration_step(self) -> float:
        """Iteration stops once no cell changes by more than this."""
        steps = self._workbook.xpath("number(*[local-name()='calcPr']/@iterateDelta)")
        return steps if isinstance(steps, float) and steps > 0 else 0.001

    def formulas(self, sheet: str) -> Iterator[tuple[tuple[int, int], str]]:
        """The position and text of each formula. A cell that shares another's formula has no text."""
        for formula in self.xml(self.sheets[sheet]).iter(f"{MAIN}f"):
            if (cell := formula.getparent()) is not None:
                yield position(cell), formula.text or ""

    def extent(self, sheet: str) -> Area:
        """The rectangle from A1 that holds every formula of a sheet."""
        if sheet not in self._extents:
            self._extents[sheet] = self._measure(sheet)
        return self._extents[sheet]

    def _measure(self, sheet: str) -> Area:
        found = self.xml(self.sheets[sheet]).xpath(
            "m:sheetData/m:row/m:c[m:f]/@r", namespaces={"m": MAIN[1:-1]}, smart_strings=False
        )
        addresses = ["A1", *cast("list[str]", found)]
        right = max(map(column_number, {address.rstrip(digits) for address in addresses}))
        return Area(sheet, 1, 1, int(addresses[-1].lstrip(ascii_uppercase)), right)

    def stored(self, area: Area) -> Rows:
        """The values saved in the file, without any calculation."""
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(self.content))
            sheet = book.get_sheet_by_name(area.sheet, load_merged_cells=False)
        except CalamineError as error:
            raise self.unreadable() from error
        grid = sheet.to_python(skip_empty_area=False, nrows=area.bottom, empty_as_none=True)
        rows: Rows = [[None] * area.width for _ in range(area.height)]
        for wanted, found in zip(rows, grid[area.top - 1 :], strict=False):
            for index, value in enumerate(found[area.left - 1 : area.right]):
                wanted[index] = value if isinstance(value, float | int | str | None) else str(value)
        return rows
