"""`check` and `check_all`: which files, and how long each may take."""

import atexit
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from excel_nn.basics.child import Child
from excel_nn.basics.errors import InputError
from excel_nn.basics.files import PathLike, read_bytes, several
from excel_nn.checking.report import Checked, Counts, Request
from excel_nn.engines import engine_name
from excel_nn.teaching.problems import Problem

_LONGEST_LIMIT = 1_000_000
# Starting one takes longer than checking a small workbook, so they are kept for the next call.
_idle: list[Child] = []


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def check(
    book: PathLike, engines: Sequence[str] = (), *, strict: bool = False, time_limit: float | None = None
) -> Checked:
    """Recalculate one workbook, with `formulas` unless other engines are named. `strict` makes warnings fail.

    Past `time_limit` seconds it is undecided. With a limit of 0 there is none, and the work is done in this process.
    """
    with closing(_Checker(engines, strict, time_limit)) as checker:
        return checker.check(Path(book))


def check_all(
    places: Iterable[PathLike] | PathLike,
    engines: Sequence[str] = (),
    *,
    strict: bool = False,
    time_limit: float | None = None,
) -> list[Checked]:
    """Check workbooks and the workbooks under folders. One that cannot be read does not stop the others."""
    reports = []
    with closing(_Checker(engines, strict, time_limit)) as checker:
        for place in map(Path, several(places)):
            books = _workbooks_in(place) if place.is_dir() else [place]
            if not books:
                reports.append(Checked(place, "", {}, f"{place}: there is no .xlsx workbook in this folder."))
            for book in books:
                try:
                    reports.append(checker.check(book))
                except InputError as error:
                    reports.append(Checked(book, "", {}, str(error)))
    return reports


def _workbooks_in(folder: Path) -> list[Path]:
    # Excel keeps a lock file called ~$NAME beside an open workbook, and macOS one called ._NAME.
    found = folder.rglob("*.[xX][lL][sS][xXmM]")
    return sorted(path for path in found if not path.name.startswith(("~$", "._")) and not path.is_dir())


class _ThisProcess:
    """Answers as a child does."""

    is_alive = True

    def __init__(self) -> None:
        from excel_nn.checking.worker import Worker

        self._worker = Worker()

    def ask(self, request: Request | None) -> tuple[list[object], bool]:
        return list(self._worker.answer(request)), True


class _Checker:
    def __init__(self, engines: Sequence[str], strict: bool, time_limit: float | None) -> None:
        if time_limit is not None and not 0 <= time_limit <= _LONGEST_LIMIT:
            raise InputError(f"The time limit must be from 1 to {_LONGEST_LIMIT:,} seconds, or 0 for none.")
        self._engines, self._strict, self._limit = list(map(engine_name, several(engines))), strict, time_limit
        self._helper: Child | _ThisProcess | None = _ThisProcess() if time_limit == 0 else None

    def check(self, path: Path) -> Checked:
        request = Request(str(path), read_bytes(path), self._engines, self._strict, self._limit)
        while not (self._helper and self._helper.is_alive):
            try:
                self._helper = _idle.pop()
            except IndexError:
                self._helper = Child("excel_nn.checking.worker")
        answers, _ = self._helper.ask(request)
        if not answers:
            raise InputError("The process that checks workbooks did not start. Reinstall excel-nn.")
        if isinstance(answers[-1], Checked):
            return answers[-1]
        message = f"it was not done within {answers[-1]:g} seconds, or stopped the engine. --time-limit gives it longer"
        engines = self._engines or ["formulas"]
        problems = {engine: [Problem("", message, "unevaluated")] for engine in engines}
        return Checked(path, "", problems, counts=dict.fromkeys(engines, Counts()))

    def close(self) -> None:
        if self._helper and self._helper.is_alive and self._helper.ask(None)[1] and isinstance(self._helper, Child):
            _idle.append(self._helper)
