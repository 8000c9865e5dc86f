"""One formula for many cells, as when it is filled down: its references are lanes, with a cell for each."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.sheet.formula import Cell, Expr, Operand, unplaced
from excel_nn.sheet.places import DOWN, Places

Indices = NDArray[np.intp]


class Unlike(Exception):
    """The cells do not all take one formula after all. Those with the same label may."""

    def __init__(self, labels: NDArray[Any]) -> None:
        self.groups: list[Indices] = [np.flatnonzero(labels == label) for label in np.unique(labels)]


def alike(labels: NDArray[Any]) -> Any:
    """The one label that all have."""
    if (labels != labels[0]).any():
        raise Unlike(labels)
    return labels[0]


class Lines:
    """Lines of cells, all of one length. What it knows of them holds once they are laid out."""

    def __init__(self, cells: NDArray[Any]) -> None:
        self.cells = cells

    @cached_property
    def places(self) -> Places:
        places = np.array([cell.place for cell in self.cells.flat], np.int64)
        if not places.all():
            raise unplaced(self.cells.flat[places.argmin()])
        return places.reshape(self.cells.shape)

    @cached_property
    def widths(self) -> Places:
        return range_widths(self.places)


def range_widths(lines: Places) -> Places:
    """For each line of places, the width of the range that it fills row by row; 0 if it is no range."""
    offsets, counts = lines - lines[:, :1], np.arange(lines.shape[1])
    widths = (offsets == counts).sum(axis=1)
    rows, columns = np.divmod(counts, widths[:, np.newaxis])
    return np.where((offsets == rows * DOWN + columns).all(axis=1) & (len(counts) % widths == 0), widths, 0)


class Lane(Expr):
    """For each filled cell, the cell at `position` in one of the `lines`; with no position, that line as a range."""

    __slots__ = ("lines", "numbers", "position")

    def __init__(self, lines: Lines, numbers: Indices, position: int | None = None) -> None:
        self.lines, self.numbers, self.position = lines, numbers, position

    def cells(self) -> list["Lane"]:
        return [Lane(self.lines, self.numbers, position) for position in range(self.lines.cells.shape[1])]

    def first_cell(self, member: int) -> Cell:
        found: Cell = self.lines.cells[self.numbers[member], self.position or 0]
        return found


class OverLines(Expr):
    """Takes whole lines. Where they are not laid out as ranges of one shape, it is written cell by cell."""

    __slots__ = ("as_cells", "as_ranges", "lanes")

    def __init__(self, lanes: list[Lane], as_ranges: Expr, as_cells: Callable[[], Operand]) -> None:
        self.lanes, self.as_ranges, self.as_cells = lanes, as_ranges, as_cells


class Member(Expr):
    """The content of one filled cell."""

    __slots__ = ("formula", "number")

    def __init__(self, formula: Operand, number: int) -> None:
        self.formula, self.number = formula, number
