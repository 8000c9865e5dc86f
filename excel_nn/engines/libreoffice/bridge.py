"""Run by LibreOffice's own Python: one JSON request a line in, one answer a line out.

It can import only the standard library and `uno`. It reaches LibreOffice over a named pipe, so no
port is opened.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException

_ERROR_CODES = {502: "#NUM!", 503: "#NUM!", 524: "#REF!", 525: "#NAME?", 532: "#DIV/0!", 32767: "#N/A"}
_CONTENTS = 1 | 2 | 4 | 16  # Numbers, dates, text and formulas; not the formatting.


def _properties(**values: object) -> tuple[Any, ...]:
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


class Calc:
    def __init__(self, connection: str) -> None:
        self.connection = connection
        self.desktop: Any = None
        self.book: Any = None

    def connect(self) -> bool:
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
        try:
            context = resolver.resolve(f"uno:{self.connection}StarOffice.ComponentContext")
        except NoConnectException:
            return False
        self.desktop = context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
        return True

    def has_died(self) -> bool:
        """A lost connection shows as one exception or another, according to the call that it broke."""
        try:
            self.desktop.getFrames()
        except Exception:
            return True
        return False

    def open(self, url: str) -> None:
        if self.book:
            self.book.close(True)
            self.book = None
        self.load(url, hidden=True)

    def load(self, url: str, hidden: bool) -> None:
        options = _properties(Hidden=hidden, MacroExecutionMode=0, UpdateDocMode=0)
        self.book = self.desktop.loadComponentFromURL(url, "_blank" if hidden else "_default", 0, options)
        if not self.book:
            raise OSError("it cannot read the file")
        if not hidden:
            # In a small window the chart would be out of sight.
            self.book.CurrentController.Frame.ContainerWindow.IsMaximized = True

    def attach(self, url: str) -> bool:
        """Take the workbook from among the open ones, if it is there."""
        wanted = Path(uno.fileUrlToSystemPath(url))
        for document in self.desktop.Components:
            address = getattr(document, "URL", "")
            if address.startswith("file:") and Path(uno.fileUrlToSystemPath(address)).resolve() == wanted:
                self.book = document
        return self.book is not None

    def is_read_only(self) -> bool:
        return bool(self.book.isReadonly())

    def holds_book(self) -> bool:
        return any(document == self.book for document in self.desktop.Components)

    def find(self, name: str) -> list[Any]:
        """Where a defined name points now."""
        cells = self.book.NamedRanges.hasByName(name) and self.book.NamedRanges.getByName(name).ReferredCells
        if not cells:
            raise LookupError(f"the defined name {name} is missing, or its cells have been deleted")
        at = cells.RangeAddress
        return [cells.Spreadsheet.Name, at.StartRow + 1, at.StartColumn + 1, at.EndRow + 1, at.EndColumn + 1]

    def show(self, edits: list[Any]) -> None:
        """Paint only once all is written, or the chart would show a curve that is half old and half new."""
        self.book.lockControllers()
        try:
            for area, rows in edits:
                self.set(area, rows)
            self.book.calculate()
        finally:
            self.book.unlockControllers()

    def _cells(self, area: list[Any]) -> Any:
        sheet, top, left, bottom, right = area
        try:
            return self.book.Sheets.getByName(sheet).getCellRangeByPosition(left - 1, top - 1, right - 1, bottom - 1)
        except Exception:
            if self.book.Sheets.hasByName(sheet):
                raise
            # LibreOffice's own message is only a place in its source code.
            raise LookupError(f"there is no sheet '{sheet}'") from None

    def set(self, area: list[Any], rows: list[list[Any]]) -> None:
        cells = self._cells(area)
        cells.setDataArray(
            tuple(tuple(value if isinstance(value, str) else float(value or 0) for value in row) for row in rows)
        )
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                if value is None:
                    cells.getCellByPosition(column, row).clearContents(_CONTENTS)

    def calculate(self) -> None:
        # Plain calculate() trusts the values stored in the file.
        self.book.calculateAll()

    def read(self, area: list[Any]) -> list[list[Any]]:
        cells = self._cells(area)
        rows = [list(row) for row in cells.getDataArray()]
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                if value is None:
                    code = cells.getCellByPosition(column, row).getError()
                    values[column] = {"error": _ERROR_CODES.get(code, "#VALUE!" if code == 519 else f"Err:{code}")}
        if not any("" in values for values in rows):
            return rows
        origin = cells.RangeAddress
        for empty in cells.queryEmptyCells().RangeAddresses:
            for row in range(empty.StartRow, empty.EndRow + 1):
                for column in range(empty.StartColumn, empty.EndColumn + 1):
                    rows[row - origin.StartRow][column - origin.StartColumn] = None
        return rows

    def save(self, url: str) -> None:
        self.book.storeToURL(url, _properties(FilterName="Calc MS Excel 2007 XML"))

    def quit(self) -> None:
        if self.book:
            self.book.close(True)
        self.desktop.terminate()


def serve(calc: Calc) -> None:
    for line in sys.stdin:
        request, method, arguments = json.loads(line)
        try:
            answer = {"result": getattr(calc, method)(*arguments)}
        except Exception as error:
            answer = {"failure": str(error), "died": calc.has_died()}
        print(json.dumps({"request": request, **answer}), flush=True)


if __name__ == "__main__":
    serve(Calc(sys.argv[1]))
