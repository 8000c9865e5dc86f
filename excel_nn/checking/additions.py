"""What people have added to a workbook of ours, or changed in it, other than its inputs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from excel_nn.checking.original import Original
from excel_nn.checking.report import counted
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.charts import chart_parts
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.ours import BLUEPRINT, SPEC
from excel_nn.xlsx.seal import is_sealed
from excel_nn.xlsx.styles import cells_styled

_MOST_CELLS_NAMED = 12
_OTHER_PARTS = {"comments": r"xl/.*comments?\d*\.xml", "pictures": r"xl/media/.*", "macros": r"xl/vbaProject\.bin"}


def _listed(what: str, cells: Iterable[Area]) -> Iterator[str]:
    by_sheet = defaultdict(list)
    for cell in sorted(cells):
        by_sheet[cell.sheet].append(cell.address())
    for sheet, addresses in by_sheet.items():
        more = f" and {len(addresses) - _MOST_CELLS_NAMED:,} more" * (len(addresses) > _MOST_CELLS_NAMED)
        yield f"{what} on '{sheet}': {', '.join(addresses[:_MOST_CELLS_NAMED])}{more}"


def additions(package: Package, original: Original, rebuilt: Package) -> Iterator[str]:
    """In words."""
    contents, found, names = Contents.of(package), original.differences, package.names

    def cells_of(wanted: Iterable[str]) -> set[Area]:
        return {
            cell for name in wanted if name in names for cell in original.scattered.get(name) or names[name].cells()
        }

    filled = {cell for cell, value in contents.values.items() if value != ""} | contents.formulas.keys()
    answers, inputs = filled & cells_of(["practice_blanks"]), cells_of(original.inputs)
    yield from _listed("practice answers", answers)
    yield from _listed("formulas in input cells (their values are kept)", inputs & contents.formulas.keys())
    if is_sealed(package) and not found:
        return
    if found:
        added = filled - set(map(found.moved, found.cells())) - cells_of([SPEC, BLUEPRINT])
        texts = {found.moved(cell): text for cell, text in found.texts.items()}
        reworded = [cell for cell, text in texts.items() if contents.values.get(cell) != text]
        yield from _listed("changed cells", [*reworded, *(change.cell for change in found.changes)])
    else:
        # Every cell that we write is centred in its height, and an untouched one is not.
        added = filled & {cell for cell, _ in cells_styled(package, lambda style: not style.is_centred_in_height)}
        yield f"any formula or text that was changed in place, which format {original.record.format} cannot tell"
    yield from _listed("added cells", added - answers - inputs)
    built_names = found.blueprint.names.keys() | {BLUEPRINT} if found else rebuilt.names.keys()
    if own_names := [name for _, name in package.definitions if name not in built_names and name[0] != "_"]:
        yield f"defined names: {', '.join(own_names)}"
    if (charts := len(chart_parts(package)) - len(found.blueprint.plots if found else chart_parts(rebuilt))) > 0:
        yield counted(charts, "added chart")
    yield from (
        what for what, part in _OTHER_PARTS.items() if any(map(re.compile(part, re.I).fullmatch, package.parts))
    )
    if not is_sealed(package):
        yield "any change to formats, widths or the names of sheets"
