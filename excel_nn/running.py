"""Setting a workbook's named inputs and reading its named results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from excel_nn.engines import OpenBook, start
from excel_nn.engines.open_book import flatten
from excel_nn.errors import InputError
from excel_nn.files import PathLike, several, workbook_path, write_whole
from excel_nn.xlsx import Package, Value, why_unevaluated
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.seal import is_sealed, refuse_to_replace_work, seal

_BOOKKEEPING = ("excel_nn_record", "inputs_ok", "input_problem", "self_check_code", "practice_")
_MOST_CELLS_UNASKED = 30


class Workbook:
    """A workbook in an engine. `book[name] = values` sets cells, and `book[name]` gives their fresh values.

    A name may also be an address such as "Sheet1!B2". The file is never changed.
    """

    def __init__(self, opened: OpenBook) -> None:
        self.opened, self._package = opened, opened.package
        self._formulas_on = cache(lambda sheet: {at for at, _ in opened.package.formulas(sheet)})

    def __setitem__(self, name: str, values: object) -> None:
        area = self._package.area(name)
        if not self._formulas_on(area.sheet).isdisjoint(area.positions()):
            raise InputError(f"{self._package.label}: {name} is computed by a formula, so it cannot be set.")
        self.opened.set(name, _padded(self._package, name, values))

    def __getitem__(self, name: str) -> Any:
        """One cell gives a scalar, a row or column a list, and a block a list of rows."""
        area, flat = self._package.area(name), self.opened.values(name)
        if reason := next(filter(None, (why_unevaluated(value) for value in flat)), ""):
            raise InputError(f"{self._package.label}: could not evaluate {name}: {reason}. Try another engine.")
        return flat[0] if area.size == 1 else self.opened.read(area) if min(area.height, area.width) > 1 else flat


@contextmanager
def open_workbook(book: PathLike, engine: str = "formulas") -> Iterator[Workbook]:
    """`formulas` cannot iterate, so formualizer takes its place for a circular workbook."""
    package = Package.open(Path(book))
    with start("formualizer" if package.iterates and engine == "formulas" else engine) as started:
        yield Workbook(OpenBook(started, package))


def run(
    book: PathLike,
    inputs: Mapping[str, Any] | Iterable[tuple[str, Any]] = (),
    get: Sequence[str] = (),
    *,
    engine: str = "formualizer",
    output: PathLike | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Set the inputs in order, recalculate, and give the value of each name in `get`.

    With no `get`, it gives every name of up to 30 cells. `output` saves a copy with the new inputs and results.
    """
    package = Package.open(Path(book))
    names = several(get) or [
        name
        for name, area in package.names.items()
        if not name.startswith(_BOOKKEEPING) and area.size <= _MOST_CELLS_UNASKED
    ]
    destination = None if output is None else _destination(Path(book), Path(output), force)
    with start(engine) as started:
        workbook = Workbook(OpenBook(started, package))
        for name, value in inputs.items() if isinstance(inputs, Mapping) else inputs:
            workbook[name] = value
        if "input_problem" in package.names and (complaint := workbook["input_problem"]):
            raise InputError(f"{package.label}: {complaint}")
        results = {name: workbook[name] for name in names}
        if destination:
            _refuse_to_store_unevaluated(workbook.opened, engine)
            copy = workbook.opened.snapshot()
            # A copy of somebody's edited workbook is their work too.
            write_whole(destination, (seal(copy) if is_sealed(package) else copy).zip())
    return results


def _padded(package: Package, name: str, values: object) -> list[Value]:
    """A table of ours that may have gaps takes a shorter list, and is emptied below it."""
    area, flat = package.area(name), flatten(values)
    missing = area.size - len(flat)
    is_ours = "excel_nn_record" in package.names
    return flat + [None] * missing if missing > 0 and is_ours and package.may_be_empty(area) else flat


def _refuse_to_store_unevaluated(book: OpenBook, engine: str) -> None:
    """An engine's #NAME? must not take the place of a value that Excel knew."""
    for cell, error in book.errors():
        if error.code == "#NAME?" and Contents.of(book.package).values.get(cell) != error:
            raise InputError(
                f"{book.package.label}: {engine} cannot evaluate {cell}, so no copy was written. Try another --engine."
            )


def _destination(book: Path, output: Path, force: bool) -> Path:
    path = workbook_path(output, book.name)
    if not force:
        if path.exists() and path.samefile(book):
            raise InputError(f"{path}: this is the workbook being run. Choose another name with -o, or add --force.")
        refuse_to_replace_work(path)
    return path
