"""The process in which workbooks are checked, so that one which never ends costs only its time limit."""

from collections.abc import Iterator

from excel_nn.basics.child import end_after, serve
from excel_nn.basics.errors import InputError
from excel_nn.basics.memory import collect_seldom
from excel_nn.checking.bench import Bench
from excel_nn.checking.one_book import check_package
from excel_nn.checking.report import Checked, Request
from excel_nn.xlsx import Package

SECONDS, FORMULAS_PER_FURTHER_SECOND = 60, 1000


class Worker:
    def __init__(self) -> None:
        self._bench = Bench()

    def answer(self, request: Request | None) -> Iterator[float | Checked]:
        """The time limit, and then the report. No request means that the applications can be closed."""
        if request is None:
            self._bench.close()
            return
        package = Package.unzip(request.content, request.label)
        formulas = sum(part.count(b"<f>") + part.count(b"<f ") for part in package.parts.values())
        usual = (SECONDS + formulas // FORMULAS_PER_FURTHER_SECOND) * max(1, len(request.engines))
        limit = usual if request.time_limit is None else request.time_limit
        yield limit
        if limit:
            end_after(limit)
        try:
            yield check_package(package, request.engines, request.strict, self._bench)
        except MemoryError:
            raise
        except Exception as error:
            self._bench.close()  # An application may have hung on it.
            # An engine knows no file's name, and a library may raise anything on a workbook that is strange to it.
            cause = str(error) if isinstance(error, InputError) else f"it could not be checked: {error!r}"
            raise InputError(f"{request.label}: {cause.removeprefix(f'{request.label}: ')}") from error


if __name__ == "__main__":
    collect_seldom()
    serve(Worker().answer)
