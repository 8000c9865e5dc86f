"""Finding LibreOffice, and talking to it through the bridge script."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from excel_nn.errors import InputError
from excel_nn.xlsx import Area, CellError, Rows

_USUAL_FOLDERS = ["/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program"]
_START_SECONDS = 60
# A launcher that has handed its options to a running LibreOffice ends at once.
_HANDOVER_SECONDS = 4


@cache
def installation() -> tuple[str, str] | None:
    """LibreOffice and a Python that can import its `uno` module, which a virtual environment cannot."""
    office = shutil.which("soffice", path=os.pathsep.join([*os.get_exec_path(), *_USUAL_FOLDERS]))
    if not office:
        return None
    folder = Path(office).resolve().parent
    for candidate in (folder / "python", folder.parent / "Resources" / "python", "/usr/bin/python3"):
        python = shutil.which(str(candidate))
        if python and subprocess.run([python, "-I", "-c", "import uno"], capture_output=True).returncode == 0:
            return office, python
    return None


def end(process: subprocess.Popen[Any]) -> None:
    """End a process together with its children: soffice is only a launcher."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    with suppress(OSError):
        process.communicate()


class Link:
    """The bridge ends a LibreOffice that it `owns` if this process is killed."""

    def __init__(self, owns: bool) -> None:
        if not (found := installation()):
            raise InputError(
                "LibreOffice with its Python bridge was not found. On Debian, install libreoffice-calc and python3-uno."
            )
        self._office, python = found
        self.connection = f"pipe,name=excel-nn-{uuid.uuid4().hex};urp;"
        self._requests = 0
        self._bridge = subprocess.Popen(
            [python, "-I", str(Path(__file__).with_name("libreoffice_bridge.py")), self.connection, str(int(owns))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )

    def launch(self, *options: str, **environment: str) -> subprocess.Popen[bytes]:
        silent: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        return subprocess.Popen(
            [self._office, *options], env=os.environ | environment, start_new_session=True, **silent
        )

    def connect(self, launcher: subprocess.Popen[bytes]) -> bool:
        deadline = time.monotonic() + _START_SECONDS
        while not self.call("connect"):
            if launcher.poll() is not None:
                deadline = min(deadline, time.monotonic() + _HANDOVER_SECONDS)
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        return True

    def call(self, method: str, *arguments: object) -> Any:
        assert self._bridge.stdin and self._bridge.stdout
        self._requests += 1
        try:
            self._bridge.stdin.write(json.dumps([self._requests, method, arguments]) + "\n")
            self._bridge.stdin.flush()
            # Ctrl-C may have left an earlier answer, or the end of one, unread.
            while (line := self._bridge.stdout.readline()) and not line.startswith(f'{{"request": {self._requests},'):
                pass
            answer = json.loads(line)
        except (OSError, ValueError) as error:
            raise InputError("LibreOffice stopped answering.") from error
        if "failure" in answer:
            raise InputError(f"LibreOffice failed to {method}: {answer['failure']}")
        return answer["result"]

    def read(self, area: Area) -> Rows:
        rows = self.call("read", area)
        return [[CellError(raw["error"]) if isinstance(raw, dict) else raw for raw in row] for row in rows]

    def close(self) -> None:
        end(self._bridge)
