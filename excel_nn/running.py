"""Setting a workbook's named inputs and reading its named results."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from excel_nn.engines import OpenBook, start
from excel_nn.engines.open_book import flatten
from excel_nn.errors import InputError
from excel_nn.files import PathLike, several, write_whole
from excel_nn.xlsx import Package, Value
from excel_nn.xlsx.seal import is_sealed, refuse_to_replace_work, seal

_BOOKKEEPING = ("excel_nn_record", "inputs_ok", "input_problem", "self_check_code")
_MOST_CELLS_UNASKED = 30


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

    One cell gives a scalar, a row or column a list, and a block a list of rows. With no `get`, it
    gives every name of up to 30 cells. `output` saves a copy with the new inputs and results.
    """
    package = Package.open(Path(book))
    edits = list(inputs.items() if isinstance(inputs, Mapping) else inputs)
    names = several(get) or [
        name
        for name, area in package.names.items()
        if name not in _BOOKKEEPING and area.height * area.width <= _MOST_CELLS_UNASKED
    ]
    areas = {name: package.area(name) for name in names}
    _refuse_to_overwrite_formulas(package, [name for name, _ in edits])
    destination = None if output is None else _destination(Path(book), Path(output), force)
    with start(engine) as started:
        opened = OpenBook(started, package)
        for name, value in edits:
            opened.set(name, _padded(package, name, value))
        if "input_problem" in package.names and (complaint := opened.values("input_problem")[0]):
            raise InputError(f"{package.label}: {complaint}")
        results: dict[str, Any] = {}
        for name, area in areas.items():
            values = opened.read(area) if min(area.height, area.width) > 1 else opened.values(name)
            results[name] = values[0] if len(values) == 1 else values
        if destination:
            copy = opened.snapshot()
            # A copy of somebody's edited workbook is their work too.
            write_whole(destination, (seal(copy) if is_sealed(package) else copy).zip())
    return results


def _padded(package: Package, name: str, values: object) -> list[Value]:
    """A table of ours that may have gaps takes a shorter list, and is emptied below it."""
    area, flat = package.area(name), flatten(values)
    missing = area.height * area.width - len(flat)
    is_ours = "excel_nn_record" in package.names
    return flat + [None] * missing if missing > 0 and is_ours and package.may_be_empty(area) else flat


def _refuse_to_overwrite_formulas(package: Package, names: list[str]) -> None:
    areas = {name: package.area(name) for name in names}
    formulas = {sheet: dict(package.formulas(sheet)) for sheet in {area.sheet for area in areas.values()}}
    for name, area in areas.items():
        if any(at in formulas[area.sheet] for at in area.positions()):
            raise InputError(f"{package.label}: {name} is computed by a formula, so it cannot be set.")


def _destination(book: Path, output: Path, force: bool) -> Path:
    path = output if output.suffix.lower() == ".xlsx" else output / book.name
    if not force:
        if path.exists() and path.samefile(book):
            raise InputError(f"{path}: this is the workbook being run. Choose another name with -o, or add --force.")
        refuse_to_replace_work(path)
    return path
