"""Calling Microsoft Excel through xlwings: waiting while it is busy, and its values."""

import sys
import time
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any, TypeVar

from excel_nn.basics.errors import InputError
from excel_nn.engines.open_book import flatten
from excel_nn.engines.restarting import ApplicationDied
from excel_nn.xlsx import CellError, Rows, Value
from excel_nn.xlsx.days import day_number

Result = TypeVar("Result")

PATIENCE_SECONDS = 600
_PAUSE_SECONDS = 0.2
# COM: call rejected, retry later, and a cell is being edited. AppleScript: timed out.
_BUSY = ("-2147418111", "-2147417846", "-2146777998", "-1712", "not responding")
# COM: the server is unavailable, failed in the call, or disconnected. AppleScript: not running, connection invalid.
_DIED = ("-2147023174", "-2147023170", "-2147417848", "OSERROR: -600", "OSERROR: -609")
_NOT_PERMITTED = "-1743"
_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")


def is_mac() -> bool:
    return sys.platform == "darwin"


def patiently(call: Callable[[], Result], doing: str) -> Result:
    """Repeat a call for as long as Excel is busy. Its errors have no common type, so they are told by their codes."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return call()
        except InputError:
            raise
        except Exception as error:
            text = " ".join(str(error).split())
            if _NOT_PERMITTED in text:
                raise InputError(
                    "macOS does not let this program control Excel. Allow it under Privacy & Security, Automation."
                ) from error
            if any(code in text for code in _DIED):
                raise ApplicationDied("Excel stopped answering.") from error
            if not any(code in text for code in _BUSY):
                raise InputError(f"Excel failed to {doing}: {text or type(error).__name__}") from error
            if time.monotonic() > deadline:
                raise InputError(
                    "Excel stays busy. Finish editing the cell or close the dialog, and try again."
                ) from error
            time.sleep(_PAUSE_SECONDS)


def _value(raw: Any) -> Value:
    if isinstance(raw, datetime):
        return day_number(raw)
    if isinstance(raw, Decimal) or type(raw) is int:
        return float(raw)
    return CellError(raw) if raw in _ERRORS else raw


def read_range(cells: Any) -> Rows:
    """A formula's empty text reads as None."""
    # On macOS xlwings' err_to_str fails on more than one row, so the errors are taken from the cells' text.
    rows = [[_value(raw) for raw in row] for row in cells.options(ndim=2, err_to_str=not is_mac()).value]
    if is_mac():
        for index, text in enumerate(flatten(cells.api.string_value.get())):
            if text in _ERRORS:
                rows[index // len(rows[0])][index % len(rows[0])] = CellError(str(text))
    return rows


def write_range(cells: Any, rows: Rows) -> None:
    # Without the apostrophe Excel would turn text such as =1+1 or 3 into a formula or a number.
    cells.value = [[f"'{value}" if isinstance(value, str) else value for value in row] for row in rows]
