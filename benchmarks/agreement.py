"""How `check` and `run` fare on workbooks that Excel saved, whose stored values are its own answers.

python benchmarks/agreement.py FOLDER...
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import excel_nn
from excel_nn.engines import OpenBook, start
from excel_nn.engines.panel import has_libreoffice
from excel_nn.engines.trust import STAND_INS
from excel_nn.engines.vouching import Results
from excel_nn.xlsx import CellError, Package
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.isolation import is_volatile, isolated
from excel_nn.xlsx.package import MAIN


def believed(name: str, engine, package: Package) -> Counter:
    """What `run` would print from this engine if the file had no stored value to go by."""
    contents, blank = Contents.of(package), isolated(package, without_results=True)
    results = Results(name, OpenBook(engine, blank), blank)
    dependencies, tally = contents.dependencies, Counter()
    volatile = [cell for cell, each in contents.formulas.items() if is_volatile(each.shape)]
    doubts = results.doubtful(contents.formulas)
    refused = dependencies.downstream([*doubts, *volatile, *(results.opaque if doubts else ())])
    for cell in contents.formulas.keys() & contents.values.keys():
        value, stored = results.values.get(cell), contents.values[cell]
        operands = (contents.values.get(it) for area in contents.formulas[cell].reads for it in area.cells())
        if cell in refused:
            tally["not believed"] += 1
        elif same(value, stored, operands) or type(value) is type(stored) is CellError:
            tally["believed and right"] += 1
        else:
            tally["believed but wrong"] += 1
            print(f"{name}: {package.label} {cell} ={contents.formulas[cell].text}: {value} for {stored}")
    return tally


def planted(package: Package, folder: Path, luck: random.Random) -> str | None:
    """The outcome with one stored number made stale."""
    contents = Contents.of(package)
    if not (numbers := [cell for cell in contents.formulas if type(contents.values.get(cell)) is float]):
        return None
    cell = luck.choice(numbers)
    root = package.xml(part := package.sheets[cell.sheet])
    root.find(f"{MAIN}sheetData/*/*[@r='{cell.address()}']/{MAIN}v").text = repr(contents.values[cell] * 2 + 7)
    (path := folder / "stale.xlsx").write_bytes(package.with_parts({part: root}).zip())
    return excel_nn.check(path).outcome


def main() -> None:
    reports = excel_nn.check_all(sys.argv[1:])
    print("check:", dict(Counter(each.outcome for each in reports)))
    print("Failed:", [str(each.path) for each in reports if each.outcome == "fail"])
    packages = [Package.open(each.path) for each in reports if not each.error]
    for name in STAND_INS[: 2 + has_libreoffice()]:
        tally = Counter()
        with start(name) as engine:
            for package in packages:
                try:
                    tally += believed(name, engine, package)
                except excel_nn.InputError:
                    tally["workbooks refused"] += 1
        print(name, dict(tally), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        luck = random.Random(0)
        sample = luck.sample(packages, min(60, len(packages)))
        print("With a stale value:", dict(Counter(filter(None, (planted(it, Path(folder), luck) for it in sample)))))


if __name__ == "__main__":
    main()
