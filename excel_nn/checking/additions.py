"""What people have added to a workbook of ours, or changed in it, other than its inputs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from excel_nn.checking.original import Original
from excel_nn.checking.report import counted
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.charts import chart_parts
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.ours import BLANKS, BLUEPRINT, SPEC, blanks_behind
from excel_nn.xlsx.package import MAIN
from excel_nn.xlsx.seal import is_sealed
from excel_nn.xlsx.styles import cells_styled

_MOST_CELLS_NAMED = 12
_OTHER_PARTS = {"comments": r"xl/.*comments?\d*\.xml", "pictures": r"xl/media/.*", "macros": r"xl/vbaProject\.bin"}
_NAMESPACES = {"m": MAIN[1:-1]}
# Applications also write these elements empty or switched off.
_SHEET_FEATURES = {
    # Our own footer numbers the pages.
    "a print header or footer": "m:headerFooter/*[normalize-space()][not(contains(., '&P / &N'))]",
    "protection": "m:sheetProtection[@sheet='1' or @sheet='true']",
    "a filter": "m:autoFilter",
    "tables": "m:tableParts/*",
    "page breaks": "m:rowBreaks/* | m:colBreaks/*",
}
_PRINT_NAMES = {"a print area": "_xlnm.Print_Area", "print titles": "_xlnm.Print_Titles"}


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
    answers, inputs = filled & (set(blanks_behind(package, BLANKS)) or cells_of([BLANKS])), cells_of(original.inputs)
    yield from _listed("practice answers", answers)
    yield from _listed("formulas in input cells (their values are kept)", inputs & contents.formulas.keys())
    if is_sealed(package) and not found:
        return
    if found:
        added = filled - set(map(found.moved, found.cells())) - cells_of([SPEC, BLUEPRINT])
        changed = {change.cell for change in found.changes}
        changed |= {at for cell, text in found.texts.items() if contents.values.get(at := found.moved(cell)) != text}
        # A cell that has left its row or column, as a swapped heading has, goes back there.
        places = ((found.moved(cell), found.by_lines(cell)) for cell in found.cells())
        changed |= {place for now, due in places if now != due for place in (now, due)}
        yield from _listed("changed cells", changed)
        added -= changed
    else:
        # Every cell that we write is centred in its height, and an untouched one is not.
        added = filled & {cell for cell, _ in cells_styled(package, lambda style: not style.is_centred_in_height)}
        version = original.record.format
        yield f"any formula, text or fixed number that was changed in place, which format {version} cannot tell"
    yield from _listed("added cells", added - answers - inputs)
    built_names = found.blueprint.names.keys() | {BLUEPRINT} if found else rebuilt.names.keys()
    if own_names := [name for _, name in package.definitions if name not in built_names and name[0] != "_"]:
        yield f"defined names: {', '.join(own_names)}"
    if (charts := len(chart_parts(package)) - len(found.blueprint.plots if found else chart_parts(rebuilt))) > 0:
        yield counted(charts, "added chart")
    yield from (
        what for what, part in _OTHER_PARTS.items() if any(map(re.compile(part, re.I).fullmatch, package.parts))
    )
    yield from _beside_the_cells(package, rebuilt)
    if empty := sorted(package.sheets.keys() - {cell.sheet for cell in filled} - rebuilt.sheets.keys()):
        yield f"empty sheets: {', '.join(map(repr, empty))}"
    if not is_sealed(package):
        yield "any change to formats, layout, charts, validation, page setup or the names of sheets"


def _print_ranges(package: Package) -> dict[tuple[str, str], str]:
    return {
        key: text.rpartition("!")[2] for key, text in package.definitions.items() if key[1] in _PRINT_NAMES.values()
    }


def _beside_the_cells(package: Package, rebuilt: Package) -> Iterator[str]:
    """What we do not write, or not so."""
    ours = set(_print_ranges(rebuilt).values())
    printed = {key for key, cells in _print_ranges(package).items() if cells not in ours}
    for sheet, part in package.sheets.items():
        root = package.xml(part)
        links = (Area.parse(link.get("ref", ""), sheet) for link in root.iterfind(f"{MAIN}hyperlinks/*"))
        yield from _listed("hyperlinks", filter(None, links))
        found = [what for what, path in _SHEET_FEATURES.items() if root.xpath(path, namespaces=_NAMESPACES)]
        found += (what for what, name in _PRINT_NAMES.items() if (sheet, name) in printed)
        drawings = map(package.xml, package.linked("drawing", part).values())
        found += ["shapes or text boxes"] * any(drawing.find(".//{*}sp") is not None for drawing in drawings)
        yield from (f"{what} on '{sheet}'" for what in found)
    if package.xml("xl/workbook.xml").xpath("m:workbookProtection/@*[.='1' or .='true']", namespaces=_NAMESPACES):
        yield "the protection of the workbook"
