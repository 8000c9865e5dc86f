"""A sheet's rows as XML, with a place for each formula's result.

openpyxl writes the rest of the file. It cannot store a result beside its formula, and adding results to its rows
afterwards took longer than the whole of the other work.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import attrgetter
from typing import Any

import numpy as np

from excel_nn.sheet.formula import SMALLEST
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.places import row_and_column, spelled
from excel_nn.sheet.shapes import Shape
from excel_nn.sheet.theme import POINTS_PER_PIXEL, Look
from excel_nn.xlsx import Area, CellError, Value
from excel_nn.xlsx.area import column_letters
from excel_nn.xlsx.limits import LONGEST_FORMULA
from excel_nn.xlsx.package import escape
from excel_nn.xlsx.storing import Reader, kind_and_text

_BEFORE, _COLUMN, _ROW, _STYLE, _KIND, _FORMULA, _VALUE = range(7)
_FORMULAS_IN_A_BAND = 2000


class FormulaTooLong(ValueError):
    pass


def _markup_free(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _formulas(shape: Shape) -> list[str]:
    texts = shape.texts(marked_up := f"<f>{_markup_free(shape.text)}</f>")
    if (longest := max(map(len, texts)) - len(marked_up) + len(shape.text)) > LONGEST_FORMULA:
        raise FormulaTooLong(f"Excel refuses a formula of {longest} characters.")
    return texts


def _constant(content: Any) -> str:
    if content is None or content == "":
        return "/>"
    if isinstance(content, str):
        return f' t="inlineStr"><is><t xml:space="preserve">{_markup_free(escape(content))}</t></is></c>'
    return f"><v>{content if abs(content) > SMALLEST else 0:.15g}</v></c>"


def _result(value: Value) -> tuple[str, str]:
    kind, text = kind_and_text(value)
    if kind == "n":
        return ">", f"<v>{text}</v></c>"
    return f' t="{kind}">', f"<v>{_markup_free(escape(text)) if kind == 'str' else text}</v></c>"


def _row_start(row: int, pixels: int | None) -> str:
    return f'<row r="{row}" ht="{pixels * POINTS_PER_PIXEL:g}" customHeight="1">' if pixels else f'<row r="{row}">'


class SheetRows:
    """A table of pieces with a row for each cell, so that whole columns of them are made at once."""

    def __init__(self, canvas: Canvas, style_of: Callable[[Look], int]) -> None:
        cells = sorted(canvas.cells, key=attrgetter("place"))
        places, looks = np.array([cell.place for cell in cells]), {id(cell.look): cell.look for cell in cells}
        rows, columns = row_and_column(places)
        self.area = Area(canvas.name, 1, 1, int(rows[-1]), int(columns.max()))
        self._pieces = pieces = np.full((len(cells), 7), "", object)
        # Hashing a look is slow, and there are few of them.
        styles = {key: f'" s="{style_of(look)}"' for key, look in looks.items()}
        pieces[:, _COLUMN] = spelled(lambda column: f'<c r="{column_letters(column)}', columns)
        pieces[:, _ROW], pieces[:, _STYLE] = spelled(str, rows), [styles[id(cell.look)] for cell in cells]
        for shape in canvas.shapes:
            pieces[np.searchsorted(places, shape.places), _FORMULA] = _formulas(shape)
        self._slots = np.flatnonzero(has_formula := pieces[:, _FORMULA].astype(bool))
        self._positions = (rows[has_formula] - 1).tolist(), (columns[has_formula] - 1).tolist()
        pieces[has_formula, _KIND], pieces[has_formula, _VALUE] = ">", "</c>"
        pieces[~has_formula, _VALUE] = [
            _constant(cells[index].content) for index in np.flatnonzero(~has_formula).tolist()
        ]
        # A row with a height and no cell goes in before the next that has one.
        self._end, lines = "</row>", sorted({*rows.tolist(), *canvas.row_pixels})
        for row, index in zip(lines, np.searchsorted(rows, lines).tolist(), strict=True):
            start = _row_start(row, canvas.row_pixels.get(row))
            if index < len(cells):
                pieces[index, _BEFORE] += "</row>" * (row != lines[0]) + start
            else:
                self._end += start + "</row>"

    @property
    def formulas(self) -> int:
        return len(self._slots)

    def results(self, read: Reader) -> list[Value]:
        """Of its formulas. They are read in bands, so that one long row does not widen all the others."""
        (rows, columns), found = self._positions, list[Value]()
        for start in range(0, len(rows), _FORMULAS_IN_A_BAND):
            down, across = rows[start : start + _FORMULAS_IN_A_BAND], columns[start : start + _FORMULAS_IN_A_BAND]
            top, left = down[0], min(across)
            values = read(Area(self.area.sheet, top + 1, left + 1, down[-1] + 1, max(across) + 1))
            found += [values[row - top][column - left] for row, column in zip(down, across, strict=True)]
        return found

    def errors(self, results: list[Value]) -> Iterator[tuple[Area, CellError]]:
        for row, column, value in (
            zip(*self._positions, results, strict=True) if CellError in map(type, results) else ()
        ):
            if isinstance(value, CellError):
                yield Area.cell(self.area.sheet, row + 1, column + 1), value

    def within(self, frame: bytes, results: list[Value] | None = None) -> bytes:
        """`frame` is the sheet, whose own cells are dropped."""
        pieces = self._pieces.copy()
        if results:
            written = list(map(lru_cache(None, typed=True)(_result), results))
            pieces[self._slots, _KIND], pieces[self._slots, _VALUE] = zip(*written, strict=True)
        head, tail = re.split("<sheetData ?/>|<sheetData>.*</sheetData>", frame.decode())
        head = re.sub('(?<=<dimension ref=")[^"]*', self.area.address(), head)
        return f"{head}<sheetData>{''.join(pieces.ravel().tolist())}{self._end}</sheetData>{tail}".encode()
