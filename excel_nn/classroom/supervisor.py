"""Hand-ins are untrusted, so they are marked in another process, which is replaced if one hangs or crashes it."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from excel_nn.classroom.key import Key
from excel_nn.errors import InputError

SECONDS_PER_FILE = 10
MEMORY_BYTES = 1_500_000_000
_SECONDS_TO_START = 120


class Supervisor:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._process: subprocess.Popen[str] | None = None

    def findings(self, path: Path) -> tuple[list[dict[str, Any]], bool]:
        """What the worker said of a file, and whether it got to the end."""
        if self._process is None:
            self._start()
        return self._ask(os.fspath(path), SECONDS_PER_FILE)

    def _start(self) -> None:
        # -P keeps the current folder, where a student's numpy.py may lie, off the import path.
        command = [sys.executable, "-P", "-m", "excel_nn.classroom.worker", str(MEMORY_BYTES)]
        paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(paths)}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(command, env=environment, text=True, **pipes)
        if not self._ask(self._key.model_dump(), _SECONDS_TO_START)[1]:
            raise InputError("The process that marks hand-ins did not start. Reinstall excel-nn.")

    def _ask(self, question: object, seconds: float) -> tuple[list[dict[str, Any]], bool]:
        process, answers = self._process, []
        assert process and process.stdin and process.stdout
        watchdog = threading.Timer(seconds, process.kill)
        watchdog.start()
        try:
            with suppress(OSError, ValueError):
                print(json.dumps(question), file=process.stdin, flush=True)
                while answer := json.loads(process.stdout.readline()):
                    answers.append(answer)
                return answers, True
        finally:
            watchdog.cancel()
        self.close()
        return answers, False

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError):
                process.communicate()
