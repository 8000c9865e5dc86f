"""Time each command beside what a user would do instead. Whole processes, in turn; the median of five runs.

python benchmarks/speed.py
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openpyxl
from editing import edit_times

EXCEL_NN = [sys.executable, "-m", "excel_nn"]
RUNS = 5

WRITE_CELLS = """
import json, openpyxl
from openpyxl.workbook.defined_name import DefinedName
sheets, names = json.load(open("cells.json"))
book = openpyxl.Workbook()
for title, rows in sheets.items():
    sheet = book.create_sheet(title)
    for row in rows:
        sheet.append(row)
for name, target in names.items():
    book.defined_names[name] = DefinedName(name, attr_text=target)
book.save("plain.xlsx")
"""
SET_CELL = """
import openpyxl
book = openpyxl.load_workbook("book.xlsx")
((sheet, cell),) = book.defined_names[{name!r}].destinations
book[sheet][cell.replace("$", "")] = 0.25
book.save("plain.xlsx")
"""
READ_CELL = """
import openpyxl
book = openpyxl.load_workbook("converted/plain.xlsx", data_only=True, read_only=True)
((sheet, cell),) = book.defined_names[{name!r}].destinations
assert book[sheet][cell.replace("$", "")].value is not None
"""
CURVE_FIT = """
import numpy as np
from scipy.optimize import curve_fit
from scipy.special import expit
x, y = np.loadtxt("curve.csv", delimiter=",", skiprows=1, unpack=True)
start = [np.ptp(y), 8 / np.ptp(x), -np.median(x), y.min()]
print(curve_fit(lambda x, c1, c2, c3, c4: c1 * expit(c2 * (x + c3)) + c4, x, y, start))
"""

Command = list[str]


def python(code: str) -> Command:
    return [sys.executable, "-c", code]


def seconds(folder: Path, commands: list[Command]) -> float:
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def race(folder: Path, ours: Command, theirs: list[Command], runs: int = RUNS) -> tuple[float, float]:
    """They take turns, so that a slow spell of the machine hits both."""
    own, other = zip(*((seconds(folder, [ours]), seconds(folder, theirs)) for _ in range(runs)), strict=True)
    return statistics.median(own), statistics.median(other)


def show(job: str, ours: float, theirs: float) -> None:
    print(f"| {job} | {ours:.3g} s | {theirs:.3g} s | {theirs / ours:.1f} |", flush=True)


def write_table(path: Path, rows: int) -> None:
    rng = np.random.default_rng(rows)
    classes = rng.integers(3, size=rows)
    np.savetxt(path, np.column_stack([rng.normal(size=(rows, 5)) + classes[:, None], classes]), "%.5g", ",")


def compare(folder: Path, convert: Command, arguments: list[str], given: str, result: str) -> None:
    build = [*EXCEL_NN, "build", *arguments, "-o", "book.xlsx", "--json"]
    count = json.loads(subprocess.check_output(build, cwd=folder))["workbooks"][0]["formulas"]
    label = f"{arguments[0]}, {count:,} formulas"
    book = openpyxl.load_workbook(folder / "book.xlsx")
    cells = {sheet.title: list(sheet.values) for sheet in book}
    (folder / "cells.json").write_text(json.dumps([cells, {name: it.value for name, it in book.defined_names.items()}]))
    show(f"`build` {label}", *race(folder, build, [python(WRITE_CELLS), convert]))

    run = [*EXCEL_NN, "run", "book.xlsx", "--set", f"{given}=0.25", "--get", result]
    by_hand = [python(SET_CELL.format(name=given)), convert, python(READ_CELL.format(name=result))]
    show(f"`run` {label}", *race(folder, run, by_hand))


def write_curve(path: Path, rows: int) -> None:
    rng = np.random.default_rng(rows)
    x = rng.uniform(0, 10, rows)
    table = np.column_stack([x, np.tanh(x - 4) + rng.normal(0, 0.1, rows)])
    np.savetxt(path, table, "%.8g", ",", header="x,y", comments="")


def compare_fit(folder: Path, rows: int) -> None:
    write_curve(folder / "curve.csv", rows)
    show(f"`fit`, {rows:,} rows", *race(folder, [*EXCEL_NN, "fit", "curve.csv"], [python(CURVE_FIT)]))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        convert = [*office, "--convert-to", "xlsx", "--outdir", "converted", "plain.xlsx"]
        # Making the profile is not part of the race.
        subprocess.run([*office, "--terminate_after_init"], check=True, capture_output=True)
        print("| Job | excel-nn | Instead | Ratio |\n|---|---|---|---|")
        for word in ("--help", "list"):
            show(f"`{word}`", *race(folder, [*EXCEL_NN, word], [python("import openpyxl")]))
        for rows in (50, 100_000):
            compare_fit(folder, rows)
        for epochs in (15, 160, 1600):
            compare(folder, convert, ["perceptron", "--set", f"epochs={epochs}"], "learning_rate", "epochs_needed")
        compare(folder, convert, ["playground"], "learning_rate", "test_accuracy")
        recalculation = [*convert[:-1], "book.xlsx"]
        show("`check` playground", *race(folder, [*EXCEL_NN, "check", "book.xlsx"], [recalculation]))
        for rows in (300, 3000):
            write_table(folder / "table.csv", rows)
            compare(folder, convert, ["rbf", "--data", "table.csv"], "sigma", "predicted_class")
    for row in edit_times():
        show(*row)


if __name__ == "__main__":
    main()
