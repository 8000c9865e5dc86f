"""Fitting a sheet to a small screen, and to paper."""

from itertools import accumulate

from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from excel_nn.locales import spoken_language
from excel_nn.sheet.book import Sheet
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.theme import ROW_PIXELS
from excel_nn.xlsx import Area

# What a maximised window on a screen of 1366 by 768 leaves for cells, with a ribbon and a task bar.
# LibreOffice draws columns about 6% wider than they ask.
WINDOW_WIDTH, WINDOW_HEIGHT = 1180, 470
_LEAST_ZOOM = 70
_ROWS_OF_A_LONG_SHEET, _WIDEST_WORKINGS = 32, 1500


def _last_row(canvas: Canvas, cells_too: bool = True) -> int:
    rows = [area.bottom for area in [*canvas.merged, *(area for _, area in canvas.charts)]]
    return max([1, *rows, *([canvas.bottom] if cells_too else [])])


def fit_to_window(worksheet: Worksheet, sheet: Sheet, canvas: Canvas) -> None:
    """A table to paste into may run on below the texts and charts, and to their right."""
    rows = _last_row(canvas, cells_too=not sheet.is_guarded)
    height = sum(canvas.row_pixels.get(row, ROW_PIXELS) for row in range(1, rows + 1))
    share = min(1, WINDOW_HEIGHT / height, WINDOW_WIDTH / (sum(sheet.body.widths) or 1))
    worksheet.sheet_view.zoomScale = max(_LEAST_ZOOM, int(100 * share))


def fit_to_paper(worksheet: Worksheet, sheet: Sheet, canvas: Canvas) -> None:
    setup, last = worksheet.page_setup, _last_row(canvas)
    worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    setup.orientation = "landscape"
    setup.paperSize = int(worksheet.PAPERSIZE_LETTER if spoken_language() == "en" else worksheet.PAPERSIZE_A4)
    worksheet.page_margins.left = worksheet.page_margins.right = 0.4
    setup.fitToHeight = int(last <= _ROWS_OF_A_LONG_SHEET)
    if sheet.is_long and last > _ROWS_OF_A_LONG_SHEET:
        widths = sheet.body.widths
        columns = sum(edge <= _WIDEST_WORKINGS for edge in accumulate(widths)) if sheet.is_workings else len(widths)
        worksheet.print_area = Area(canvas.name, 1, 1, _ROWS_OF_A_LONG_SHEET, columns + 1).address()
    if sheet.freeze_above is not None and (top := sheet.freeze_above.area.top) > 1:
        worksheet.print_title_rows = f"1:{top - 1}"
    assert worksheet.oddFooter is not None
    worksheet.oddFooter.left.text, worksheet.oddFooter.right.text = "&A", "&P / &N"
