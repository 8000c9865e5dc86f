"""The engines of one run. LibreOffice starts once, however many workbooks need it."""

from contextlib import ExitStack

from excel_nn.engines import Engine, OpenBook, start
from excel_nn.xlsx import Package
from excel_nn.xlsx.isolation import isolated


class Bench(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str, Engine] = {}

    def open(self, name: str, package: Package) -> OpenBook:
        """In place of the engine's last one. It gets no link to follow, and no stored result but a circle's state."""
        if name not in self._running:
            self._running[name] = self.enter_context(start(name))
        engine = self._running[name]
        return OpenBook(engine, isolated(package, without_results=name != "formulas" and not package.iterates))

    def close(self) -> None:
        self._running.clear()
        super().close()
