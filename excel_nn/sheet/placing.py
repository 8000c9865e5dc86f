"""From a Book to cells with places and formulas with shapes."""

from excel_nn.sheet.book import Book
from excel_nn.sheet.formula import Cell, Expr
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.rendering import Renderer, render


def lay_out(book: Book) -> list[Canvas]:
    """Give every cell its place, which can be done once."""
    canvases = [Canvas(sheet.name, number) for number, sheet in enumerate(book.sheets)]
    for sheet, canvas in zip(book.sheets, canvases, strict=True):
        sheet.body.place(canvas, 1, 2, sheet.body.widths)
    ends = {name: (cells, cells) if isinstance(cells, Cell) else cells.ends for name, cells in book.names.items()}
    names = {(first.place, last.place): name for name, (first, last) in ends.items()}
    # The guard is the same around every formula, so it is rendered once.
    (hole := Cell()).name = "{}"
    guard = render({(1, 1): book.guarded(hole)}, "")[1, 1]
    for canvas in canvases:
        formulas = (cell for cell in canvas.cells if isinstance(cell.content, Expr))
        canvas.shapes = Renderer(canvas.name, names).shapes(
            (cell.place, cell.content, guard if cell.guarded else "{}")  # type: ignore[misc]
            for cell in formulas
        )
    return canvases
