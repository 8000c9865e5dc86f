"""A sheet's rows as XML, with a place for each formula's result.

openpyxl writes the rest of the file. It cannot store a result beside its formula, and adding results to its rows
afterwards took longer than the whole of the other work.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np

from excel_nn.sheet.formula import SMALLEST
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.places import DOWN, row_and_column
from excel_nn.sheet.theme import POINTS_PER_PIXEL, Look
from excel_nn.xlsx import Area, CellError, Rows, Value
from excel_nn.xlsx.area import column_letters
from excel_nn.xlsx.limits import LONGEST_FORMULA
from excel_nn.xlsx.package import escape
from excel_nn.xlsx.storing import kind_and_text


def _markup_free(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _formulas(canvas: Canvas) -> dict[int, str]:
    found: dict[int, str] = {}
    for shape in canvas.shapes:
        texts = shape.texts(marked_up := _markup_free(shape.text))
        if (longest := max(map(len, texts)) - len(marked_up) + len(shape.text)) > LONGEST_FORMULA:
            raise ValueError(f"Excel refuses a formula of {longest} characters.")
        found.update(zip(shape.places.tolist(), texts, strict=True))
    return found


def _constant(content: Any) -> str:
    if content is None or content == "":
        return "/>"
    if isinstance(content, str):
        return f' t="inlineStr"><is><t xml:space="preserve">{_markup_free(escape(content))}</t></is></c>'
    return f"><v>{content if abs(content) > SMALLEST else 0:.15g}</v></c>"


def _result(value: Value) -> tuple[str, str]:
    kind, text = kind_and_text(value)
    return f' t="{kind}">', f"<v>{_markup_free(escape(text)) if kind == 'str' else text}</v></c>"


class SheetRows:
    """A formula's cell is four pieces: its start, the end of that tag, its formula, and its result."""

    def __init__(self, canvas: Canvas, style_of: Callable[[Look], int]) -> None:
        cells, formulas = sorted(canvas.cells, key=attrgetter("place")), _formulas(canvas)
        rows, columns = row_and_column(np.array([cell.place for cell in cells]))
        self.area = Area(canvas.name, 1, 1, int(rows[-1]), int(columns.max()))
        self.formulas = len(formulas)
        # Hashing a look is slow, and there are few of them.
        styles = {key: f'" s="{style_of(look)}"' for key, look in {id(it.look): it.look for it in cells}.items()}
        starts = [f'<c r="{column_letters(column)}' for column in range(1, self.area.right + 1)]
        self._pieces: list[str] = []
        self._slots: list[tuple[int, int, int]] = []
        pieces, lines = self._pieces, np.searchsorted(rows, np.arange(max([rows[-1], *canvas.row_pixels]) + 2)).tolist()
        for row, (first, end) in enumerate(pairwise(lines)):
            if (pixels := canvas.row_pixels.get(row)) is None and first == end:
                continue
            height = f' ht="{pixels * POINTS_PER_PIXEL:g}" customHeight="1"' if pixels else ""
            pieces.append(f'<row r="{(number := str(row))}"{height}>')
            for cell in cells[first:end]:
                start = starts[column := cell.place % DOWN - 1] + number + styles[id(cell.look)]
                if formula := formulas.get(cell.place):
                    self._slots.append((len(pieces) + 1, row - 1, column))
                    pieces += start, ">", f"<f>{formula}</f>", "</c>"
                else:
                    pieces += start, _constant(cell.content)
            pieces.append("</row>")

    def errors(self, values: Rows) -> Iterator[tuple[Area, CellError]]:
        for _, row, column in self._slots:
            if type(value := values[row][column]) is CellError:
                yield Area.cell(self.area.sheet, row + 1, column + 1), value

    def within(self, frame: bytes, values: Rows | None = None) -> bytes:
        """`frame` is the sheet as openpyxl wrote it, with no cells."""
        pieces = self._pieces.copy()
        if values:
            for index, row, column in self._slots:
                if type(value := values[row][column]) is float:
                    pieces[index + 2] = f"<v>{repr(value).removesuffix('.0')}</v></c>"
                else:
                    pieces[index], pieces[index + 2] = _result(value)
        head, tail = re.split("<sheetData ?/>|<sheetData></sheetData>", frame.decode())
        head = re.sub('(?<=<dimension ref=")[^"]*', self.area.address(), head)
        return f"{head}<sheetData>{''.join(pieces)}</sheetData>{tail}".encode()
