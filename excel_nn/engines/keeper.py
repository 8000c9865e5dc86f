"""A small process that ends an application of ours and removes its folder, even if its owner is killed.

The owner's end of the keeper's input closes however the owner ends, and whatever the application is busy with. This
file is also the keeper's script, so it imports only the standard library.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

# Options for a child that Ctrl-C must not reach: after Ctrl-C its owner still has things to write.
if sys.platform == "win32":
    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}

_SECONDS_TO_REMOVE = 5


def kill(pid: int) -> None:
    """End a process together with its children, since it may be only a launcher."""
    if sys.platform == "win32":
        taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True, **DETACHED)
        fatal = signal.SIGTERM
    else:
        fatal = signal.SIGKILL
        with suppress(OSError):
            os.killpg(pid, fatal)
    # It may lead no group, or taskkill may have been refused.
    with suppress(OSError):
        os.kill(pid, fatal)


class Keeper:
    def __init__(self, pid: int, folder: Path) -> None:
        command = [sys.executable, "-I", "-S", __file__, str(pid), str(folder)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **DETACHED
        )

    def close(self) -> None:
        # Closing the pipe would not do while a fork of this process holds it too.
        self._process.communicate(b"\n")


def _keep(pid: int, folder: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        # Windows soon gives a free number to another process, but not while a handle to this one is open.
        _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    sys.stdin.readline()
    kill(pid)
    # A dying process holds its files for a moment.
    deadline = time.monotonic() + _SECONDS_TO_REMOVE
    shutil.rmtree(folder, ignore_errors=True)
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _keep(int(sys.argv[1]), Path(sys.argv[2]))
