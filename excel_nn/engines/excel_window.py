"""A workbook in the user's own Excel. It is opened if need be, and never saved or closed."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from excel_nn.engines.excel_calls import Result, new_application, patiently, read_range, write_range, xlwings
from excel_nn.errors import InputError, closed_during_training
from excel_nn.xlsx import Rows, Value


class ExcelWindow:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._book = patiently(lambda: self._find() or self._open(), f"open {path}")
        self._application = patiently(lambda: self._book.app, "answer")
        self._call(self._application.calculate, "calculate")

    def _find(self) -> Any:
        for book in (book for application in xlwings().apps for book in application.books):
            if book.name.casefold() == self._path.resolve().name.casefold():
                # For a namesake in the cloud, xlwings may raise anything as it looks for a local path.
                with suppress(Exception):
                    if self._path.samefile(book.fullname):
                        return book
        return None

    def _open(self) -> Any:
        application = next((each for each in xlwings().apps if each.visible), None) or new_application(visible=True)
        return application.books.open(self._path, update_links=False)

    def _call(self, call: Callable[[], Result], doing: str) -> Result:
        try:
            return patiently(call, doing)
        except InputError as error:
            try:
                is_closed = patiently(self._find, "answer") is None
            except InputError:
                is_closed = True
            if is_closed:
                raise closed_during_training(self._path) from error
            raise

    def _cells(self, name: str) -> Any:
        return self._book.names[name].refers_to_range

    def values(self, name: str) -> list[Value]:
        return [value for row in self._call(lambda: read_range(self._cells(name)), f"read {name}") for value in row]

    def show(self, edits: Mapping[str, Rows]) -> None:
        application = self._application

        def write() -> None:
            for name, rows in edits.items():
                write_range(self._cells(name), rows)
            application.calculate()

        # Between two writes the chart would show a curve that is half old and half new.
        was_updating = self._call(lambda: application.screen_updating, "answer")
        try:
            self._call(lambda: setattr(application, "screen_updating", False), "pause the screen")
            self._call(write, "write the coefficients")
        finally:
            self._call(lambda: setattr(application, "screen_updating", was_updating), "restore the screen")

    def finish(self) -> bool:
        return False
