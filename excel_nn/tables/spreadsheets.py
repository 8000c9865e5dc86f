"""The rows of a sheet in any spreadsheet format."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from excel_nn.basics.errors import InputError, unknown
from excel_nn.tables.limits import Limits
from excel_nn.xlsx import Package
from excel_nn.xlsx.opendocument import merged_areas
from excel_nn.xlsx.package import unpack
from excel_nn.xlsx.styles import cells_styled

_LARGEST_RECTANGLE = 20_000_000
_FAR_CELL = "it has a cell very far below or to the right of the rest. Delete that, or copy the table to a new sheet."


def sheets_of(path: Path, content: bytes, wanted: str, limits: Limits) -> Iterator[tuple[str, list[list[Any]]]]:
    """The one that is wanted, or else each visible one."""
    parts = _parts(content, str(path))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if wanted:
            names = [name for name in book.sheet_names if name.casefold() == wanted.strip().casefold()]
            if not names:
                raise InputError(f"{path}: {unknown('sheet', wanted, book.sheet_names)}")
        for name in names:
            limits.refuse_more(path, _rows_ending_in_a_value(parts, name))
            sheet = book.get_sheet_by_name(name, load_merged_cells="content.xml" not in parts)
            if sheet.total_height * sheet.total_width > _LARGEST_RECTANGLE:
                raise InputError(f"{path}, sheet '{name}': {_FAR_CELL}")
            yield name, _unmerged(sheet, parts.get("content.xml"))
    except CalamineError as error:
        cause = (
            _FAR_CELL
            if "Cell limit" in str(error)
            else f"this spreadsheet is damaged or encrypted, or is none ({error})."
        )
        raise InputError(f"{path}: {cause}") from error


def _is_xlsx(parts: dict[str, bytes]) -> bool:
    return b"schemas.openxmlformats.org/spreadsheetml" in parts.get("xl/workbook.xml", b"")


def _parts(content: bytes, label: str) -> dict[str, bytes]:
    return unpack(content, label) if zipfile.is_zipfile(io.BytesIO(content)) else {}


def percent_cells(content: bytes, sheet: str) -> set[tuple[int, int]]:
    """calamine gives no formats, so only those of an xlsx file are known."""
    if not _is_xlsx(parts := _parts(content, "workbook")):
        return set()
    styled = cells_styled(Package(parts, "workbook"), lambda style: style.number_format.endswith("%"))
    return {(cell.top, cell.left) for cell, _ in styled if cell.sheet == sheet}


def _rows_ending_in_a_value(parts: dict[str, bytes], sheet: str) -> int:
    if not _is_xlsx(parts):
        return 0
    content = parts.get(Package(parts, "workbook").sheets.get(sheet, ""), b"")
    return content.count(b"</v></c></row>") - content.count(b"<v></v></c></row>")


def _unmerged(sheet: CalamineSheet, ods_content: bytes | None) -> list[list[Any]]:
    """A label merged down a group of rows belongs to each of them."""
    rows = sheet.to_python(skip_empty_area=False)
    if ods_content:
        merged = [
            (it.top - 1, it.left - 1, it.bottom - 1) for it in merged_areas(ods_content) if it.sheet == sheet.name
        ]
    else:
        merged = [(top, left, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges or []]
    for top, left, bottom in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows
