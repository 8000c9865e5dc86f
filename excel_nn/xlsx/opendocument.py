"""The cells of an .ods file, with their formulas spelled as in .xlsx."""

import re
from collections.abc import Iterator

from lxml import etree

from excel_nn.xlsx.area import Area, CellError, Value
from excel_nn.xlsx.contents import Contents, Texts
from excel_nn.xlsx.formula_text import STRING
from excel_nn.xlsx.package import Element

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office", "text", "style")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_QUOTED = r"'(?:[^']|'')*'"
_PIECE = re.compile(rf"{STRING}|\[((?:{_QUOTED}|[^\]'])*)\]|[;|~!]|COM\.MICROSOFT\.")
_END = re.compile(rf"\$?({_QUOTED}|[^.':]*)\.([$A-Za-z\d]+)")
_SIGNS = {";": ",", "|": ";", "~": ",", "!": " ", "COM.MICROSOFT.": "_xlfn."}
_MOST_CELLS = 1_000_000


def _reference(text: str) -> str:
    """From $Sheet.A1:.B2 to Sheet!A1:B2."""
    if "#" in re.sub(_QUOTED, "", text):
        return "#REF!" if "#REF!" in text else "[1]Link!A1"
    (sheet, first), *others = _END.findall(text) or [("", "#REF!")]
    addresses = [first, *(address if other in ("", sheet) else f"{other}!{address}" for other, address in others)]
    return f"{sheet}!" * bool(sheet) + ":".join(addresses)


def _formula(text: str) -> str:
    def respell(piece: re.Match[str]) -> str:
        return _SIGNS.get(piece[0], piece[0]) if piece[1] is None else _reference(piece[1])

    return _PIECE.sub(respell, re.sub(r"^\w*:?=", "", text))


def _value(cell: Element) -> Value:
    kind = cell.get(f"{_OFFICE}value-type")
    if cell.get(f"{_CALC}value-type") == "error":
        return CellError("#VALUE!")
    if kind in ("float", "percentage", "currency"):
        return float(cell.get(f"{_OFFICE}value", ""))
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value") == "true"
    for spaces in cell.iter(f"{_TEXT}s"):
        spaces.text = " " * min(int(spaces.get(f"{_TEXT}c", 1)), 100)
    lines = [str(paragraph.xpath("string()")) for paragraph in cell.iterchildren(f"{_TEXT}p")]
    return "\n".join(lines) if kind else None


def _filled(table: Element) -> Iterator[tuple[Area, Element]]:
    """One element may stand for many rows and columns of like cells."""
    sheet, row = table.get(f"{_TABLE}name", ""), 1
    for line in table.iter(f"{_TABLE}table-row"):
        height, column = int(line.get(f"{_TABLE}number-rows-repeated", 1)), 1
        for cell in line:
            width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if cell.get(f"{_OFFICE}value-type") or cell.get(f"{_TABLE}formula"):
                yield Area(sheet, row, column, row + height - 1, column + width - 1), cell
            column += width
        row += height


def read_ods(content_xml: bytes) -> Contents:
    """Raises ValueError if the file is damaged or too large."""
    try:
        root = etree.fromstring(content_xml)
    except etree.XMLSyntaxError as error:
        raise ValueError(error) from error
    values: dict[Area, Value] = {}
    texts: Texts = {}
    tables = list(root.iter(f"{_TABLE}table"))
    for area, element in (found for table in tables for found in _filled(table)):
        if len(values) + area.size > _MOST_CELLS:
            raise ValueError(area)
        values.update(dict.fromkeys(area.cells(), _value(element)))
        if formula := element.get(f"{_TABLE}formula"):
            height, width = (int(element.get(f"{_TABLE}number-matrix-{way}-spanned", 0)) for way in ("rows", "columns"))
            spill = area._replace(bottom=area.top + height - 1, right=area.left + width - 1) if height * width else None
            texts.update(dict.fromkeys(area.cells(), (_formula(formula), spill)))
    definitions = {}
    for name in root.iter(f"{_TABLE}named-range", f"{_TABLE}named-expression"):
        scope = next((table.get(f"{_TABLE}name", "") for table in name.iterancestors(f"{_TABLE}table")), "")
        address = name.get(f"{_TABLE}cell-range-address")
        text = _reference(address) if address else _formula(name.get(f"{_TABLE}expression", ""))
        definitions[scope, name.get(f"{_TABLE}name", "")] = text
    return Contents(values, texts, [table.get(f"{_TABLE}name", "") for table in tables], definitions, _hidden(root))


def _hidden(root: Element) -> frozenset[str]:
    """A sheet is hidden by its style."""
    hiding = {
        style.get(f"{_STYLE}name")
        for style in root.iter(f"{_STYLE}style")
        if style.find(f"{_STYLE}table-properties[@{_TABLE}display='false']") is not None
    }
    tables = root.iter(f"{_TABLE}table")
    return frozenset(table.get(f"{_TABLE}name", "") for table in tables if table.get(f"{_TABLE}style-name") in hiding)


def merged_areas(content_xml: bytes) -> Iterator[Area]:
    """The first column of each filled cell that is merged downwards."""
    if re.search(rb'number-rows-spanned="(?!1")', content_xml):
        for table in etree.fromstring(content_xml).iter(f"{_TABLE}table"):
            for area, cell in _filled(table):
                yield area._replace(bottom=area.top + int(cell.get(f"{_TABLE}number-rows-spanned", 1)) - 1)
