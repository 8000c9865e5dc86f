"""`compile` on convolutional networks, beside openpyxl and LibreOffice writing and calculating the same cells."""

import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import openpyxl
from editing import seconds_per_edit
from onnx import TensorProto, helper

from excel_nn.engines import start
from excel_nn.engines.libreoffice.link import installation
from excel_nn.xlsx import Package

ROUNDS = 3
WRITE = """
import pickle, openpyxl
book = openpyxl.Workbook(write_only=True)
for name, rows in pickle.load(open("cells.pickle", "rb")).items():
    sheet = book.create_sheet(name)
    for row in rows:
        sheet.append(row)
book.save("plain.xlsx")
"""


def model_of(nodes, inputs, outputs, weights=None, opset=20) -> onnx.ModelProto:
    """`inputs` has each one's shape, or its shape and kind."""
    ports = [
        helper.make_tensor_value_info(name, *((it[1], it[0]) if isinstance(it, tuple) else (TensorProto.FLOAT, it)))
        for name, it in inputs.items()
    ]
    arrays = {name: np.asarray(values) for name, values in (weights or {}).items()}
    constants = [
        onnx.numpy_helper.from_array(it.astype(np.float32) if it.dtype.kind == "f" else it, name)
        for name, it in arrays.items()
    ]
    graph = helper.make_graph(nodes, "model", ports, list(map(helper.make_empty_tensor_value_info, outputs)), constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


def two_convolutions(side: int, seed: int = 0) -> onnx.ModelProto:
    """Eight and sixteen padded 3 by 3 kernels, each with ReLU and pooling, and then ten outputs."""
    rng, node, pool = np.random.default_rng(seed), helper.make_node, {"kernel_shape": [2, 2], "strides": [2, 2]}
    shapes = {"w1": (8, 1, 3, 3), "b1": 8, "w2": (16, 8, 3, 3), "b2": 16, "w3": (10, 16 * (side // 4) ** 2), "b3": 10}
    nodes = [
        node("Conv", ["x", "w1", "b1"], ["c1"], pads=[1] * 4),
        node("Relu", ["c1"], ["r1"]),
        node("MaxPool", ["r1"], ["p1"], **pool),
        node("Conv", ["p1", "w2", "b2"], ["c2"], pads=[1] * 4),
        node("Relu", ["c2"], ["r2"]),
        node("MaxPool", ["r2"], ["p2"], **pool),
        node("Reshape", ["p2", "flat"], ["f"]),
        node("Gemm", ["f", "w3", "b3"], ["y"], transB=1),
    ]
    weights = {name: rng.normal(0, 0.2, shape) for name, shape in shapes.items()} | {"flat": [1, -1]}
    return model_of(nodes, {"x": [1, 1, side, side]}, ["y"], weights)


def timed(folder: Path, *commands: list) -> tuple[float, float]:
    """Seconds, and the most megabytes that one of them took. The latter is measured on Linux only."""
    began, memory = time.perf_counter(), 0.0
    for command in commands:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        memory = max(memory, usage.ru_maxrss / 1024)
    return time.perf_counter() - began, memory


def measure(folder: Path, side: int) -> None:
    onnx.save(two_convolutions(side), folder / "model.onnx")
    ours = [sys.executable, "-m", "excel_nn", "compile", "model.onnx", "--force"]
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    theirs = (
        [sys.executable, "-c", WRITE],
        [installation()[0], profile, "--convert-to", "xlsx", "--outdir", "out", "plain.xlsx"],
    )
    timed(folder, ours)
    book, cells = openpyxl.load_workbook(folder / "model.xlsx", read_only=True), {}
    for sheet in (sheet for sheet in book if sheet.sheet_state == "visible"):
        # Or every row would be padded to the widest.
        sheet.reset_dimensions()
        cells[sheet.title] = list(sheet.values)
    (folder / "cells.pickle").write_bytes(pickle.dumps(cells | {"excel-nn": [[None]]}))
    timed(folder, *theirs)
    rounds = [(*timed(folder, ours), timed(folder, *theirs)[0]) for _ in range(ROUNDS)]
    seconds, memory, other = map(statistics.median, zip(*rounds, strict=True))
    package = Package.open(folder / "model.xlsx")
    formulas = sum(1 for sheet in package.sheets for _ in package.formulas(sheet))
    with start("libreoffice") as engine:
        edit = seconds_per_edit(engine, package, list(package.area("model_input").cells())[side * (side + 1) // 2])
    print(
        f"{side} by {side}: {formulas:,} formulas, {seconds:.2f} s and {memory:.0f} MB against {other:.2f} s, "
        f"ratio {other / seconds:.1f}; an edit takes {edit:.3f} s",
        flush=True,
    )


if __name__ == "__main__":
    for each in map(int, sys.argv[1:] or (28, 88)):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), each)
