"""Run by LibreOffice's own Python: one JSON request a line in, one answer a line out.

It can import only the standard library and `uno`. It reaches LibreOffice over a named pipe, so no
port is opened.
"""

from __future__ import annotations

import json
import sys
import time
from typing import Any

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException

_START_SECONDS = 60
_ERROR_CODES = {502: "#NUM!", 503: "#NUM!", 524: "#REF!", 525: "#NAME?", 532: "#DIV/0!", 32767: "#N/A"}
_CONTENTS = 1 | 2 | 4 | 16  # Numbers, dates, text and formulas; not the formatting.


def _properties(**values: object) -> tuple[Any, ...]:
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


class Calc:
    def __init__(self, connection: str) -> None:
        self.connection = connection
        self.book: Any = None

    def connect(self) -> None:
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                context = resolver.resolve(f"uno:{self.connection}StarOffice.ComponentContext")
                break
            except NoConnectException:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        self.desktop = context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)

    def open(self, url: str) -> None:
        if self.book:
            self.book.close(True)
        options = _properties(Hidden=True, MacroExecutionMode=0, UpdateDocMode=0)
        self.book = self.desktop.loadComponentFromURL(url, "_blank", 0, options)
        if not self.book:
            raise OSError("it cannot read the file")

    def _cells(self, area: list[Any]) -> Any:
        sheet, top, left, bottom, right = area
        return self.book.Sheets.getByName(sheet).getCellRangeByPosition(left - 1, top - 1, right - 1, bottom - 1)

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
        method, arguments = json.loads(line)
        try:
            answer = {"result": getattr(calc, method)(*arguments)}
        except Exception as error:
            answer = {"failure": str(error)}
        print(json.dumps(answer), flush=True)
    # The caller was killed. Leave no LibreOffice behind.
    calc.quit()


if __name__ == "__main__":
    serve(Calc(sys.argv[1]))
