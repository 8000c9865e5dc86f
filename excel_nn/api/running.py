"""Setting a workbook's named inputs and reading its named results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import PathLike, several, workbook_path, write_whole
from excel_nn.engines.open_book import flatten, rows_for
from excel_nn.engines.panel import Panel
from excel_nn.xlsx import Area, Package, Value
from excel_nn.xlsx.ours import BLUEPRINT, SPEC, blanks_behind, is_ours
from excel_nn.xlsx.seal import is_sealed, refuse_to_replace_work, seal

_BOOKKEEPING = (SPEC, BLUEPRINT, "inputs_ok", "input_problem", "self_check_code", "practice_")
_MOST_CELLS_UNASKED = 30
# LibreOffice saves a typed TRUE or FALSE as a formula.
_CONSTANTS = ("TRUE()", "FALSE()")


class Workbook:
    """A workbook in an engine. `book[name] = values` sets cells, and `book[name]` gives their fresh values.

    A name may also be an address such as "Sheet1!B2". The file is never changed.
    """

    def __init__(self, panel: Panel) -> None:
        self._panel, self._package = panel, panel.package
        self._formulas_on = cache(
            lambda sheet: {at for at, text in panel.package.formulas(sheet) if text not in _CONSTANTS}
        )

    def __setitem__(self, name: str, values: object) -> None:
        if blanks := blanks_behind(self._package, name):
            for blank, (value,) in zip(blanks, rows_for(name, values, len(blanks), 1), strict=True):
                self[blank.absolute()] = value
            return
        area = self._package.area(name)
        if not self._formulas_on(area.sheet).isdisjoint(area.positions()):
            raise InputError(f"{self._package.label}: {name} is computed by a formula, so it cannot be set.")
        self._panel.set(name, _in_words(self._package, area, _padded(self._package, name, values)))

    def __getitem__(self, name: str) -> Any:
        """One cell gives a scalar, a row or column a list, and a block a list of rows."""
        if blanks := blanks_behind(self._package, name):
            return [self[blank.absolute()] for blank in blanks]
        area = self._package.area(name)
        rows = self._panel.read(area, name)
        return rows[0][0] if area.size == 1 else rows if min(area.height, area.width) > 1 else flatten(rows)


@contextmanager
def open_workbook(book: PathLike, engine: str = "formulas") -> Iterator[Workbook]:
    """Another engine steps in where this one cannot be trusted with a result."""
    with Panel(Package.open(Path(book)), engine) as panel:
        yield Workbook(panel)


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
    destination = None if output is None else _destination(Path(book), package, Path(output), force)
    with Panel(package, engine) as panel:
        workbook = Workbook(panel)
        for name, value in inputs.items() if isinstance(inputs, Mapping) else inputs:
            workbook[name] = value
        if "input_problem" in package.names and (complaint := workbook["input_problem"]):
            raise InputError(f"{package.label}: {complaint}")
        results = {name: workbook[name] for name in names}
        if destination:
            copy = panel.snapshot()
            # A copy of somebody's edited workbook is their work too.
            write_whole(destination, (seal(copy) if is_sealed(package) else copy).zip())
    return results


def _padded(package: Package, name: str, values: object) -> list[Value]:
    """A table of ours that may have gaps takes a shorter list, and is emptied below it."""
    area, flat = package.area(name), flatten(values)
    if not (len(flat) <= area.size and is_ours(package) and package.may_be_empty(area)):
        return flat
    rows = values.tolist() if hasattr(values, "tolist") else values
    widths = {len(row) for row in rows if isinstance(row, list | tuple)} if isinstance(rows, list | tuple) else set()
    # Values that ran on into the next row would be taken for other columns.
    if (
        area.width > 1
        and (len(flat) % area.width or widths - {area.width})
        and any(it not in (None, "") for it in flat)
    ):
        hint = " For whole rows of the table, set table_rows." * (
            name == "new_samples" and "table_rows" in package.names
        )
        raise InputError(f'{package.label}: {name} takes {area.width} values in each row. Write "" for a gap.{hint}')
    return flat + [None] * (area.size - len(flat))


def _in_words(package: Package, area: Area, values: list[Value]) -> list[Value]:
    """A choice of ours takes a word's number, and shows the word."""
    if area.size > 1 or BLUEPRINT not in package.names or not package.offers_words(area):
        return values
    from excel_nn.teaching.record import read_record

    blueprint = read_record(package).blueprint
    rules = (it.rule for name, it in blueprint.inputs.items() if package.names.get(name) == area) if blueprint else ()
    return next(([rule.word_for(value) for value in values] for rule in rules), values)


def _destination(book: Path, package: Package, output: Path, force: bool) -> Path:
    suffix = package.suffix
    path = output if output.suffix.lower() == suffix else workbook_path(output, book.with_suffix(suffix).name)
    if path.suffix.lower() != suffix:
        raise InputError(
            f"{path}: Excel would refuse this name, since the workbook is an {suffix} file. "
            f"Call the copy {path.with_suffix(suffix).name}."
        )
    if not force:
        if path.exists() and path.samefile(book):
            raise InputError(f"{path}: this is the workbook being run. Choose another name with -o, or add --force.")
        refuse_to_replace_work(path)
    return path
