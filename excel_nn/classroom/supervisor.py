"""Hand-ins are untrusted, so they are marked in another process, which is replaced if one hangs or crashes it."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from excel_nn.classroom.key import Key
from excel_nn.errors import InputError

SECONDS_PER_FILE = 10
MEMORY_BYTES = 1_500_000_000
_SECONDS_TO_START = 300
# On Windows, Ctrl-C is noticed only between waits.
_LONGEST_WAIT = 0.2

Findings = list[dict[str, Any]]


class Supervisor:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._loads_everything = False

    def findings(self, path: Path) -> tuple[Findings, bool]:
        """What the worker said of a file, and whether it got to the end."""
        if self._process is None:
            self._start()
        findings, is_complete = self._ask(os.fspath(path), SECONDS_PER_FILE)
        if is_complete or self._loads_everything:
            return findings, is_complete
        # Most classes never need SciPy, so the first worker loads it late, and perhaps on this student's clock.
        self._loads_everything = True
        return self.findings(path)

    def _start(self) -> None:
        # -P keeps the current folder, where a student's numpy.py may lie, off the import path.
        command = [sys.executable, "-P", "-m", "excel_nn.classroom.worker"]
        paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(paths)}
        self._process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._lines = SimpleQueue()
        threading.Thread(target=_listen, args=(self._process.stdout, self._lines), daemon=True).start()
        orders = {"memory": MEMORY_BYTES, "seconds": SECONDS_PER_FILE, "load_everything": self._loads_everything}
        if not self._ask(orders | {"key": self._key.model_dump()}, _SECONDS_TO_START)[1]:
            raise InputError("The process that marks hand-ins did not start. Reinstall excel-nn.")

    def _ask(self, question: object, seconds: float) -> tuple[Findings, bool]:
        assert self._process and self._process.stdin
        answers, deadline = [], time.monotonic() + seconds
        with suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(question).encode() + b"\n")
            self._process.stdin.flush()
            while answer := json.loads(self._next_line(deadline)):
                answers.append(answer)
            return answers, True
        self.close()
        return answers, False

    def _next_line(self, deadline: float) -> bytes:
        """Empty, if the worker has ended or its time is up."""
        while time.monotonic() < deadline:
            with suppress(Empty):
                return self._lines.get(timeout=_LONGEST_WAIT)
        return b""

    def close(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.kill()
            with suppress(OSError):
                process.stdin.close()
            process.wait()


def _listen(pipe: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")
