"""A workbook in the user's own Excel. It is opened if need be, and never saved or closed."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError, closed_during_training
from excel_nn.engines.excel.application import new_application, open_without_macros, xlwings
from excel_nn.engines.excel.calls import Result, patiently, read_range, write_range
from excel_nn.xlsx import Rows, Value


class ExcelWindow:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._book = patiently(lambda: self._find() or self._open(), f"open {path}")
        self._application = patiently(lambda: self._book.app, "answer")
        self._call(self._application.calculate, "calculate")

    def _namesakes(self) -> list[Any]:
        name = self._path.resolve().name.casefold()
        return [book for application in xlwings().apps for book in application.books if book.name.casefold() == name]

    def _find(self) -> Any:
        in_the_cloud = False
        for book in self._namesakes():
            try:
                place = patiently(partial(getattr, book, "fullname"), "answer")
            except InputError:
                # Excel gives such a book's address, and xlwings may raise anything as it looks for the local file.
                in_the_cloud = True
                continue
            with suppress(OSError):
                if self._path.samefile(place):
                    return book
        if in_the_cloud:
            raise InputError(
                f"{self._path}: Excel has a workbook of this name open from OneDrive or SharePoint, which may be "
                "another file. Close it there, and try again."
            )
        return None

    def _open(self) -> Any:
        application = next((each for each in xlwings().apps if each.visible), None) or new_application(visible=True)
        return open_without_macros(application, self._path, self._path)

    def _is_open(self) -> bool:
        return any(book.app == self._application for book in self._namesakes())

    def _call(self, call: Callable[[], Result], doing: str) -> Result:
        try:
            return patiently(call, doing)
        except InputError as error:
            try:
                is_closed = not patiently(self._is_open, "answer")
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
