"""Microsoft Excel as an engine: a hidden instance of its own, holding a copy of the workbook."""

import tempfile
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.engines.excel.application import folder_for_copies, new_application, open_without_macros, quit_application
from excel_nn.engines.excel.calls import is_mac, patiently, read_range, write_range
from excel_nn.engines.keeper import Keeper
from excel_nn.engines.restarting import RestartingEngine
from excel_nn.xlsx import Area, Package, Rows


class _HiddenExcel:
    def __init__(self) -> None:
        self._book: Any = None
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(_private_folder()))
            self._application = new_application(visible=False)
            stack.enter_context(closing(Keeper(self._application.pid, self._folder)))
            # Nobody could see a question, let alone answer it.
            patiently(lambda: setattr(self._application, "display_alerts", False), "start")
            self._cleanup = stack.pop_all()

    def open(self, package: Package) -> None:
        self._close_book()
        # Excel refuses macro-enabled content under an .xlsx name.
        has_macros = b"sheet.macroEnabled.main" in package.parts.get("[Content_Types].xml", b"")
        copy = self._folder / f"{uuid.uuid4().hex}.{'xlsm' if has_macros else 'xlsx'}"
        copy.write_bytes(package.content)
        self._book = open_without_macros(self._application, copy, package.label)

    def _cells(self, area: Area) -> Any:
        return self._book.sheets[area.sheet].range((area.top, area.left), (area.bottom, area.right))

    def set(self, area: Area, rows: Rows) -> None:
        patiently(lambda: write_range(self._cells(area), rows), f"write {area}")

    def calculate(self) -> None:
        # xlwings' own calculate() leaves alone what Excel thinks is up to date.
        command = "calculate_full" if is_mac() else "CalculateFull"
        patiently(lambda: getattr(self._application.api, command)(), "calculate")

    def read(self, area: Area) -> Rows:
        return patiently(lambda: read_range(self._cells(area)), f"read {area}")

    def _close_book(self) -> None:
        book, self._book = self._book, None
        if book is not None:
            patiently(book.close, "close the copy")

    def close(self) -> None:
        # Whatever is left after this is killed.
        with self._cleanup, suppress(InputError):
            self._close_book()
            patiently(lambda: quit_application(self._application), "quit")


def _private_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(dir=folder_for_copies(), ignore_cleanup_errors=True)
    except OSError as error:
        raise InputError(
            f"{error.filename}: cannot keep a copy for Excel there ({error.strerror}). "
            "Start Excel once by hand, or use LibreOffice."
        ) from error


class ExcelEngine(RestartingEngine[_HiddenExcel]):
    def __init__(self) -> None:
        super().__init__(_HiddenExcel)
