"""What every engine can do, and how to start one by name."""

from contextlib import closing
from importlib import import_module
from typing import Protocol

from excel_nn.basics.errors import InputError, unknown
from excel_nn.xlsx import Area, Package, Rows

ENGINES = {
    "formulas": "FormulasEngine",
    "formualizer": "FormualizerEngine",
    "libreoffice": "LibreOfficeEngine",
    "excel": "ExcelEngine",
}
APPLICATIONS = ("libreoffice", "excel")


class Engine(Protocol):
    """Holds one workbook at a time, in memory. It never writes to the file that it came from."""

    def open(self, package: Package) -> None: ...

    def set(self, area: Area, rows: Rows) -> None: ...

    def calculate(self) -> None:
        """Compute formulas from their text. Stored values count only as the state of a circular formula."""

    def read(self, area: Area) -> Rows: ...

    def close(self) -> None: ...


def engine_name(name: str) -> str:
    if name.lower() not in ENGINES:
        raise InputError(f"There is {unknown('engine', name, ENGINES)}")
    return name.lower()


def start(name: str) -> closing[Engine]:
    # Imported on demand: `formulas` alone can take a second to load.
    name = engine_name(name)
    return closing(getattr(import_module(f"excel_nn.engines.{name}.engine"), ENGINES[name])())
