"""Talking to LibreOffice through the bridge script."""

import json
import os
import subprocess
import time
import uuid
from contextlib import suppress
from functools import cache
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.engines.keeper import DETACHED, kill
from excel_nn.engines.libreoffice.installation import bridge_command, bridge_environment, find, how_to_install
from excel_nn.engines.restarting import ApplicationDied
from excel_nn.xlsx import Area, CellError, Rows

_START_SECONDS = 60
# A launcher that has handed its options to a running LibreOffice ends at once.
_HANDOVER_SECONDS = 4
_DIED = "LibreOffice stopped answering."


@cache
def installation() -> tuple[str, str] | None:
    """LibreOffice and a Python that can import its `uno` module, which a virtual environment cannot."""
    return find()


def end(process: subprocess.Popen[Any]) -> None:
    kill(process.pid)
    with suppress(OSError):
        process.communicate()


class Link:
    def __init__(self) -> None:
        if not (found := installation()):
            raise InputError(f"LibreOffice with its Python bridge was not found. {how_to_install()}")
        self._office, python = found
        self.connection = f"pipe,name=excel-nn-{uuid.uuid4().hex};urp;"
        self._requests = 0
        # True after Ctrl-C in the middle of a call. The next call waits for that one, which may take for ever.
        self.is_waiting = False
        self._bridge = subprocess.Popen(
            bridge_command(python, self.connection),
            env=bridge_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            **DETACHED,
        )

    def launch(self, *options: str, **environment: str) -> subprocess.Popen[bytes]:
        silent: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        return subprocess.Popen([self._office, *options], env=os.environ | environment, **silent, **DETACHED)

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
        self.is_waiting = True
        try:
            self._bridge.stdin.write(json.dumps([self._requests, method, arguments]) + "\n")
            self._bridge.stdin.flush()
            # Ctrl-C may have left an earlier answer, or the end of one, unread.
            while (line := self._bridge.stdout.readline()) and not line.startswith(f'{{"request": {self._requests},'):
                pass
            answer = json.loads(line)
        except (OSError, ValueError) as error:
            raise ApplicationDied(_DIED) from error
        self.is_waiting = False
        if answer.get("died"):
            raise ApplicationDied(_DIED)
        if "failure" in answer:
            raise InputError(f"LibreOffice failed to {method}: {answer['failure']}")
        return answer["result"]

    def read(self, area: Area) -> Rows:
        rows = self.call("read", area)
        return [[CellError(raw["error"]) if isinstance(raw, dict) else raw for raw in row] for row in rows]

    def close(self) -> None:
        end(self._bridge)
