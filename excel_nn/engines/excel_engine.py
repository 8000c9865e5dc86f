"""Microsoft Excel as an engine: a hidden instance of its own, holding a copy of the workbook."""

import sys
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from excel_nn.engines.excel_calls import new_application, patiently, read_range, write_range
from excel_nn.errors import InputError
from excel_nn.xlsx import Area, Package, Rows


class ExcelEngine:
    def __init__(self) -> None:
        self._application = new_application(visible=False)
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._book: Any = None

    def open(self, package: Package) -> None:
        self._close_book()
        copy = Path(self._folder.name) / f"{uuid.uuid4().hex}.xlsx"
        copy.write_bytes(package.content)
        self._book = patiently(lambda: self._application.books.open(copy, update_links=False), f"open {package.label}")

    def _cells(self, area: Area) -> Any:
        return self._book.sheets[area.sheet].range((area.top, area.left), (area.bottom, area.right))

    def set(self, area: Area, rows: Rows) -> None:
        patiently(lambda: write_range(self._cells(area), rows), f"write {area}")

    def calculate(self) -> None:
        # xlwings' own calculate() leaves alone what Excel thinks is up to date.
        command = "calculate_full" if sys.platform == "darwin" else "CalculateFull"
        patiently(lambda: getattr(self._application.api, command)(), "calculate")

    def read(self, area: Area) -> Rows:
        return patiently(lambda: read_range(self._cells(area)), f"read {area}")

    def _close_book(self) -> None:
        book, self._book = self._book, None
        if book is not None:
            patiently(book.close, "close the copy")

    def close(self) -> None:
        with self._folder:
            with suppress(InputError):
                self._close_book()
            try:
                patiently(self._application.quit, "quit")
            except InputError:
                self._application.kill()
