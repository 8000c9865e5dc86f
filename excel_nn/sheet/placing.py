"""From a Book to cells with addresses and formulas with text."""

from excel_nn.sheet.book import Book
from excel_nn.sheet.formula import Cell, Expr
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.rendering import render


def lay_out(book: Book) -> list[Canvas]:
    """Give every cell its address, which can be done once."""
    canvases = [Canvas(sheet.name) for sheet in book.sheets]
    for sheet, canvas in zip(book.sheets, canvases, strict=True):
        sheet.body.place(canvas, 1, 2, sheet.body.widths)
    return canvases


def formula_texts(book: Book, canvas: Canvas) -> dict[tuple[int, int], str]:
    # The guard is the same around every formula, so it is rendered once.
    (hole := Cell()).name = "{}"
    guard = render({(0, 0): book.guarded(hole)}, canvas.name)[0, 0]
    expressions, frames = {}, {}
    for cell in canvas.cells:
        if isinstance(cell.content, Expr):
            expressions[at := cell.area[1:3]] = cell.content
            if cell.guarded:
                frames[at] = guard
    return render(expressions, canvas.name, frames)
