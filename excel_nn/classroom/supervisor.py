"""Hand-ins are untrusted, so they are marked in another process, which is replaced if one hangs or crashes it."""

from pathlib import Path
from typing import Any

from excel_nn.basics.child import Child
from excel_nn.basics.errors import InputError
from excel_nn.classroom.key import Key

SECONDS_PER_FILE = 10
MEMORY_BYTES = 1_500_000_000

Findings = list[dict[str, Any]]


class Supervisor:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._worker: Child | None = None
        self._loads_everything = False

    def findings(self, path: Path) -> tuple[Findings, bool]:
        """What the worker said of a file, and whether it got to the end."""
        if not (self._worker and self._worker.is_alive):
            self._worker = Child("excel_nn.classroom.worker")
            orders = {"memory": MEMORY_BYTES, "seconds": SECONDS_PER_FILE, "load_everything": self._loads_everything}
            if not self._worker.ask(orders | {"key": self._key.model_dump()})[1]:
                raise InputError("The process that marks hand-ins did not start. Reinstall excel-nn.")
        findings, is_complete = self._worker.ask(path.absolute())
        if is_complete or self._loads_everything:
            return findings, is_complete
        # Most classes never need SciPy, so the first worker loads it late, and perhaps on this student's clock.
        self._loads_everything = True
        return self.findings(path)

    def close(self) -> None:
        if self._worker:
            self._worker.close()
