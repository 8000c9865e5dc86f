"""The process that opens hand-ins."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from excel_nn.basics.child import end_after, serve
from excel_nn.basics.errors import InputError
from excel_nn.classroom.examiner import Examiner
from excel_nn.classroom.hand_in import open_hand_in
from excel_nn.classroom.key import Key
from excel_nn.engines.formulas.calls import load_every_function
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
    load_every_function()
    import_module("openpyxl.formula.translate")
    for lang in LANGUAGES:
        examiner.form(lang)


class _Marker:
    def answer(self, question: dict[str, Any] | Path) -> Iterator[dict[str, Any]]:
        """The first question is its orders, and each later one a file."""
        if isinstance(question, dict):
            _limit(question["memory"])
            self._examiner, self._seconds = Examiner(Key.model_validate(question["key"])), question["seconds"]
            if question["load_everything"]:
                _load_everything(self._examiner)
            return
        end_after(self._seconds)
        # A file on which the marking itself breaks down is left for review, as one that never ends is.
        try:
            yield from _findings(self._examiner, question)
        except Exception:
            sys.exit(1)


if __name__ == "__main__":
    serve(_Marker().answer)
