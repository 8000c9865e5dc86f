"""Work that may hang or crash, done in another process.

The child keeps its own time, with a watchdog that needs neither Python's attention nor a living parent.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

_LONGEST_WAIT = 0.2


class Child:
    """Runs a module that calls `serve`."""

    def __init__(self, module: str) -> None:
        # A child that is ended cannot clear up after itself.
        self._scratch = tempfile.TemporaryDirectory(prefix="excel-nn-", ignore_cleanup_errors=True)
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        paths = [str(Path(sys.modules["excel_nn"].__path__[0]).parent), *map(os.path.abspath, inherited)]
        settings = {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(paths), "TMPDIR": self._scratch.name}
        self._parent = os.getpid()
        # -P keeps the current folder, where somebody's numpy.py may lie, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            # On Windows nobody can delete a folder in which a process stands.
            cwd=Path(sys.executable).anchor,
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._replies: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=_listen, args=(self._process.stdout, self._replies), daemon=True).start()

    @property
    def is_alive(self) -> bool:
        """Not so in a fork of its parent, which must start a child of its own."""
        return self._parent == os.getpid() and self._process.poll() is None

    def ask(self, question: object) -> tuple[list[Any], bool]:
        """Its answers, and whether it got to the end of them. If not, it is closed. What it raises is raised here."""
        assert self._process.stdin
        answers = []
        try:
            pickle.dump(question, self._process.stdin)
            self._process.stdin.flush()
            while (answer := self._next_reply()) is not None:
                answers.append(answer)
        except (OSError, EOFError):
            self.close()
            return answers, False
        except BaseException:
            self.close()
            raise
        if answers and isinstance(answers[-1], Exception):
            raise answers[-1]
        return answers, True

    def _next_reply(self) -> Any:
        while True:
            # On Windows, Ctrl-C is noticed only between waits.
            with suppress(Empty):
                if (reply := self._replies.get(timeout=_LONGEST_WAIT)) is EOFError:
                    raise EOFError
                return reply

    def close(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with self._scratch, suppress(OSError):
            self._process.stdin.close()


def _listen(pipe: IO[bytes], replies: SimpleQueue[Any]) -> None:
    try:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                replies.put(pickle.load(pipe))
    finally:
        replies.put(EOFError)


def end_after(seconds: float) -> None:
    """In a child: end the process unless the question is answered by then."""
    faulthandler.dump_traceback_later(seconds, exit=True)


def serve(answer: Callable[[Any], Iterable[object]]) -> None:
    # Whatever a library prints must not get among the replies.
    with os.fdopen(os.dup(1), "wb") as replies, suppress(EOFError):
        os.dup2(2, 1)

        def reply(message: object) -> None:
            replies.write(pickle.dumps(message))
            replies.flush()

        while True:
            question = pickle.load(sys.stdin.buffer)
            try:
                for message in answer(question):
                    reply(message)
            except MemoryError:
                return
            except Exception as error:
                reply(error)
            faulthandler.cancel_dump_traceback_later()
            reply(None)
