"""How long LibreOffice takes to follow an edit, beside a plain unrolled training table with as many formulas."""

import io
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import openpyxl
from mutants import refreshed

from excel_nn.engines import start
from excel_nn.xlsx import Area, Package

SHIPPED = Path(__file__).parent.parent / "workbooks" / "en"
EDITS, ROUNDS = 7, 5
# The first of these that a workbook has is the input on which most of it depends.
INPUTS = ("steepness", "learning_rate", "sigma", "data_y", "new_samples", "inputs", "sigmoid_trial_baseline")


def plain_table(formulas: int) -> Package:
    """One sigmoid neuron with two inputs, a step a row. Its learning rate is in A1."""
    book = openpyxl.Workbook()
    book.active.append([0.5, None, None, 0.1, 0.2, 0.3])
    for row in range(2, max(1, round(formulas / 6)) + 2):
        up = row - 1
        weights = [f"=D{up}+$A$1*I{row}*A{row}", f"=E{up}+$A$1*I{row}*B{row}", f"=F{up}+$A$1*I{row}"]
        passes = [f"=SUMPRODUCT(A{row}:B{row},D{up}:E{up})+F{up}", f"=1/(1+EXP(-G{row}))", f"=C{row}-H{row}"]
        book.active.append([row % 2, row // 2 % 2, int(row % 4 == 3), *weights, *passes])
    book.save(content := io.BytesIO())
    return refreshed(Package.unzip(content.getvalue()))


def seconds_per_edit(engine, package: Package, cell: Area) -> float:
    """Every formula that the edit touches is calculated, not only those on the screen."""
    engine.open(package)
    ((value,),), times = engine.read(cell), []
    for number in range(1, EDITS + 1):
        began = time.perf_counter()
        engine.link.call("show", [[cell, [[(value or 1) * (1 + number / 100)]]]])
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def edit_times() -> Iterator[tuple[str, float, float]]:
    with start("libreoffice") as engine:
        for path in sorted(SHIPPED.glob("*.xlsx")):
            package = Package.open(path)
            count = sum(1 for sheet in package.sheets for _ in package.formulas(sheet))
            cell = next(next(package.names[name] for name in INPUTS if name in package.names).cells())
            both = (package, cell), (plain_table(count), Area.cell("Sheet", 1, 1))
            rounds = [[seconds_per_edit(engine, *each) for each in both] for _ in range(ROUNDS)]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            yield f"An edit in {path.stem}, {count:,} formulas", ours, theirs
