"""Checking one workbook: by which engines, and against what."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from excel_nn.basics.errors import InputError
from excel_nn.basics.memory import collector_paused
from excel_nn.checking.bench import Bench
from excel_nn.checking.portability import lint
from excel_nn.checking.report import Checked, Findings
from excel_nn.checking.stored import Recalculation
from excel_nn.engines.panel import has_libreoffice
from excel_nn.teaching.problems import Problem
from excel_nn.xlsx import Package
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.ours import is_ours

if TYPE_CHECKING:
    from excel_nn.checking.original import Original

# `formulas` reads every cell of every range in Python. This many take it about half a minute.
_MOST_CELLS_READ = 30_000_000
_SEARCHED_RANGE = re.compile(r"(?<!INDEX\()_range(\d+)")


@collector_paused()
def check_package(package: Package, engines: list[str], strict: bool, bench: Bench) -> Checked:
    original = _original(package)
    chosen, notes = _chosen(engines, package, original)
    found = {engine: _findings(package, original, engine, bench) for engine in chosen}
    warnings = list(dict.fromkeys([*(it for each in found.values() for it in each.warnings), *lint(package)]))
    return Checked(
        Path(package.label),
        original.template if original else "",
        {engine: each.problems + warnings * strict for engine, each in found.items()},
        counts={engine: each.counts for engine, each in found.items()},
        warnings=warnings * (not strict),
        notes=list(dict.fromkeys(notes + [note for each in found.values() for note in each.notes])),
    )


def _original(package: Package) -> "Original | None":
    if not is_ours(package):
        return None
    from excel_nn.checking.original import Original

    original = Original(package)
    if original.iterates and not package.iterates:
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

    is_broken = original.differences and original.differences.breaks
    return not is_broken and any(map(is_exotic, original.changes))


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
