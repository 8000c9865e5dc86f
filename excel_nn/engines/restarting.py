"""An engine in another application, which may die at any moment."""

from collections.abc import Callable
from typing import Generic, TypeVar

from excel_nn.basics.errors import InputError
from excel_nn.engines.base import Engine
from excel_nn.xlsx import Area, Package, Rows

Application = TypeVar("Application", bound=Engine)
Result = TypeVar("Result")


class ApplicationDied(InputError):
    """The application has crashed, or someone has ended it."""


class RestartingEngine(Generic[Application]):
    """A call that finds the application dead starts it again, once, with the workbook and the edits so far.

    A second death in the same call is an error. The engine can still be used after it.
    """

    def __init__(self, start: Callable[[], Application]) -> None:
        self._start = start
        self._application: Application | None = start()
        self._package: Package | None = None
        # The edits that each calculation saw, and those made since the last.
        self._calculated: list[dict[Area, Rows]] = []
        self._pending: dict[Area, Rows] = {}

    def open(self, package: Package) -> None:
        self._package, self._calculated, self._pending = None, [], {}
        self._call(lambda application: application.open(package))
        self._package = package

    def set(self, area: Area, rows: Rows) -> None:
        self._call(lambda application: application.set(area, rows))
        self._pending.pop(area, None)  # The latest of overlapping edits must be made last.
        self._pending[area] = rows

    def calculate(self) -> None:
        self._call(lambda application: application.calculate())
        edits, self._pending = self._pending, {}
        # Only circular formulas remember earlier calculations. For the others the last one is enough.
        if self._calculated and self._package and not self._package.iterates:
            edits = {area: rows for area, rows in self._calculated.pop().items() if area not in edits} | edits
        self._calculated.append(edits)

    def read(self, area: Area) -> Rows:
        return self._call(lambda application: application.read(area))

    def close(self) -> None:
        application, self._application = self._application, None
        if application:
            application.close()

    @property
    def application(self) -> Application:
        if not self._application:
            self._application = self._start()
            try:
                self._restore(self._application)
            except BaseException:
                # With only some of the edits it would give wrong numbers.
                self.close()
                raise
        return self._application

    def _restore(self, application: Application) -> None:
        if self._package:
            application.open(self._package)
        for edits in self._calculated:
            for area, rows in edits.items():
                application.set(area, rows)
            application.calculate()
        for area, rows in self._pending.items():
            application.set(area, rows)

    def _call(self, request: Callable[[Application], Result]) -> Result:
        try:
            return request(self.application)
        except ApplicationDied:
            self.close()
        try:
            return request(self.application)
        except ApplicationDied as error:
            self.close()
            raise InputError(f"{error} It was started again, and stopped again.") from error
