"""A tensor on a sheet: a heat map for each of its matrices, side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from excel_nn.lessons.compiled.plan import panel_shape
from excel_nn.sheet import Block, Cell, theme
from excel_nn.sheet.layout import Canvas
from excel_nn.tensor import Tensor
from excel_nn.xlsx import Area

_FIGURE = replace(theme.NUMBER, size=9, format="0.00", width=40, border=theme.FAINT)
_CAPTION = replace(theme.OVERFLOW, size=9)
_COLUMNS_ACROSS = 60
# A colour scale over more cells than this slows every repaint.
_MOST_SHADED = 30_000


def shape_text(shape: Sequence[int]) -> str:
    return " × ".join(map(str, shape)) or "1"


class Panels(Block):
    def __init__(self, tensor: Tensor) -> None:
        assert tensor.cells is not None
        self._count, self._height, self._width = panel_shape(tensor.shape)
        self._cells = tensor.cells.reshape(self._count, self._height, self._width)
        for cell in self._cells.flat:
            cell.look = _FIGURE
        self._axes = [size for size in tensor.shape[:-1] if size > 1][:-1]
        most = max(1, _COLUMNS_ACROSS // (self._width + 1))
        self._across = self._axes[-1] if self._axes and self._axes[-1] <= most else min(most, self._count)

    @cached_property
    def widths(self) -> list[int]:
        return [_FIGURE.width] * (self._across * (self._width + 1) - 1)

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        has_captions = self._count > 1
        step = self._height + has_captions
        for number, (panel, index) in enumerate(zip(self._cells, np.ndindex(*self._axes), strict=True)):
            row, column = top + number // self._across * step, left + number % self._across * (self._width + 1)
            if has_captions:
                canvas.put([Cell(f"[{', '.join(map(str, index))}]", _CAPTION)], row, column)
            for line, cells in enumerate(panel.tolist(), row + has_captions):
                canvas.put(cells, line, column)
        height = -(-self._count // self._across) * step
        if 1 < self._cells.size <= _MOST_SHADED:
            area = Area(canvas.name, top, left, top + height - 1, left + len(self.widths) - 1)
            canvas.shaded.append((area, theme.SIGNS))
        return height
