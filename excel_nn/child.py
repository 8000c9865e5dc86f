"""Work that may hang or crash, done in another process.

The child keeps its own time, with a watchdog that needs neither Python's attention nor a living parent.
"""

import faulthandler
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


class Child:
    """Runs a module that calls `serve`."""

    def __init__(self, module: str, *arguments: str) -> None:
        # A child that is ended cannot clear up after itself.
        self._scratch = tempfile.TemporaryDirectory(prefix="excel-nn-", ignore_cleanup_errors=True)
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        paths = [str(Path(sys.modules["excel_nn"].__path__[0]).parent), *map(os.path.abspath, inherited)]
        settings = {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(paths), "TMPDIR": self._scratch.name}
        self._parent = os.getpid()
        # -P keeps the current folder, where somebody's numpy.py may lie, off the import path.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            # On Windows nobody can delete a folder in which a process stands.
            cwd=Path(sys.executable).anchor,
            env=os.environ | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    @property
    def is_alive(self) -> bool:
        """Not so in a fork of its parent, which must start a child of its own."""
        return self._parent == os.getpid() and self._process.poll() is None

    def ask(self, question: object) -> tuple[list[Any], bool]:
        """Its answers, and whether it got to the end of them. If not, it is closed. What it raises is raised here."""
        questions, replies, answers = self._process.stdin, self._process.stdout, []
        assert questions and replies
        try:
            pickle.dump(question, questions)
            questions.flush()
            while (answer := pickle.load(replies)) is not None:
                answers.append(answer)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            return answers, False
        except BaseException:
            self.close()
            raise
        if answers and isinstance(answers[-1], Exception):
            raise answers[-1]
        return answers, True

    def close(self) -> None:
        self._process.kill()
        with self._scratch, suppress(OSError, ValueError):
            self._process.communicate()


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
