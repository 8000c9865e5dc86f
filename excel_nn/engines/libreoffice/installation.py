"""Where LibreOffice is on this computer, and how to run the Python that can import its `uno` module."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from excel_nn.engines.keeper import DETACHED

_BRIDGE = Path(__file__).with_name("bridge.py")
_ROOT = Path("/")


def find() -> tuple[str, str] | None:
    """The first `soffice` that has such a Python. Homebrew's, a script outside the application, has none beside it."""
    for folder in [Path(each) for each in os.get_exec_path() if each] + _usual_folders():
        office = folder / ("soffice.exe" if sys.platform == "win32" else "soffice")
        if os.access(office, os.X_OK):
            for python in _pythons(office.resolve().parent):
                if os.access(python, os.X_OK) and _can_run_the_bridge(python):
                    return str(office), str(python)
    return None


def how_to_install() -> str:
    if sys.platform == "win32":
        return "Install it from libreoffice.org, or add its 'program' folder to the PATH."
    if sys.platform == "darwin":
        return "Install it from libreoffice.org into the Applications folder."
    return "Install your system's packages: on Debian and Ubuntu, libreoffice-calc and python3-uno."


def bridge_command(python: str, connection: str) -> list[str]:
    # Not -I: LibreOffice's own `python` is a wrapper that points to `uno` through PYTHONPATH.
    return [python, "-s", "-B", str(_BRIDGE), connection]


def bridge_environment() -> dict[str, str]:
    """Without the settings of our own Python, whose libraries are for another version."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def _usual_folders() -> list[Path]:
    if sys.platform == "win32":
        roots = filter(None, map(os.environ.get, ["PROGRAMFILES", "PROGRAMFILES(X86)"]))
        return [Path(root, "LibreOffice", "program") for root in roots]
    if sys.platform == "darwin":
        return [root / "Applications/LibreOffice.app/Contents/MacOS" for root in (_ROOT, Path.home())]
    return sorted(_ROOT.glob("opt/libreoffice*/program"), reverse=True)


def _pythons(program_folder: Path) -> Iterator[Path]:
    if sys.platform == "win32":
        yield program_folder / "python.exe"
    elif sys.platform == "darwin":
        yield program_folder.parent / "Resources" / "python"
    else:
        yield program_folder / "python"
        yield _ROOT / "usr/bin/python3"


def _can_run_the_bridge(python: Path) -> bool:
    command = bridge_command(str(python), connection="none")
    return subprocess.run(command, input=b"", capture_output=True, env=bridge_environment(), **DETACHED).returncode == 0
