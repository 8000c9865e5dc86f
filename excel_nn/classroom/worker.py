"""The process that opens hand-ins: a key and then a path on each line in, and what it finds, line by line, out."""

import faulthandler
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from formulas.functions import get_functions

from excel_nn.classroom.examiner import Examiner
from excel_nn.classroom.hand_in import open_hand_in
from excel_nn.classroom.key import Key
from excel_nn.errors import InputError
from excel_nn.locales import LANGUAGES


def _findings(examiner: Examiner, path: Path) -> Iterator[dict[str, Any]]:
    try:
        work = examiner.examine(open_hand_in(path))
    except InputError as error:
        yield {"error": str(error).removeprefix(f"{path}: ")}
        return
    if work is None:
        yield {"error": "it is not a hand-out of this key."}
        return
    yield {"code": work.student.code, "flags": list(map(asdict, work.flags)), "lenders": work.lenders}
    yield from ({"mark": vars(mark)} for mark in work.marks)


def _limit(most_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))


def _load_everything(examiner: Examiner) -> None:
    """All that is otherwise loaded when a file first needs it. SciPy comes with the rarer functions."""
    get_functions()
    import_module("openpyxl.formula.translate")
    for lang in LANGUAGES:
        examiner.form(lang)


def _say(finding: dict[str, Any]) -> None:
    # JSON in ASCII, and as bytes: no code page has a say.
    sys.stdout.buffer.write(json.dumps(finding).encode() + b"\n")
    sys.stdout.buffer.flush()


def _serve() -> None:
    orders = json.loads(sys.stdin.buffer.readline())
    _limit(orders["memory"])
    examiner = Examiner(Key.model_validate(orders["key"]))
    if orders["load_everything"]:
        _load_everything(examiner)
    _say({})
    for line in sys.stdin.buffer:
        # Should the supervisor be killed, an endless formula must not run on. This timer needs no turn from Python.
        faulthandler.dump_traceback_later(2 * orders["seconds"], exit=True)
        for finding in _findings(examiner, Path(json.loads(line))):
            _say(finding)
        faulthandler.cancel_dump_traceback_later()
        _say({})


if __name__ == "__main__":
    _serve()
