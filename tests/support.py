"""Helpers and sample specs that several test modules use."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName

import excel_nn
from excel_nn.engines import ENGINES, OpenBook, start
from excel_nn.engines.formualizer.engine import FormualizerEngine
from excel_nn.engines.libreoffice.installation import bridge_environment
from excel_nn.engines.libreoffice.link import installation
from excel_nn.lessons import practice_of
from excel_nn.locales import speaking
from excel_nn.making.assembly import draw_lesson
from excel_nn.making.specs import recorded_lesson
from excel_nn.sheet import Book, Sheet
from excel_nn.sheet.rules import Anything
from excel_nn.sheet.writing import write
from excel_nn.teaching.comparison import Reference, compare
from excel_nn.teaching.record import read_record
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.package import MAIN, position
from excel_nn.xlsx.storing import store

ROOT = Path(__file__).parent.parent
TEMPLATES = list(excel_nn.list_templates())
ENGINE_NAMES = [pytest.param(name, marks=[pytest.mark.excel] * (name == "excel")) for name in ENGINES]
also_through_xlwings = pytest.mark.parametrize("engine", [*ENGINE_NAMES, "mock_excel"], indirect=True)


def clouds(features, classes, each, seed=0, apart=3.0):
    """Overlapping classes, sorted, with features on very different scales."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(classes), each)
    points = apart * rng.normal(size=(classes, features))[labels] + rng.normal(size=(len(labels), features))
    return ((points + 20).round(2) * 10.0 ** np.arange(features)).round(2), labels


def _rbf(features, classes, each, **keys):
    samples, labels = clouds(features, classes, each)
    names = [f"kind {label}" for label in labels]
    return "rbf", {"samples": samples, "classes": names, "unknown_sample": samples.mean(axis=0), **keys}


def _perceptron(features, offset=0):
    samples, labels = clouds(features, 2, 8)
    samples += offset
    keys = {"scaling": "standard", "order": "mixed", "use_bias": True, "epochs": 6, "class_names": ["no", "yes"]}
    return "perceptron", {"samples": samples, "targets": labels, "unknown_sample": samples[-1], **keys}


def _network(classes, **keys):
    samples, labels = clouds(2, classes, 4)
    return "network", {"samples": samples, "targets": labels, **keys}


def _orders():
    """A rare class, gaps, codes and truths, with unused columns before and among the features."""
    rng = np.random.default_rng(0)
    days = rng.uniform(1, 30, 60).round(1)
    columns = {
        "id": range(1, 61),
        "days": [None if 10 < each < 13 else each for each in days],
        "note": [f"text {row}" for row in range(60)],
        "branch": rng.choice(["010", "020", "NA", ""], 60).tolist(),
        "paid": rng.choice(["TRUE", "FALSE"], 60).tolist(),
        "state": np.where(days > 26, "late", "fine").tolist(),
    }
    return "network", {"data": columns, "hidden": [3]}


DOSES = {
    "log_x": True,
    "data_x": [0, 0, 1e-9, 3e-9, 1e-8, 3e-8, 1e-7, 3e-7, 1e-6, 3e-6, 1e-5, 3e-5, 1e-4],
    "data_y": [101, 98, 99, 93, 78, 61, 52, 47, 38, 21, 9, 4, 3],
}

# Every template as shipped, and the other layouts that its keys can give.
CASES = {template: (template, {}) for template in TEMPLATES} | {
    "layer-deep": ("layer", {"further_layers": [[[1, -2, 3], [0.5, 1, -1]], [[1], [-1], [2]]]}),
    "layer-single": ("layer", {"inputs": [2], "weights": [[-0.5]]}),
    "layer-wide": ("layer", {"inputs": [0.1] * 15, "weights": np.arange(15 * 14).reshape(15, 14) / 100 - 1}),
    "perceptron-plane": _perceptron(2),
    "perceptron-space": _perceptron(4),
    "perceptron-timestamps": _perceptron(2, offset=1.7e11),
    "rbf-crowd": _rbf(4, 3, 25, scaling="standard"),
    "rbf-line": _rbf(1, 2, 5, scaling="none"),
    "rbf-map": _rbf(2, 2, 3, scaling="standard"),
    "backprop-wide": ("backprop", {"hidden": 5, "epochs": 3, "activation": "relu"}),
    "playground-deep": ("playground", {"hidden": [3, 2], "steps": 30, "learning_rate": 0.1}),
    "trainers-deep": ("trainers", {"hidden": [2, 2], "evaluations": 24, "population": 6, "activation": "sigmoid"}),
    "network-many": _network(7, hidden=[4, 3], activation="tanh"),
    "network-number": _network(7, task="number", hidden=[3], new_rows=120),
    "network-orders": _orders(),
    "sigmoid-fit-doses": ("sigmoid-fit", DOSES | {"sigmoids": 2, "spare_rows": 110}),
    "sigmoid-autofit-doses": ("sigmoid-autofit", DOSES | {"rows": 16}),
}


# The same formulas in fewer cells.
SMALLER = {
    "backprop": "backprop-wide",
    "playground": "playground-deep",
    "sigmoid-autofit": "sigmoid-autofit-doses",
    "trainers": "trainers-deep",
}


def with_gaps(values):
    return [None if np.isnan(value) else value for value in np.ravel(values).tolist()]


def change_inputs(book, seed):
    rng = np.random.default_rng(seed)
    for name, entry in drawing_of(book.package)[1].inputs.items():
        rule, values = entry.rule, entry.values
        if isinstance(rule, Anything):
            # Shuffled column by column, some rows are whole, some have gaps, and most are empty.
            book.set(name, np.vstack([values[:1], rng.permuted(values[1:6], axis=0), values[6:]]))
            continue
        if rule.whole:
            changed = rng.integers(rule.low, rule.high, values.shape, endpoint=True)
        else:
            nudged = values * rng.uniform(0.7, 1.4, values.shape) + rng.uniform(0, 0.1, values.shape)
            changed = nudged.round(3).clip(rule.low, rule.high)
        book.set(name, list(map(rule.word_for, with_gaps(changed))))


def opened(engine, path, **inputs):
    book = OpenBook(engine, Package.open(path))
    for name, value in inputs.items():
        book.set(name, value)
    return book


def quickly(path, **inputs):
    return opened(FormualizerEngine(), path, **inputs)


_drawings = {}


def lesson_of(package):
    return recorded_lesson(read_record(package), package.label)


def drawing_of(package):
    """A workbook's lesson and its inputs. Drawing a large one is slow, so it is done once."""
    record = read_record(package)
    if (key := repr(record[:2])) not in _drawings:
        lesson = recorded_lesson(record, package.label)
        with speaking(lesson.lang):
            _drawings[key] = lesson, draw_lesson(record.template, lesson), practice_of(record.template, lesson)
    return _drawings[key]


def problems(book):
    lesson, drawn, exercise = drawing_of(book.package)
    return [str(problem) for problem in [*compare(Reference(lesson, exercise, drawn.inputs), book), *book.errors()]]


def one_sheet(block, book=None):
    book = book or Book()
    book.sheets.append(Sheet("Sheet", block))
    return write(book).package


def calculated(package):
    with start("formualizer") as engine:
        return OpenBook(engine, package).snapshot()


def tampered(package, name, change, tag="f"):
    """Rewrite the formula, or with tag="v" the stored value, of the first cell of a name."""
    area = package.area(name)
    root = package.xml(package.sheets[area.sheet])
    cell = next(cell for cell in root.iter(f"{MAIN}c") if position(cell) == (area.top, area.left))
    element = cell.find(MAIN + tag)
    before, element.text = element.text, change(element.text)
    assert element.text != before
    return package.with_parts({package.sheets[area.sheet]: root})


def cli(*arguments, **options):
    command = [sys.executable, "-m", "excel_nn", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", **options)


_CONNECT = """
import os, sys
sys.path.insert(0, sys.argv[1])
from bridge import Calc
calc = Calc(sys.argv[2])
calc.connect()
(book,) = calc.desktop.Components
"""
_REARRANGE = """
for sheet in book.Sheets:
    if sheet.IsVisible:
        if sheet.Name == "Layer":
            sheet.Rows.insertByIndex(8, 1)  # Inside its inputs and its weights.
        sheet.Rows.insertByIndex(4, 2)
        sheet.Rows.insertByIndex(1, 1)
        sheet.Columns.insertByIndex(0, 1)
        sheet.getCellByPosition(2, 4).String = "A note"
        sheet.Name = sheet.Name[::-1]
"""
_FINISH = """
book.calculateAll()
os._exit(0)  # The bridge may crash while Python shuts down.
"""


def edited_in(libreoffice, package, script):
    """The script has the open document as `book`."""
    libreoffice.open(package)
    arguments = [ROOT / "excel_nn" / "engines" / "libreoffice", libreoffice.link.connection]
    command = [installation()[1], "-sBc", _CONNECT + script + _FINISH, *arguments]
    subprocess.run(command, env=bridge_environment(), check=True)
    return libreoffice.saved()


def rearranged(libreoffice, package):
    """With rows and a column inserted and every sheet renamed, by LibreOffice itself."""
    return edited_in(libreoffice, package, _REARRANGE)


def foreign(cells, names=(), title="Sheet"):
    """Somebody else's workbook. A pair is a formula and the value that its application stored."""
    book, stored = openpyxl.Workbook(), {}
    book.active.title = title
    for address, content in cells.items():
        if isinstance(content, tuple):
            content, stored[Area.parse(address)[1:3]] = content
        if content is not None:
            book.active[address] = content
    for name, text in dict(names).items():
        book.defined_names[name] = DefinedName(name, attr_text=text)
    book.save(buffer := io.BytesIO())
    package = Package.unzip(buffer.getvalue())

    def read(area):
        return [[stored.get((row, column)) for column in range(1, area.right + 1)] for row in range(1, area.bottom + 1)]

    return store(package, read) if stored else package
