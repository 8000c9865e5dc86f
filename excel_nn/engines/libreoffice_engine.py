"""LibreOffice Calc, headless, with a private profile. It runs no macro and follows no link."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from excel_nn.errors import InputError
from excel_nn.xlsx import Area, CellError, Package, Rows

_USUAL_FOLDERS = ["/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program"]
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>{locale}</value></prop></item></oor:items>"""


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


def _end(process: subprocess.Popen[Any]) -> None:
    """End a process together with its children: soffice is only a launcher."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    with suppress(OSError):
        process.communicate()


class LibreOfficeEngine:
    def __init__(self, locale: str = "en-US") -> None:
        if not (found := installation()):
            raise InputError(
                "LibreOffice with its Python bridge was not found. On Debian, install libreoffice-calc and python3-uno."
            )
        office, python = found
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            profile = self._folder / "profile"
            (profile / "user").mkdir(parents=True)
            (profile / "user" / "registrymodifications.xcu").write_text(_SETTINGS.format(locale=locale))
            connection = f"pipe,name=excel-nn-{uuid.uuid4().hex};urp;"
            options = ["--headless", "--norestore", f"--accept={connection}"]
            self._office = subprocess.Popen(
                [office, f"-env:UserInstallation={profile.as_uri()}", *options],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"TMPDIR": str(self._folder)},
                start_new_session=True,
            )
            stack.callback(_end, self._office)
            self._bridge = subprocess.Popen(
                [python, "-I", str(Path(__file__).with_name("libreoffice_bridge.py")), connection],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,
            )
            stack.callback(_end, self._bridge)
            self._call("connect")
            self._cleanup = stack.pop_all()

    def _call(self, method: str, *arguments: object) -> Any:
        assert self._bridge.stdin and self._bridge.stdout
        try:
            print(json.dumps([method, arguments]), file=self._bridge.stdin, flush=True)
            answer = json.loads(self._bridge.stdout.readline())
        except (OSError, ValueError) as error:
            raise InputError("LibreOffice stopped answering.") from error
        if "failure" in answer:
            raise InputError(f"LibreOffice failed to {method}: {answer['failure']}")
        return answer["result"]

    def open(self, package: Package) -> None:
        copy = self._folder / f"{uuid.uuid4().hex}.xlsx"
        copy.write_bytes(package.content)
        self._call("open", copy.as_uri())

    def set(self, area: Area, rows: Rows) -> None:
        self._call("set", area, rows)

    def calculate(self) -> None:
        self._call("calculate")

    def read(self, area: Area) -> Rows:
        rows = self._call("read", area)
        return [[CellError(raw["error"]) if isinstance(raw, dict) else raw for raw in row] for row in rows]

    def saved(self) -> Package:
        """The workbook as LibreOffice itself saves it."""
        copy = self._folder / "saved.xlsx"
        self._call("save", copy.as_uri())
        return Package.open(copy)

    def close(self) -> None:
        # Asked to quit, it removes its pipes; whatever is left after that is killed.
        with self._cleanup, suppress(InputError, subprocess.TimeoutExpired):
            self._call("quit")
            self._office.wait(timeout=10)
