"""From a Book to cells with places and formulas with shapes."""

from functools import cache

import numpy as np

from excel_nn.sheet.book import Book, Highlight
from excel_nn.sheet.formula import Cell, Expr
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.places import Places, row_and_column
from excel_nn.sheet.rendering import Renderer, render
from excel_nn.sheet.shapes import Cover
from excel_nn.sheet.theme import UNSEEN, VEIL
from excel_nn.xlsx import Area


def lay_out(book: Book) -> list[Canvas]:
    """Give every cell its place, which can be done once."""
    canvases = [Canvas(sheet.name, number) for number, sheet in enumerate(book.sheets)]
    for sheet, canvas in zip(book.sheets, canvases, strict=True):
        sheet.body.place(canvas, 1, 2, sheet.body.widths)
    ends = {name: (cells, cells) if isinstance(cells, Cell) else cells.ends for name, cells in book.names.items()}
    names = {(first.place, last.place): name for name, (first, last) in ends.items() if book.shows_names}
    guard = "{}"
    if book.guard is not None:
        guard = f'IF({book.guard.name if book.shows_names else book.guard.area.absolute()},{{}},"")'
    for sheet, canvas in zip(book.sheets, canvases, strict=True):
        cover: Cover = "none" if book.guard is None else "guard" if sheet.is_guarded else "veil"
        formulas = [cell for cell in canvas.cells if isinstance(cell.content, Expr)]
        veiled = [cell.place for cell in formulas if cell.guarded] if cover == "veil" and not sheet.hidden else []
        formulas += _add_conditions(book, canvas, np.array(veiled, np.int64))
        canvas.shapes = Renderer(canvas.name, names, guard).shapes(
            (cell.place, cell.content, cover if cell.guarded else "none")  # type: ignore[misc]
            for cell in formulas
        )
    return canvases


def _add_conditions(book: Book, canvas: Canvas, veiled: Places) -> list[Cell]:
    """Google Sheets drops a format that reads another sheet, so such cells get copies in the margin. Give those."""
    copies: list[Cell] = []

    @cache
    def copy_of(cell: Cell) -> Cell:
        copies.append(Cell(cell, UNSEEN, guarded=False))
        # A1 is selected when a sheet opens, and so is easily typed over.
        canvas.put(copies[-1:], len(copies) + 1, 1)
        return copies[-1]

    renderer = Renderer(canvas.name, stand_in=copy_of)
    if veiled.size and book.guard is not None:
        is_off = copy_of(book.guard).area.address("$") + "=0"
        canvas.conditions.append((_rectangles(canvas.name, veiled), is_off, VEIL))
    for highlight in book.highlights:
        if (area := highlight.cells.area).sheet == canvas.name:
            canvas.conditions.append(([area], _condition(highlight, area, renderer), highlight.look))
    return copies


def _condition(highlight: Highlight, area: Area, renderer: Renderer) -> str:
    """The first cell's condition stands for all; its neighbours tell which references move."""
    corner = [(row, column) for row in range(min(2, area.height)) for column in range(min(2, area.width))]
    return render({at: highlight.condition(at[0] * area.width + at[1]) for at in corner}, renderer)[0, 0]


def _rectangles(sheet: str, places: Places) -> list[Area]:
    """Runs along each row, joined with like ones below."""
    places = np.sort(places)
    is_first = np.diff(places, prepend=0) != 1
    rows, lefts = (each.tolist() for each in row_and_column(places[is_first]))
    rights = row_and_column(places[np.roll(is_first, -1)])[1].tolist()
    tops: dict[tuple[int, int, int], int] = {}
    for row, left, right in zip(rows, lefts, rights, strict=True):
        tops[row, left, right] = tops.pop((row - 1, left, right), row)
    return [Area(sheet, top, left, bottom, right) for (bottom, left, right), top in tops.items()]
