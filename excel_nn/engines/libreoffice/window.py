"""A workbook in the user's own LibreOffice. It is opened if need be, and never saved or closed."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from excel_nn.basics.errors import InputError, closed_during_training
from excel_nn.engines.libreoffice.link import Link, end
from excel_nn.xlsx import Area, Rows, Value

_NO_WINDOW = "LibreOffice could not open a window. Where there is no screen, add --headless."


class LibreOfficeWindow:
    def __init__(self, path: Path) -> None:
        self._path = path
        with ExitStack() as stack:
            self._link = stack.enter_context(closing(Link()))
            # A LibreOffice that is running already takes these options over.
            launcher = self._link.launch("--norestore", "--nologo", f"--accept={self._link.connection}")
            if not self._link.connect(launcher):
                raise InputError(_NO_WINDOW)
            stack.callback(self._stop_listening)
            url = path.resolve().as_uri()
            if not self._link.call("attach", url):
                # With no screen LibreOffice starts all the same, unseen, and would hold the file for ever.
                if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
                    self._end_if_ours(launcher)
                    raise InputError(_NO_WINDOW)
                self._link.call("load", url, False)
            if self._link.call("is_read_only"):
                raise InputError(f"{path}: LibreOffice has it read-only. Is it open elsewhere, or write-protected?")
            self._link.call("calculate")
            self._cleanup = stack.pop_all()

    def _end_if_ours(self, launcher: subprocess.Popen[bytes]) -> None:
        try:
            launcher.wait(timeout=1)
        except subprocess.TimeoutExpired:
            with suppress(InputError, subprocess.TimeoutExpired):
                self._link.call("quit")
                launcher.wait(timeout=10)
            end(launcher)

    def _stop_listening(self) -> None:
        # With no LibreOffice left to take the option, the launcher would start a new one.
        with suppress(InputError, subprocess.TimeoutExpired):
            self._link.call("holds_book")
            self._link.launch(f"--unaccept={self._link.connection}").wait(timeout=10)

    @contextmanager
    def _while_open(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not self._is_open():
                raise closed_during_training(self._path) from error
            raise

    def _is_open(self) -> bool:
        try:
            return bool(self._link.call("holds_book"))
        except InputError:
            return False

    def _area(self, name: str) -> Area:
        return Area(*self._link.call("find", name))

    def values(self, name: str) -> list[Value]:
        with self._while_open():
            return [value for row in self._link.read(self._area(name)) for value in row]

    def show(self, edits: Mapping[str, Rows]) -> None:
        with self._while_open():
            self._link.call("show", [(self._area(name), rows) for name, rows in edits.items()])

    def finish(self) -> bool:
        return False

    def close(self) -> None:
        self._cleanup.close()
