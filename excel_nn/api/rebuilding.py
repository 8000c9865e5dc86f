"""From a workbook of ours, of any format, to one of today's with the same spec, weights and inputs."""

from collections.abc import Mapping
from typing import Any

from excel_nn.basics.errors import VerificationError
from excel_nn.checking.additions import additions
from excel_nn.checking.original import Original
from excel_nn.engines import Engine, OpenBook
from excel_nn.engines.open_book import rows_for
from excel_nn.engines.panel import Panel
from excel_nn.making.specs import recorded_lesson
from excel_nn.making.verifying import Made, make
from excel_nn.teaching.comparison import compare
from excel_nn.xlsx import Area, CellError, Package, Rows, Value
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.seal import is_sealed, seal
from excel_nn.xlsx.storing import reader_of, store


def rebuilt(old: Package, settings: Mapping[str, Any], engine: Engine) -> tuple[Made, list[str]]:
    """With what could not be carried over, in words. A setting wins over the input of the same name."""
    original = Original(old)
    made = make(original.template, recorded_lesson(original.record, old.label, settings), engine)
    new, lost, typed = made.package, list(additions(old, original, made.package)), dict[Area, Rows]()
    for name in (name for name in original.inputs if name not in settings):
        values = _values(old, original.scattered.get(name) or list(old.area(name).cells()) if name in old.names else [])
        if name in made.reference.inputs:
            was, now = original.inputs[name].rule, made.reference.inputs[name].rule
            values = [now.word_for(was.number_for(value)) for value in values]
        area = new.names.get(name)
        if not area or area.size != len(values) or any(isinstance(value, CellError) for value in values):
            lost.insert(0, f"the values of {name}, which do not fit the new workbook")
        elif values != _values(new, list(area.cells())):
            typed[area] = rows_for(name, values, area.size, area.width)
    memory = _memory(old, new) if new.iterates else {}
    if typed or any(memory.values()):
        book = OpenBook(engine, store(new, reader_of(Contents.of(new).values | memory), typed))
        new = book.snapshot()
        problems = compare(made.reference, book)
        lost += (f"results, since {problem.message}" for problem in problems[:1] if problem.kind == "input")
        if wrong := [problem for problem in problems if problem.kind != "input"]:
            raise VerificationError(f"on its present inputs its formulas disagree with NumPy. {wrong[0]}.")
        # Inputs that somebody typed are their work, which a later build must not replace.
        new = seal(new) if is_sealed(old) else new
    return made._replace(package=new), lost


def _values(package: Package, cells: list[Area]) -> list[Value]:
    contents = Contents.of(package)
    uncalculated = [cell for cell in cells if cell in contents.formulas and cell not in contents.values]
    with Panel(package, "formualizer") as panel:
        calculated = {cell: panel.read(cell, str(cell))[0][0] for cell in uncalculated}
    return [calculated[cell] if cell in calculated else contents.values.get(cell) for cell in cells]


def _memory(old: Package, new: Package) -> dict[Area, Value]:
    """What circular cells have learned. Each is named, or is the other half of a named one's latch."""
    formulas, circular = Contents.of(new).formulas, Contents.of(new).dependencies.circular
    memory: dict[Area, Value] = {}
    for name, area in new.names.items():
        if name in old.names and old.names[name].size == area.size:
            for cell, before in zip(area.cells(), old.names[name].cells(), strict=True):
                if cell in circular and cell in formulas[cell].reads:
                    latch = circular.intersection(formulas[cell].reads)
                    memory |= dict.fromkeys(latch, Contents.of(old).values.get(before, 0.0))
    return memory
