"""A sheet's rows as XML, with a place for each formula's result.

openpyxl writes the rest of the file. It cannot store a result beside its formula, and adding results to its rows
afterwards took longer than the whole of the other work.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter

from excel_nn.sheet.formula import Expr, stored_number
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.theme import POINTS_PER_PIXEL, Look
from excel_nn.xlsx import Area, CellError, Rows
from excel_nn.xlsx.area import column_letters
from excel_nn.xlsx.package import escape
from excel_nn.xlsx.storing import kind_and_text


def _markup_free(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


class SheetRows:
    """`frame` is the sheet as openpyxl wrote it, with no cells."""

    def __init__(
        self, canvas: Canvas, formulas: Mapping[tuple[int, int], str], style_of: Callable[[Look], int]
    ) -> None:
        cells = sorted(canvas.cells, key=attrgetter("area"))
        self.area = Area(canvas.name, 1, 1, cells[-1].area.top, max(cell.area.left for cell in cells))
        self._pieces: list[str] = []
        self._slots: list[tuple[int, int, int, str]] = []
        by_row = {row: list(line) for row, line in groupby(cells, attrgetter("area.top"))}
        # Hashing a look is slow, and there are few of them.
        styles = {key: style_of(look) for key, look in {id(cell.look): cell.look for cell in cells}.items()}
        add = self._pieces.append
        for row in sorted(by_row.keys() | canvas.row_pixels.keys()):
            pixels = canvas.row_pixels.get(row)
            add(
                f'<row r="{row}" ht="{pixels * POINTS_PER_PIXEL:g}" customHeight="1">' if pixels else f'<row r="{row}">'
            )
            for cell in by_row.get(row, ()):
                column, content = cell.area.left, cell.content
                add(f'<c r="{column_letters(column)}{row}" s="{styles[id(cell.look)]}"')
                if isinstance(content, Expr):
                    formula = _markup_free(formulas[row, column])
                    self._slots.append((len(self._pieces), row - 1, column - 1, formula))
                    add(f"><f>{formula}</f></c>")
                elif isinstance(content, str) and content:
                    add(f' t="inlineStr"><is><t xml:space="preserve">{_markup_free(escape(content))}</t></is></c>')
                else:
                    add("/>" if isinstance(content, str | None) else f"><v>{stored_number(content):.15g}</v></c>")
            add("</row>")

    def errors(self, values: Rows) -> Iterator[tuple[Area, CellError]]:
        for _, row, column, _ in self._slots:
            if type(value := values[row][column]) is CellError:
                yield Area.cell(self.area.sheet, row + 1, column + 1), value

    def within(self, frame: bytes, values: Rows | None = None) -> bytes:
        pieces = self._pieces.copy()
        for index, row, column, formula in self._slots if values else ():
            kind, text = kind_and_text((values or [])[row][column])
            text = _markup_free(escape(text)) if kind == "str" and text else text
            pieces[index] = f' t="{kind}"><f>{formula}</f><v>{text}</v></c>'
        head, tail = re.split("<sheetData ?/>|<sheetData></sheetData>", frame.decode())
        head = re.sub('(?<=<dimension ref=")[^"]*', self.area.address(), head)
        return f"{head}<sheetData>{''.join(pieces)}</sheetData>{tail}".encode()
