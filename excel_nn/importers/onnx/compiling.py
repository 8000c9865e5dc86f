"""From an ONNX model to the lesson that draws it, with examples from ONNX's reference evaluator."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from excel_nn.basics.errors import InputError
from excel_nn.importers.onnx import reading
from excel_nn.importers.onnx.corrections import CORRECTIONS
from excel_nn.importers.onnx.graph import Graph, refuse_unsupported
from excel_nn.importers.onnx.node import Array
from excel_nn.importers.onnx.reading import Source
from excel_nn.lessons.compiled.plan import Plan, TooLarge
from excel_nn.lessons.compiled.spec import ANSWER
from excel_nn.teaching.lesson import MAX_FORMULAS

# The reference works in single precision.
_TOLERANCE = 1e-4
_EXAMPLES, _ROWS_FILLED, _MOST_DRAWS = 3, 3, 12
_SHARES_OF_ONES = (1, 0.7, 0.3, 0)


def _numbered(name: str, index: int) -> str:
    return f"{name}_{index + 1}" if index else name


def planned(
    model: onnx.ModelProto, inputs: list[Source], shapes: Sequence[tuple[int, ...]], is_table: bool = False
) -> Plan:
    plan = Plan()
    if not all(map(math.prod, shapes)):
        raise InputError("an input with no elements is not supported.")
    if sum(map(math.prod, shapes)) > MAX_FORMULAS:
        raise TooLarge("formulas", MAX_FORMULAS)
    tensors = {
        each.name: plan.input(_numbered("model_input", index), each.name, np.zeros(shape), each.rule)
        for index, (each, shape) in enumerate(zip(inputs, shapes, strict=True))
    }
    whole = {each.name for each in inputs if each.kind not in (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE)}
    graph = Graph(model.graph, reading.opset_of(model), plan, tensors, whole)
    for index, port in enumerate(model.graph.output):
        result = graph.result(port.name)
        plan.output(
            _numbered("model_output", index), port.name, result.reshape(shapes[0][0], -1) if is_table else result
        )
    return plan


class _Reference:
    def __init__(self, model: onnx.ModelProto, inputs: list[Source]) -> None:
        self._evaluator, self._inputs = ReferenceEvaluator(model, new_ops=CORRECTIONS), inputs
        self._luck = np.random.default_rng(0)

    def outputs(self, values: Sequence[Array]) -> list[Array]:
        kinds = (onnx.helper.tensor_dtype_to_np_dtype(each.kind) for each in self._inputs)
        feeds = {each.name: it.astype(kind) for each, it, kind in zip(self._inputs, values, kinds, strict=True)}
        with np.errstate(all="ignore"):
            return [np.asarray(each, np.float64) for each in self._evaluator.run(None, feeds)]

    def _drawn(self, source: Source, shape: tuple[int, ...], draw: int) -> Array:
        if not source.rule.whole:
            is_positive = draw == 0 or draw >= _EXAMPLES
            values = self._luck.uniform(0.05, 1, shape) if is_positive else self._luck.normal(size=shape)
            return np.asarray(values.round(2))
        if source.rule.low == 0 and 1 < source.rule.high < 1e9:
            return np.asarray(self._luck.integers(int(source.rule.high), size=shape, endpoint=True), np.float64)
        # Such a one is mostly a mask, in which 1 either keeps or hides. Hiding everything may give no number.
        return np.asarray(self._luck.random(shape) < _SHARES_OF_ONES[draw % len(_SHARES_OF_ONES)], np.float64)

    def examples(self, shapes: Sequence[tuple[int, ...]], count: int) -> list[tuple[list[Array], list[Array]]]:
        """Some models take only positive numbers."""
        found = []
        for draw in range(_MOST_DRAWS):
            values = [self._drawn(each, shape, draw) for each, shape in zip(self._inputs, shapes, strict=True)]
            outputs = self.outputs(values)
            if all(np.isfinite(each).all() for each in outputs):
                found.append((values, outputs))
            if len(found) == count:
                return found
        raise InputError(
            "it gives infinite or undefined numbers on the inputs that were tried, which no cell can hold."
        )

    def takes_rows_apart(self, shapes: Sequence[tuple[int, ...]]) -> bool:
        """Whether each row of every output follows from that row of the inputs alone."""
        values = [self._drawn(it, (3, *shape[1:]), 0) for it, shape in zip(self._inputs, shapes, strict=True)]
        try:
            pairs = zip(self.outputs(values), self.outputs([each[1:2] for each in values]), strict=True)
            return all(
                a.shape == (3, *b.shape[1:]) and a.ndim <= 2 and np.allclose(a[1:2], b, 1e-3, 1e-5) for a, b in pairs
            )
        except (ValueError, TypeError, RuntimeError):
            # It was exported for one sample, and has that in a shape.
            return False


def _example(plan: Plan, values: list[Array], outputs: list[Array], labels: list[str], filled: int | None) -> Any:
    """With only so many rows filled."""

    def listed(array: Array, empty: str | None) -> list[Any]:
        shown = np.ravel(array if filled is None else np.atleast_1d(array)[:filled]).tolist()
        return [*shown, *[empty] * (array.size - len(shown))]

    results = {port.name: listed(each, "") for port, each in zip(plan.outputs, outputs, strict=True)}
    if labels:
        results[ANSWER] = listed(np.array(labels)[outputs[0].reshape(-1, len(labels)).argmax(-1)], "")
    return {port.name: listed(each, None) for port, each in zip(plan.inputs, values, strict=True)}, results


def compiled(
    original: onnx.ModelProto, rows: int | None, sizes: Mapping[str, int], labels: list[str]
) -> tuple[Plan, dict[str, Any]]:
    """With the keys of the `Compiled` lesson."""
    if not isinstance(original, onnx.ModelProto):
        raise InputError(f"it takes the path of an ONNX file or an onnx.ModelProto, not a {type(original).__name__}.")
    try:
        return _compiled(original, rows, sizes, labels)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, RuntimeError, ArithmeticError, AttributeError) as error:
        # ONNX's own parts raise all of these on shapes that do not fit, or a name that is not there.
        cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
        raise InputError(f"its graph cannot be calculated, and may be damaged. {cause}") from error


def _compiled(
    original: onnx.ModelProto, rows: int | None, sizes: Mapping[str, int], labels: list[str]
) -> tuple[Plan, dict[str, Any]]:
    reading.refuse_too_many_weights(original)
    model = reading.simplified(original)
    inputs = reading.sources(model.graph)
    refuse_unsupported(model.graph, (each.name for each in inputs))
    shapes = reading.shapes(inputs, rows or 1, sizes)
    plan, reference = planned(model, inputs, shapes), _Reference(original, inputs)
    first = inputs[0].axes[:1]
    may_grow = first == [1] or (first and isinstance(first[0], str) and first[0] not in sizes)
    if is_table := bool(may_grow and reading.is_table(inputs) and reference.takes_rows_apart(shapes)):
        shapes = [(rows or reading.DEFAULT_ROWS, *shape[1:]) for shape in shapes]
        try:
            plan = planned(model, inputs, shapes, is_table=True)
        except TooLarge as error:
            raise InputError(f"{error} Ask for fewer than {shapes[0][0]} rows, with --rows.") from error
    elif rows and shapes[0][:1] != (rows,):
        raise InputError(f"it was exported for a fixed number of samples, so it cannot take {rows} rows.")
    if labels and (width := plan.outputs[0].cells.shape[-1:]) != (len(labels),):
        raise InputError(
            f"its first output has rows of {math.prod(width)}, so it needs as many labels, not {len(labels)}."
        )
    examples = [
        _example(plan, *each, labels, _ROWS_FILLED if is_table and not index else None)
        for index, each in enumerate(reference.examples(shapes, _EXAMPLES - (is_table and shapes[0][0] > 1)))
    ]
    return plan, {"examples": examples, "tolerance": _TOLERANCE, "is_table": is_table, "labels": labels}
