"""A block of numbers that a colour scale turns into a picture."""

from collections.abc import Sequence

from excel_nn.sheet.formula import Cell, Cells
from excel_nn.sheet.layout import Canvas, Grid, Item, headers
from excel_nn.sheet.theme import HEADER, SIZES, Shading


class HeatMap(Grid):
    """The tints follow the values, and the numbers stay in view."""

    def __init__(
        self, cells: Cells, shading: Shading = SIZES, rows: Sequence[str] = (), columns: Sequence[str] = ()
    ) -> None:
        self._cells, self._shading = cells, shading
        lines: list[list[Item]] = [list(row) for row in cells.rows]
        if rows:
            lines = [[Cell(label, HEADER), *line] for label, line in zip(rows, lines, strict=True)]
        if columns:
            lines.insert(0, [*[None] * bool(rows), *headers(columns)])
        super().__init__(lines)

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        height = super().place(canvas, top, left, widths)
        canvas.shaded.append((self._cells.area, self._shading))
        return height
