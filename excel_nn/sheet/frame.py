"""All of a workbook but its rows, through openpyxl."""

import io
import zipfile
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.formatting.rule import ColorScale, FormatObject
from openpyxl.formatting.rule import Rule as FormatRule
from openpyxl.packaging.custom import StringProperty
from openpyxl.styles import Alignment, Border, Color, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from excel_nn.locales import _
from excel_nn.sheet.book import Book, Input, Sheet
from excel_nn.sheet.chart_writing import openpyxl_chart
from excel_nn.sheet.charts import Chart
from excel_nn.sheet.fitting import fit_to_paper, fit_to_window
from excel_nn.sheet.formula import Cells, Reference
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.rules import Anything, Choice, Options, Rule
from excel_nn.sheet.theme import FONT, POINTS_PER_PIXEL, ROW_PIXELS, VEIL, WHITE, Look, Shading
from excel_nn.xlsx import Area, Package, seal
from excel_nn.xlsx.area import column_letters
from excel_nn.xlsx.limits import LAST_COLUMN
from excel_nn.xlsx.package import MAIN
from excel_nn.xlsx.skeleton import ITERATION_STEP, ITERATIONS

_MARGIN_PIXELS = 12
_EMPTY_COLUMNS, _EMPTY_PIXELS = 20, 64
_PIXELS_PER_CHARACTER = 7
_LONGEST_DROP_DOWN = 12
_FIRST_FORMAT_ID = 500  # Clear of those that openpyxl gives to cells.
_FIXED_DATE = datetime(2000, 1, 1)  # The same spec gives the same bytes.
_FONT_ORDER = [MAIN + tag for tag in ("b", "sz", "color", "name", "family", "scheme")]


def frame(book: Book, canvases: list[Canvas], styles: Iterable[Look]) -> Package:
    """The styles get the numbers from 1 on."""
    workbook = Workbook()
    sample = workbook.worksheets[0]
    workbook.remove(sample)
    for number, look in enumerate(styles, 1):
        _style(cell := WriteOnlyCell(sample), look)
        assert cell.style_id == number, "two looks that differ give one style"
    for sheet, canvas in zip(book.sheets, canvases, strict=True):
        _arrange(workbook.create_sheet(sheet.name), sheet, canvas)
        if sheet.fits_window or sheet is book.sheets[0]:
            fit_to_window(workbook[sheet.name], sheet, canvas)
    for name, cells in book.names.items():
        workbook.defined_names[name] = DefinedName(name, attr_text=cells.area.absolute())
    for entry in book.inputs.values():
        for cells, rule in _validated_parts(entry):
            workbook[cells.area.sheet].add_data_validation(_validation(cells, rule))
    format_ids: dict[str, int] = {}
    for canvas in canvases:
        for areas, condition, look in canvas.conditions:
            overlay = FormatRule("expression", dxf=_overlay(look, format_ids), formula=[condition])
            overlay.stopIfTrue = look == VEIL or None
            workbook[canvas.name].conditional_formatting.add(" ".join(area.address() for area in areas), overlay)
        for shaded, shading in canvas.shaded:
            workbook[canvas.name].conditional_formatting.add(shaded.address(), _colour_scale(shaded, shading))
    if book.iterates:
        workbook.calculation.iterate = True
        workbook.calculation.iterateCount, workbook.calculation.iterateDelta = ITERATIONS, ITERATION_STEP
    return _save(workbook, book.title)


def _fill(colour: str) -> PatternFill:
    """Even white is a fill: LibreOffice draws false page breaks through the empty cells of a book with print titles."""
    return PatternFill("solid", fgColor="FF" + colour)


def _style(cell: Any, look: Look) -> None:
    cell.font = Font(name=FONT, size=look.size, bold=look.bold, color="FF" + look.colour)
    cell.number_format = look.format
    shrink = look.shrinks_to_fit
    cell.alignment = Alignment(look.align, "center", wrap_text=look.wrap, shrink_to_fit=shrink, indent=look.indent)
    cell.fill = _fill(look.fill or WHITE)
    if look.border:
        side = Side("thin", "FF" + look.border)
        cell.border = Border(side, side, side, side)


def _arrange(worksheet: Worksheet, sheet: Sheet, canvas: Canvas) -> None:
    white = worksheet.column_dimensions["A"]
    white.fill = _fill(WHITE)
    for column, pixels in enumerate([_MARGIN_PIXELS, *sheet.body.widths, _EMPTY_PIXELS], 1):
        dimension = worksheet.column_dimensions[column_letters(column)]
        # Setting a fill looks it up among all others, which is slow on a wide sheet.
        dimension.width, dimension._style = round(pixels / _PIXELS_PER_CHARACTER, 2), white._style  # type: ignore[attr-defined]
    dimension.min, dimension.max = column, min(column + _EMPTY_COLUMNS, LAST_COLUMN)
    worksheet.sheet_format.defaultRowHeight = ROW_PIXELS * POINTS_PER_PIXEL
    worksheet.sheet_format.customHeight = True
    for area in canvas.merged:
        worksheet.merged_cells.add(area.address())
    for chart, area in canvas.charts:
        assert isinstance(chart, Chart)
        worksheet.add_chart(openpyxl_chart(chart, area))
    for cell, goal in canvas.links:
        worksheet[cell.area.address()].hyperlink = Hyperlink("", location=goal.area.absolute())
    if sheet.freeze_above is not None:
        worksheet.freeze_panes = f"A{sheet.freeze_above.area.top}"
    worksheet.sheet_state = "hidden" if sheet.hidden else "visible"
    worksheet.sheet_view.showGridLines = False
    if not sheet.hidden:
        fit_to_paper(worksheet, sheet, canvas)


def _colour_scale(area: Area, shading: Shading) -> FormatRule:
    stops = [(FormatObject("min"), shading.low), (FormatObject("max"), shading.high)]
    if shading.middle:
        # As far below 0 as above, so that the least of positive numbers does not get the tint of negative ones.
        reach = f"MAX(MAX({area.address('$')}),-MIN({area.address('$')}),1E-99)"
        ends = FormatObject("formula", "-" + reach), FormatObject("num", 0), FormatObject("formula", reach)
        stops = list(zip(ends, (shading.low, shading.middle, shading.high), strict=True))
    scale = ColorScale([stop for stop, _tint in stops], [Color("FF" + tint) for _stop, tint in stops])
    return FormatRule("colorScale", colorScale=scale)


def _validated_parts(entry: Input) -> Iterable[tuple[Reference, Rule | Choice]]:
    if isinstance(entry.rule, Anything) and isinstance(entry.cells, Cells):
        return zip(entry.cells.columns, entry.rule.columns, strict=True)
    return [(entry.cells, entry.rule)]


def _validation(cells: Reference, rule: Rule | Choice) -> DataValidation:
    if isinstance(rule, Choice):
        error = _("Choose from the list.")
        return DataValidation(
            "list", rule.name, showErrorMessage=True, allowBlank=True, error=error, sqref=cells.area.address()
        )
    if isinstance(rule, Anything):
        return DataValidation(allowBlank=True, sqref=cells.area.address())
    if rule.whole and rule.high - rule.low < _LONGEST_DROP_DOWN:
        choices = ",".join(
            rule.words if isinstance(rule, Options) else map(str, range(int(rule.low), int(rule.high) + 1))
        )
        validation = DataValidation("list", formula1=f'"{choices}"')
    else:
        validation = DataValidation("whole" if rule.whole else "decimal", f"{rule.low:.15G}", f"{rule.high:.15G}")
    validation.error = _("Type {wanted}.").format(wanted=rule.describe())
    validation.showErrorMessage, validation.allowBlank = True, rule.may_be_empty
    validation.add(cells.area.address())
    return validation


def _overlay(look: Look, format_ids: dict[str, int]) -> DifferentialStyle:
    if look.fill:
        font = Font(bold=look.bold, color="FF" + look.colour)
        return DifferentialStyle(font=font, fill=PatternFill("solid", bgColor="FF" + look.fill))
    number = format_ids.setdefault(look.format, _FIRST_FORMAT_ID + len(format_ids))
    return DifferentialStyle(numFmt=NumberFormat(number, look.format))


def _save(workbook: Workbook, title: str) -> Package:
    properties = workbook.properties
    properties.title, properties.creator = title, "excel-nn"
    properties.created = properties.modified = _FIXED_DATE
    workbook.custom_doc_props.append(StringProperty(seal.PROPERTY, "none"))
    buffer = io.BytesIO()
    ExcelWriter(workbook, zipfile.ZipFile(buffer, "w")).save()
    package = Package.unzip(buffer.getvalue())
    # Microsoft's validator wants a font's elements in this order; openpyxl writes another.
    styles = package.xml("xl/styles.xml")
    for font in styles.iter(f"{MAIN}font"):
        font[:] = sorted(font, key=lambda element: _FONT_ORDER.index(element.tag))
    return package.with_parts({"xl/styles.xml": styles})
