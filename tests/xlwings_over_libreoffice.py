"""An xlwings engine that stands in for Excel, with LibreOffice doing the calculating.

The real xlwings API and its converters run on top of it. COM and AppleScript, which it replaces, do not.
"""

import subprocess
import sys
from pathlib import Path

from excel_nn.xlsx import Area, CellError, Package


class ComError(Exception):
    """Shaped like pywintypes.com_error."""


class Excel:
    """`interfere` is called before each write, to raise what Excel might or to play the user."""

    name, type = "excel", "desktop"

    def __init__(self, calc):
        self.calc, self.running, self.interfere, self.writes = calc, [], lambda: None, 0
        self.apps, self.started, self.macro_security_at_opening = Apps(self), [], []

    def close(self):
        for app in self.started:
            app.die()

    def prepare_xl_data_element(self, value, options):
        return value

    def clean_value_data(self, data, datetime_builder, empty_as, number_builder, err_to_str):
        def clean(value):
            if isinstance(value, CellError):
                return value.code if err_to_str else None
            return empty_as if value in ("", None) else value

        return [[clean(value) for value in row] for row in data]


class Apps:
    def __init__(self, excel):
        self.excel = excel

    def __iter__(self):
        return iter(self.excel.running)

    def add(self, spec=None, add_book=True, visible=None):
        app = App(self.excel, visible)
        self.excel.started.append(app)
        self.excel.running.append(app)
        return app


class App:
    """Its process does nothing, and stays after `Quit`, as Excel's does while anything refers to it."""

    def __init__(self, excel, visible):
        self.engine, self.visible, self.screen_updating = excel, visible, True
        self.books, self.AutomationSecurity = Books(self), 1
        self.process = subprocess.Popen([sys.executable, "-IS", "-c", "import time; time.sleep(600)"])
        self.pid = self.process.pid

    @property
    def api(self):
        if self.process.poll() is not None:
            raise ComError(-2147023174, "The RPC server is unavailable.", None, None)
        return self

    def calculate(self):
        self.engine.calc.link.call("show", [])

    def CalculateFull(self):
        self.engine.calc.calculate()

    def Quit(self):
        self.engine.running.remove(self)

    def quit(self):
        """Like xlwings on Windows, it goes on to kill every Excel that shows no workbook."""
        self.Quit()
        for app in [app for app in self.engine.running if not app.books.opened]:
            app.die()

    kill = quit

    def die(self):
        self.process.kill()
        self.process.wait()
        if self in self.engine.running:
            self.engine.running.remove(self)


class Books:
    def __init__(self, app):
        self.app, self.opened = app, []

    def __iter__(self):
        return iter(self.opened)

    def __call__(self, name):
        return {book.name: book for book in self.opened}[name]

    def open(self, fullname, *options):
        package = Package.open(Path(fullname))
        if (b"macroEnabled" in package.parts["[Content_Types].xml"]) != fullname.endswith(".xlsm"):
            raise ComError(-2147352567, "The file format or file extension is not valid.", None, None)
        self.app.engine.macro_security_at_opening.append(self.app.api.AutomationSecurity)
        self.app.engine.calc.open(package)
        self.opened.append(Book(self.app, fullname))
        return self.opened[-1]


class Book:
    """It has no `save`, so any attempt to save fails the test."""

    def __init__(self, app, fullname):
        self.app, self.fullname, self.name = app, fullname, Path(fullname).name

    @property
    def calc(self):
        if self not in self.app.api.books.opened:
            raise ComError(-2147417848, "The object invoked has disconnected from its clients.", None, None)
        return self.app.engine.calc

    def sheets(self, name):
        return Sheet(self, name)

    def names(self, name):
        area = Area(*self.calc.link.call("find", name))
        return Name(Range(Sheet(self, area.sheet), area))

    def close(self):
        self.app.books.opened.remove(self)


class Name:
    def __init__(self, cells):
        self.refers_to_range = cells


class Sheet:
    def __init__(self, book, name):
        self.book, self.name = book, name

    def range(self, first, last):
        corners = [(each.row, each.column) if isinstance(each, Range) else each for each in (first, last)]
        return Range(self, Area(self.name, *corners[0], *corners[1]))


class Range:
    api = True
    max_cells_per_read = max_cells_per_write = None

    def __init__(self, sheet, area):
        self.sheet, self.area = sheet, area
        self.row, self.column, self.shape = area.top, area.left, (area.height, area.width)

    def __call__(self, row, column):
        return Range(self.sheet, Area.cell(self.area.sheet, self.row + row - 1, self.column + column - 1))

    @property
    def raw_value(self):
        rows = self.sheet.book.calc.read(self.area)
        return rows[0][0] if self.shape == (1, 1) else rows

    @raw_value.setter
    def raw_value(self, rows):
        excel = self.sheet.book.app.engine
        excel.writes += 1
        excel.interfere()
        texts = [value for row in rows for value in row if isinstance(value, str)]
        assert all(text.startswith("'") for text in texts), "Excel would parse this text"
        self.sheet.book.calc.set(self.area, [[value[1:] if value in texts else value for value in row] for row in rows])
