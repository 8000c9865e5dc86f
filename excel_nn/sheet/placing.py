"""From a Book to cells with addresses and formulas with text."""

from excel_nn.sheet.book import Book
from excel_nn.sheet.formula import Expr, Operand
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.rendering import render


def lay_out(book: Book) -> list[Canvas]:
    """Give every cell its address, which can be done once."""
    canvases = [Canvas(sheet.name) for sheet in book.sheets]
    for sheet, canvas in zip(book.sheets, canvases, strict=True):
        sheet.body.place(canvas, 1, 2, sheet.body.widths)
    return canvases


def formula_texts(book: Book, canvas: Canvas) -> dict[tuple[int, int], str]:
    expressions: dict[tuple[int, int], Operand] = {
        (cell.area.top, cell.area.left): book.guarded(cell.content) if cell.guarded else cell.content
        for cell in canvas.cells
        if isinstance(cell.content, Expr)
    }
    return render(expressions, canvas.name)
