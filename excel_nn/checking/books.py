"""`check` and `check_all`: which files, by which engines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from excel_nn.checking.bench import Bench, has_libreoffice
from excel_nn.checking.portability import lint
from excel_nn.checking.report import Checked, Findings
from excel_nn.checking.stored import Recalculation
from excel_nn.engines import engine_name
from excel_nn.errors import InputError
from excel_nn.files import PathLike, several
from excel_nn.memory import collector_paused
from excel_nn.problems import Problem
from excel_nn.xlsx import Package
from excel_nn.xlsx.contents import Contents

if TYPE_CHECKING:
    from excel_nn.checking.original import Original

# `formulas` reads every cell of every range in Python. This many take it about half a minute.
_MOST_CELLS_READ = 30_000_000
_SEARCHED_RANGE = re.compile(r"(?<!INDEX\()_range(\d+)")


def check(book: PathLike, engines: Sequence[str] = (), *, strict: bool = False) -> Checked:
    """Recalculate one workbook, with `formulas` unless other engines are named. `strict` makes warnings fail."""
    with Bench() as bench:
        return _check(Path(book), list(map(engine_name, several(engines))), strict, bench)


def check_all(
    places: Iterable[PathLike] | PathLike, engines: Sequence[str] = (), *, strict: bool = False
) -> list[Checked]:
    """Check workbooks and the workbooks under folders. One that cannot be read does not stop the others."""
    reports, names = [], list(map(engine_name, several(engines)))
    with Bench() as bench:
        for place in map(Path, several(places)):
            books = _workbooks_in(place) if place.is_dir() else [place]
            if not books:
                reports.append(Checked(place, "", {}, f"{place}: there is no .xlsx workbook in this folder."))
            for book in books:
                try:
                    reports.append(_check(book, names, strict, bench))
                except InputError as error:
                    reports.append(Checked(book, "", {}, str(error)))
                    bench.close()  # An application may have hung on it.
    return reports


def _workbooks_in(folder: Path) -> list[Path]:
    # Excel keeps a lock file called ~$NAME beside an open workbook, and macOS one called ._NAME.
    found = folder.rglob("*.[xX][lL][sS][xXmM]")
    return sorted(path for path in found if not path.name.startswith(("~$", "._")) and not path.is_dir())


@collector_paused()
def _check(path: Path, engines: list[str], strict: bool, bench: Bench) -> Checked:
    package = Package.open(path)
    original = _original(package)
    chosen, notes = _chosen(engines, package, original)
    found = {engine: _findings(package, original, engine, bench) for engine in chosen}
    warnings = list(dict.fromkeys([*(it for each in found.values() for it in each.warnings), *lint(package)]))
    return Checked(
        path,
        original.template if original else "",
        {engine: each.problems + warnings * strict for engine, each in found.items()},
        counts={engine: each.counts for engine, each in found.items()},
        warnings=warnings * (not strict),
        notes=list(dict.fromkeys(notes + [note for each in found.values() for note in each.notes])),
    )


def _original(package: Package) -> "Original | None":
    has_our_names = {("", "excel_nn_record"), ("", "self_check_code")} & package.definitions.keys()
    if not has_our_names and "excel-nn" not in package.sheets:
        return None
    from excel_nn.checking.original import Original

    original = Original(package)
    if original.drawn.iterates and not package.iterates:
        raise InputError(f"{package.label}: it was saved with iterative calculation off. Switch that on and save.")
    return original


def _chosen(engines: list[str], package: Package, original: "Original | None") -> tuple[list[str], list[str]]:
    """Another engine takes the place of `formulas` where that cannot do the job."""
    contents, other, reason = Contents.of(package), "formulas", ""
    if package.iterates and contents.dependencies.circular:
        other, reason = "formualizer", "It is circular, and formulas cannot iterate"
    elif not engines and original and _has_exotic_changes(original) and has_libreoffice():
        other, reason = "libreoffice", "A formula has been rewritten with other functions"
    elif not engines and _cells_read(contents) > _MOST_CELLS_READ:
        other, reason = "formualizer", "Its ranges are too long for formulas"
    asked = engines or ["formulas"]
    notes = [f"{reason}, so {other} recalculated it."] if reason and "formulas" in asked else []
    return list(dict.fromkeys(other if name == "formulas" else name for name in asked)), notes


def _has_exotic_changes(original: "Original") -> bool:
    from excel_nn.checking.own import is_exotic

    return any(map(is_exotic, original.changes))


def _cells_read(contents: Contents) -> int:
    formulas = [each for cell, each in contents.formulas.items() if not each.spill or cell[1:3] == each.spill[1:3]]
    ranges = {shape: list(map(int, _SEARCHED_RANGE.findall(shape))) for shape in {each.shape for each in formulas}}
    return sum(each.reads[index].size for each in formulas for index in ranges[each.shape] if index < len(each.reads))


def _findings(package: Package, original: "Original | None", engine: str, bench: Bench) -> Findings:
    if original:
        from excel_nn.checking.own import OwnCheck

        return OwnCheck(package, original, engine, bench).findings()
    fresh = bench.open(engine, package).values_at(Contents.of(package).formulas)
    recalculation = Recalculation(package, engine, fresh, bench)
    idle = [] if fresh else [Problem("", "it has no formulas, so nothing was checked", "unevaluated")]
    return replace(recalculation.findings(needs_stored=True), warnings=recalculation.error_cells() + idle)
