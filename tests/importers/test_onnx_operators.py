"""ONNX's own cases for each supported operator: every one is right, or is refused by name."""

import re
import warnings
from collections import Counter
from functools import cache

import numpy as np
import onnx
from support import ROOT

from excel_nn import InputError
from excel_nn.engines import OpenBook
from excel_nn.engines.formualizer.engine import FormualizerEngine
from excel_nn.importers.onnx import reading
from excel_nn.importers.onnx.compiling import planned
from excel_nn.importers.onnx.graph import OPERATORS, refuse_unsupported
from excel_nn.lessons.compiled.spec import Compiled
from excel_nn.making.assembly import draw_lesson
from excel_nn.sheet import Cell, Grid, Sheet
from excel_nn.sheet.writing import write

SUPPORTED = sorted({*OPERATORS, "Attention", "CastLike", "RotaryEmbedding"})


@cache
def cases():
    """Those of one operator, whose data are finite numbers in single or double precision, or truth values."""
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings(action="ignore"):
        every = collect_testcases(None)

    def suits(case):
        inputs, outputs = case.data_sets[0]
        arrays = [np.asarray(each) if isinstance(each, np.generic) else each for each in (*inputs, *outputs)]
        is_plain = all(isinstance(it, np.ndarray) and it.dtype in ("f4", "f8", "i4", "i8", "?") for it in arrays)
        return (
            is_plain
            and inputs
            and arrays[0].dtype.kind in "fb"
            and all(np.isfinite(it).all() for it in (inputs[0], *outputs))
        )

    return [case for case in every if len(case.model.graph.node) == 1 and suits(case)]


def with_constants(case, varying):
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    for index, (port, value) in enumerate(zip(model.graph.input, case.data_sets[0][0], strict=True)):
        if index not in varying:
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), port.name))
    return reading.simplified(model)


def calculated(model, values):
    inputs = reading.sources(model.graph)
    refuse_unsupported(model.graph, (each.name for each in inputs))
    plan = planned(model, inputs, [np.shape(each) for each in values])
    given = {port.name: np.ravel(each).astype(float).tolist() for port, each in zip(plan.inputs, values, strict=True)}
    book = draw_lesson("compiled", Compiled(title="Case", examples=[(given, {})], tolerance=0).following(plan))
    book.guard.content = 1
    book.sheets.append(
        Sheet("Guard", Grid([[book.name("inputs_ok", book.guard), book.status, book.status_code, Cell()]]))
    )
    opened = OpenBook(FormualizerEngine(), write(book).for_an_engine())
    return [np.reshape(opened.values(port.name), port.cells.shape) for port in plan.outputs]


def outcome(case, varying):
    inputs, expected = case.data_sets[0]
    try:
        found = calculated(with_constants(case, varying), [inputs[index] for index in varying])
    except InputError as error:
        assert re.search("not supported|too large", str(error)), case.name
        return "refused"
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.shape == np.shape(theirs), case.name
        np.testing.assert_allclose(ours.astype(float), theirs, case.rtol, max(case.atol, 2e-6), err_msg=case.name)
    return "right"


@cache
def outcomes(operator):
    """With the first input typed and the others weights; and once more with every floating-point input typed."""
    counts = Counter()
    for case in (case for case in cases() if case.model.graph.node[0].op_type == operator):
        counts[outcome(case, [0])] += 1
        inputs = [np.asarray(each) for each in case.data_sets[0][0]]
        floats = [
            n for n, it in enumerate(inputs) if not n or (it.dtype.kind == "f" and it.size and np.isfinite(it).all())
        ]
        if floats[1:]:
            outcome(case, floats)
    return counts


def test_every_case_is_right_or_refused_by_name():
    failures = []
    for operator in SUPPORTED:
        try:
            outcomes(operator)
        except Exception as error:
            failures.append(f"{operator}: {error!r}"[:600])
    assert failures == []
    total = sum(map(outcomes, SUPPORTED), Counter())
    assert [name for name in SUPPORTED if outcomes(name) and not outcomes(name)["right"]] == []
    page = (ROOT / "docs" / "compiling.md").read_text("utf-8")
    assert set(re.findall(r"\w+", page)) >= set(SUPPORTED)
    # A later ONNX may have more cases.
    assert total["right"] >= int(re.search(r"(\d+) are right", page)[1]), total
