"""From a Book to an .xlsx package."""

from functools import cached_property

from excel_nn.sheet.book import Book
from excel_nn.sheet.cell_writing import SheetRows
from excel_nn.sheet.layout import Canvas
from excel_nn.sheet.placing import lay_out
from excel_nn.sheet.theme import Look
from excel_nn.xlsx import Package, Value
from excel_nn.xlsx.skeleton import skeleton
from excel_nn.xlsx.storing import Reader, store_charts


class Written:
    """The rows are written at once, and the rest of the file when it is first needed."""

    def __init__(self, book: Book, canvases: list[Canvas]) -> None:
        self._book, self._canvases = book, canvases
        self._styles: dict[Look, int] = {}
        self._rows: dict[str, SheetRows] = {}
        self._frame: Package | None = None
        for canvas in canvases:
            self.write_rows(canvas)

    def write_rows(self, canvas: Canvas) -> None:
        styles = self._styles
        self._rows[canvas.name] = SheetRows(canvas, lambda look: styles.setdefault(look.as_style(), len(styles) + 1))

    @property
    def formulas(self) -> int:
        return sum(rows.formulas for rows in self._rows.values())

    def frame(self) -> Package:
        # Loading openpyxl is part of the work that can wait.
        from excel_nn.sheet.frame import frame

        self._frame = self._frame or frame(self._book, self._canvases, self._styles)
        return self._frame

    @cached_property
    def package(self) -> Package:
        """With no stored values yet."""
        return self._filled(self.frame(), {})

    def for_an_engine(self) -> Package:
        """The same rows and names, with no styles or charts."""
        names = {name: cells.area for name, cells in self._book.names.items()}
        return self._filled(skeleton(list(self._rows), names, self._book.iterates), {})

    def _filled(self, frame: Package, values: dict[str, list[Value]]) -> Package:
        sheets = {
            part: self._rows[sheet].within(frame.parts[part], values.get(sheet)) for sheet, part in frame.sheets.items()
        }
        return Package(frame.parts | sheets, frame.label)

    def calculated(self, read: Reader) -> tuple[Package, list[str]]:
        """The file with a stored value in every formula cell and chart, and its error cells."""
        values = {sheet: rows.results(read) for sheet, rows in self._rows.items() if rows.formulas}
        errors = (each for sheet, found in values.items() for each in self._rows[sheet].errors(found))
        return store_charts(self._filled(self.frame(), values), read), [
            f"{cell} shows {error}" for cell, error in errors
        ]


def write(book: Book) -> Written:
    """Lay the book out, which can be done once."""
    return Written(book, lay_out(book))
