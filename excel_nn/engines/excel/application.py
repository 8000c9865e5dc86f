"""Starting and quitting Microsoft Excel, and opening a file in it. Windows and macOS each have their own way."""

import atexit
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.engines.excel.calls import is_mac, patiently

_OTHERWISE = "Or use LibreOffice, with --app libreoffice or --engine libreoffice."
_FORCE_DISABLE_MACROS = 3


def xlwings() -> Any:
    other_system = InputError(f"Microsoft Excel can be driven only on Windows and macOS. {_OTHERWISE}")
    try:
        import xlwings
    except ImportError as error:
        if sys.platform not in ("win32", "darwin"):
            raise other_system from error
        raise InputError(f'Driving Excel needs xlwings: pip install "excel-nn[excel]". {_OTHERWISE}') from error
    spare_other_excels_at_exit()
    if xlwings.engines.active is None:
        raise other_system
    return xlwings


def spare_other_excels_at_exit() -> None:
    """On Windows xlwings would kill every Excel in which it sees no workbook, and on macOS run a macro in each."""
    for name in ("xlwings._xlwindows", "xlwings._xlmac"):
        if name in sys.modules:
            atexit.unregister(sys.modules[name].cleanup)


def new_application(visible: bool) -> Any:
    library = xlwings()
    try:
        return library.App(visible=visible, add_book=False)
    except Exception as error:
        raise InputError(f"Microsoft Excel could not be started. Is it installed? {_OTHERWISE}") from error


def quit_application(application: Any) -> None:
    if is_mac():
        application.quit()
    else:
        # Here xlwings' own quit() and kill() go on to kill other Excels.
        application.api.Quit()


def folder_for_copies() -> Path | None:
    """None for the usual temporary folder. Excel for Mac asks before it opens a file outside its sandbox."""
    return Path.home() / "Library/Group Containers/UBF8T346G9.Office" if is_mac() else None


def open_without_macros(application: Any, path: Path, label: object) -> Any:
    """Unless told otherwise, Excel runs the macros of a file that a program opens, and asks nobody."""
    doing = f"open {label}"
    users_setting = patiently(lambda: _macro_security(application), doing)
    disabled = import_module("appscript").k.msoAutomationSecurityForceDisable if is_mac() else _FORCE_DISABLE_MACROS
    try:
        patiently(lambda: _set_macro_security(application, disabled), doing)
        return patiently(lambda: application.books.open(path, update_links=False), doing)
    finally:
        patiently(lambda: _set_macro_security(application, users_setting), "restore its macro setting")


def _macro_security(application: Any) -> Any:
    return application.api.automation_security.get() if is_mac() else application.api.AutomationSecurity


def _set_macro_security(application: Any, level: Any) -> None:
    if is_mac():
        application.api.automation_security.set(level)
    else:
        application.api.AutomationSecurity = level
