"""Workbooks that change while an application holds them: in the user's own window, or hidden and then saved."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from excel_nn.basics.errors import InputError, unknown
from excel_nn.basics.files import lock_file, write_whole
from excel_nn.engines.base import start
from excel_nn.engines.open_book import OpenBook
from excel_nn.xlsx import Package, Rows, Value

APPLICATIONS = ("excel", "libreoffice")


class LiveBook(Protocol):
    def values(self, name: str) -> list[Value]:
        """What a defined name holds now, row by row."""

    def show(self, edits: Mapping[str, Rows]) -> None:
        """Write these names as one change, and recalculate."""

    def finish(self) -> bool:
        """Save the workbook if that falls to us, and say whether it did."""


class _HiddenBook:
    """A copy in a private application. The file gets only the new values, so nothing else in it can be lost."""

    def __init__(self, path: Path, book: OpenBook) -> None:
        self._path, self._book = path, book

    def values(self, name: str) -> list[Value]:
        return self._book.values(name)

    def show(self, edits: Mapping[str, Rows]) -> None:
        for name, rows in edits.items():
            self._book.set(name, rows)

    def finish(self) -> bool:
        content = self._book.snapshot().zip()
        _refuse_if_open(self._path)
        if Package.open(self._path).parts != self._book.package.parts:
            raise InputError(f"{self._path}: someone saved it during training, so it is left as they saved it.")
        write_whole(self._path, content)
        return True


def _refuse_if_open(path: Path) -> None:
    if lock := lock_file(path):
        raise InputError(
            f"{path}: it is open in a spreadsheet ({lock.name} says so). Close it there, or leave out --headless."
        )


@contextmanager
def open_live(path: Path, package: Package, application: str | None, headless: bool) -> Iterator[LiveBook]:
    application = (application or ("excel" if sys.platform in ("win32", "darwin") else "libreoffice")).lower()
    if application not in APPLICATIONS:
        raise InputError(f"There is {unknown('application', application, APPLICATIONS)}")
    if headless:
        _refuse_if_open(path)
        with start(application) as engine:
            yield _HiddenBook(path, OpenBook(engine, package))
    elif application == "excel":
        from excel_nn.engines.excel.window import ExcelWindow

        yield ExcelWindow(path)
    else:
        from excel_nn.engines.libreoffice.window import LibreOfficeWindow

        with closing(LibreOfficeWindow(path)) as window:
            yield window
