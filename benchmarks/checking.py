"""Time and memory of `check`, beside the stock ExcelModel of `formulas`. Whole processes.

python benchmarks/checking.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl
from mutants import refreshed

import excel_nn
from excel_nn.xlsx import Package

STOCK = "import formulas; formulas.ExcelModel().loads('book.xlsx').finish().calculate()"
LARGEST_FOR_STOCK = 15_000


def measured(folder: Path, *arguments: str) -> tuple[float, float]:
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def write(path: Path, kind: str, count: int) -> None:
    if kind == "perceptron":
        excel_nn.build("perceptron", path, force=True, epochs=round(count / 61))
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet")
    for row in range(1, (count if kind == "chain" else count // 4) + 1):
        training = [row % 7, f"=A{row}*E{row}", f"=1/(1+EXP(-B{row}))", f"=IF(A{row}>3,1,0)-C{row}"]
        weight = f"=E{row - 1}+0.1*D{row - 1}*A{row - 1}" if row > 1 else "=0"
        sheet.append([f"=A{row + 1}*0.5+1"] if kind == "chain" else [*training, weight])
    book.save(path)
    path.write_bytes(refreshed(Package.open(path)).zip())


def main() -> None:
    print("| Workbook | Formulas | `check` | Memory | Stock | Ratio |\n|---|---|---|---|---|---|")
    sizes = {"table": (10_000, 100_000), "chain": (5_000, 50_000), "perceptron": (10_000, 100_000)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, count in ((kind, count) for kind, counts in sizes.items() for count in counts):
            # In a process of its own, since a child's peak memory starts from its parent's.
            subprocess.run([sys.executable, __file__, folder / "book.xlsx", kind, str(count)], check=True)
            seconds, memory = sorted(measured(folder, "-m", "excel_nn", "check", "book.xlsx") for _ in range(3))[1]
            stock = measured(folder, "-c", STOCK)[0] if count <= LARGEST_FOR_STOCK and kind != "chain" else 0
            against = f"{stock:.1f} s | {stock / seconds:.0f}" if stock else "|"
            print(f"| {kind} | {count:,} | {seconds:.2f} s | {memory:.0f} MB | {against} |", flush=True)


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])) if sys.argv[1:] else main()
