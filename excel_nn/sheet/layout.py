"""Blocks, and how they find their addresses: stacked downwards or set side by side."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, zip_longest
from typing import Any

from excel_nn.sheet.filling import Member
from excel_nn.sheet.formula import Cell, Cells, Expr, Operand
from excel_nn.sheet.measuring import line_count, longest_text, number_width, text_width
from excel_nn.sheet.places import DOWN, NEXT_SHEET
from excel_nn.sheet.shapes import Shape
from excel_nn.sheet.theme import BODY, HEADER, LABEL, ROW_PIXELS, SCREEN_PIXELS, Look, Shading
from excel_nn.xlsx import Area

_GUTTER_PIXELS = 20
_WIDEST_COLUMN = 360


def _unlocked_cache(method: Callable[[Any], list[int]]) -> cached_property[list[int]]:
    """Python 3.11 has one lock for all instances, on which threads with blocks nested both ways would deadlock."""
    cached = cached_property(method)
    vars(cached)["lock"] = nullcontext()
    return cached


@dataclass
class Canvas:
    """One sheet after layout."""

    name: str
    number: int
    bottom: int = 1
    cells: list[Cell] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    charts: list[tuple[Block, Area]] = field(default_factory=list)
    shaded: list[tuple[Area, Shading]] = field(default_factory=list)
    # A click on the first cell leads to the second.
    links: list[tuple[Cell, Cell]] = field(default_factory=list)
    row_pixels: dict[int, int] = field(default_factory=dict)
    shapes: list[Shape] = field(default_factory=list)
    # Conditional formats, the strongest first: where, while which formula holds, and how.
    conditions: list[tuple[list[Area], str, Look]] = field(default_factory=list)

    def put(self, cells: Iterable[Cell | None], row: int, column: int, by_lines: bool = False) -> None:
        """In a row, from `column` on. `by_lines` makes room for each line of a text."""
        tallest, self.bottom = 0, max(self.bottom, row)
        for place, cell in enumerate(cells, self.number * NEXT_SHEET + row * DOWN + column):
            if cell is None:
                continue
            if cell.place:
                raise ValueError(f"The cell at {cell.area} is placed twice; its echo() can stand elsewhere.")
            cell.sheet, cell.place, size = self.name, place, cell.look.size
            self.cells.append(cell)
            if by_lines and type(cell.content) is str:
                size *= 1 + cell.content.count("\n")
            if size > tallest:
                tallest = size
        if (pixels := tallest * 1.65) > ROW_PIXELS + 0.5:
            self.row_pixels[row] = max(round(pixels), self.row_pixels.get(row, 0))


class Block:
    """Asks for columns of certain widths, and then fills those that it is given."""

    least_width = 0

    @_unlocked_cache
    def widths(self) -> list[int]:
        return []

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        """Take up rows from `top` on, and say how many."""
        raise NotImplementedError


class Gap(Block):
    """An empty row. Give it a height only where no other panel shares the row."""

    def __init__(self, pixels: int = 0) -> None:
        self.pixels = pixels

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        if self.pixels:
            canvas.row_pixels[top] = self.pixels
        return 1


class Text(Block):
    """A paragraph, fixed or live, as wide as its panel and as tall as it needs."""

    def __init__(self, content: Operand, look: Look = BODY) -> None:
        self.cell = content if isinstance(content, Cell) else Cell(content, look)

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        look = self.cell.look
        canvas.put([self.cell], top, left)
        if not look.wrap:
            # One line runs on over its neighbours, which only carry the tint.
            canvas.put([Cell(look=look) for _ in widths[1:]], top, left + 1)
            return 1
        edges = [edge for edge in accumulate(widths) if edge <= SCREEN_PIXELS] or [widths[0]]
        lines = line_count(longest_text(self.cell.content), look, edges[-1])
        if lines > 1 or len(edges) > 1:
            canvas.merged.append(Area(canvas.name, top, left, top + lines - 1, left + len(edges) - 1))
        return lines


Item = Cell | str | None
Column = tuple[str | Sequence[str], Iterable[Cell | None]]


class Grid(Block):
    """Rows of cells, none merged. Plain text becomes a label, and None leaves a hole."""

    def __init__(self, rows: Iterable[Iterable[Item]]) -> None:
        self.rows = [[Cell(item, LABEL) if isinstance(item, str) else item for item in row] for row in rows]

    @classmethod
    def fields(cls, *rows: tuple[Item, Iterable[Item]]) -> Grid:
        """A label on the left of each row."""
        return cls([label, *cells] for label, cells in rows)

    @classmethod
    def table(cls, *columns: Column) -> Grid:
        """A header above each column. Several headers go with a block of as many columns."""
        filled: list[list[Item]] = []
        for titles, cells in columns:
            names, listed = [titles] if isinstance(titles, str) else titles, list(cells)
            filled += [[Cell(name, HEADER), *listed[index :: len(names)]] for index, name in enumerate(names)]
        return cls(zip(*filled, strict=True))

    @_unlocked_cache
    def widths(self) -> list[int]:
        return [max(map(_width, _differing(column))) for column in zip_longest(*self.rows)]

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        for row, cells in enumerate(self.rows, top):
            canvas.put(cells, row, left, by_lines=True)
        return len(self.rows)


def _differing(column: Iterable[Cell | None]) -> Iterable[Cell | None]:
    """Formulas that give numbers in one look need the same width, so one of them stands for all."""
    return {
        id(cell.look if cell is not None and type(cell.content) is Member and not cell.look.words else cell): cell
        for cell in column
    }.values()


def _width(cell: Cell | None) -> int:
    if cell is None or not cell.look.width:
        return 0
    if isinstance(cell.content, Expr) and not cell.look.words:
        return cell.look.width
    if isinstance(cell.content, (float, int)):
        return max(cell.look.width, number_width(cell.content, cell.look))
    return max(cell.look.width, min(_WIDEST_COLUMN, text_width(longest_text(cell.content), cell.look)))


def headers(titles: Iterable[Operand]) -> Cells:
    return Cells.row(titles, HEADER)


class Stack(Block):
    """Blocks one under another. They share columns, and together are at least `width` pixels wide."""

    def __init__(self, *blocks: Block, width: int = 0) -> None:
        self.blocks = blocks
        self.least_width = max([width, *(block.least_width for block in blocks)])

    @_unlocked_cache
    def _shared(self) -> list[int]:
        """Only the outermost stack adds a column for the width that is spare."""
        each = (block._shared if isinstance(block, Stack) else block.widths for block in self.blocks)
        return [max(column) for column in zip_longest(*each, fillvalue=0)]

    @_unlocked_cache
    def widths(self) -> list[int]:
        spare = self.least_width - sum(self._shared)
        return [*self._shared, spare] if spare > 0 else self._shared

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        row = top
        for block in self.blocks:
            row += block.place(canvas, row, left, widths)
        return row - top


class Beside(Block):
    """Panels side by side, each with columns of its own."""

    def __init__(self, *blocks: Block, gutter: int = _GUTTER_PIXELS) -> None:
        self.gutter = gutter
        self.panels = [Stack(block) for block in blocks]

    @_unlocked_cache
    def widths(self) -> list[int]:
        return [width for panel in self.panels for width in (self.gutter, *panel.widths)][1:]

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        start, heights = 0, []
        for panel in self.panels:
            end = start + len(panel.widths)
            heights.append(panel.place(canvas, top, left + start, widths[start:end]))
            start = end + 1
        return max(heights)


def apart(*columns: Column) -> Block:
    """A table with an empty column between its columns, for long ones that feed each other through other cells.

    LibreOffice calculates long neighbouring columns together, and then takes such a chain for a circle.
    """
    return Beside(*map(Grid.table, columns), gutter=4)
