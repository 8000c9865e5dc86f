"""An ONNX file, and the shapes and kinds of its inputs."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, inliner
from onnx.checker import ValidationError

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import read_bytes
from excel_nn.lessons.compiled.plan import MAX_WEIGHTS, TooLarge
from excel_nn.sheet import Rule

DEFAULT_ROWS = 50
_NUMBER, _WHOLE, _YES_OR_NO = Rule(-1e30, 1e30), Rule(-1e9, 1e9, whole=True), Rule(0, 1, whole=True)
_RULES = {
    TensorProto.FLOAT: _NUMBER,
    TensorProto.DOUBLE: _NUMBER,
    TensorProto.INT32: _WHOLE,
    TensorProto.INT64: _WHOLE,
    TensorProto.BOOL: _YES_OR_NO,
}
_MOST_WHOLE_NUMBERS = 256
_LOWEST = float(np.finfo(np.float32).min)
_KEEP_VALUES = ("Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze")
# The standard defines these by other operators.
_COMPOSITE = [("", "Attention"), ("", "RotaryEmbedding")]


class Source(NamedTuple):
    """An input. An axis that the model leaves free is a name."""

    name: str
    axes: list[int | str]
    kind: int
    rule: Rule


def read_model(path: Path) -> onnx.ModelProto:
    """Weights in a side file are counted before they are read. ONNX itself refuses one outside the model's folder."""
    try:
        model = onnx.load_model_from_string(read_bytes(path))
    except (DecodeError, RuntimeError) as error:
        raise InputError(f"{path}: this is no ONNX model, or it is damaged or cut short.") from error
    try:
        refuse_too_many_weights(model)
        onnx.load_external_data_for_model(model, str(path.parent))
    except TooLarge as error:
        raise InputError(f"{path}: {error}") from error
    except (OSError, ValidationError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"{path}: cannot read its weights, which must be in a file in its own folder. {cause}"
        ) from error
    return model


def refuse_too_many_weights(model: onnx.ModelProto) -> None:
    if sum(math.prod(each.dims) for each in model.graph.initializer) > MAX_WEIGHTS:
        raise TooLarge("weights", MAX_WEIGHTS)


def opset_of(model: onnx.ModelProto) -> int:
    return int(max((each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), default=0))


def simplified(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy, with each function replaced by its operators."""
    if not model.graph.output or not opset_of(model):
        raise InputError("this is no ONNX model, or it is damaged: it has no outputs.")
    copy = onnx.ModelProto()
    copy.CopyFrom(inliner.inline_local_functions(model) if model.functions else model)
    if any((node.domain, node.op_type) in _COMPOSITE for node in copy.graph.node):
        copy = inliner.inline_selected_functions(onnx.shape_inference.infer_shapes(copy), _COMPOSITE, False, True)
    _test_masks_for_nan(copy.graph, opset_of(copy))
    return copy


def _test_masks_for_nan(graph: onnx.GraphProto, opset: int) -> None:
    """PyTorch finds a wholly masked line by the NaN in its softmax. No cell holds one, so its scores are tested."""
    softmaxes = {node.output[0]: node for node in graph.node if node.op_type == "Softmax" and opset >= 13}
    for index, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "IsNaN" and (softmax := softmaxes.get(node.input[0])):
            axes, largest, lowest = (f"{node.output[0]} {part}" for part in ("axes", "max", "lowest"))
            axis = next((each.i for each in softmax.attribute if each.name == "axis"), -1)
            graph.initializer.append(helper.make_tensor(axes, TensorProto.INT64, [1], [axis]))
            graph.initializer.append(helper.make_tensor(lowest, TensorProto.FLOAT, [], [_LOWEST]))
            node.CopyFrom(helper.make_node("Less", [largest, lowest], node.output, node.name))
            inputs, attribute = ([softmax.input[0], axes], None) if opset >= 18 else (softmax.input, [axis])
            graph.node.insert(index, helper.make_node("ReduceMax", inputs, [largest], node.name, axes=attribute))


def sources(graph: onnx.GraphProto) -> list[Source]:
    found, sizes = [], {each.name: each.dims for each in graph.initializer}
    for port in (port for port in graph.input if port.name not in sizes):
        described = port.type.tensor_type
        if described.elem_type not in _RULES or not described.HasField("shape"):
            kind = TensorProto.DataType.Name(described.elem_type).lower()
            raise InputError(f"its input '{port.name}' must be a tensor of numbers with a shape, not of {kind}.")
        axes = [
            each.dim_value if each.dim_value > 0 else each.dim_param or f"{port.name}_{axis}"
            for axis, each in enumerate(described.shape.dim)
        ]
        rule, copies = _RULES[described.elem_type], {port.name}
        for node in graph.node:
            if node.op_type in _KEEP_VALUES and node.input[0] in copies:
                copies.add(node.output[0])
            elif node.op_type == "Gather" and node.input[1] in copies:
                axis = next((each.i for each in node.attribute if each.name == "axis"), 0)
                count = sizes[node.input[0]][axis] if node.input[0] in sizes else math.inf
                rule = Rule(0, min(rule.high, count - 1), whole=True)
        found.append(Source(port.name, axes, described.elem_type, rule))
    if not found:
        raise InputError("it has no inputs.")
    return found


def is_table(inputs: list[Source]) -> bool:
    """Whether it seems to take a row of measurements for each sample."""
    if any(len(each.axes) != 2 or each.rule.whole for each in inputs):
        return False
    # Keras gives each input's free first axis a name of its own.
    return len({"free" if isinstance(each.axes[0], str) else each.axes[0] for each in inputs}) == 1


def shapes(inputs: list[Source], rows: int, sizes: Mapping[str, int]) -> list[tuple[int, ...]]:
    """A free first axis counts the samples."""
    free = {axis for each in inputs for axis in each.axes if isinstance(axis, str)}
    if strangers := sorted(sizes.keys() - free):
        raise InputError(f"it has no free dimension '{strangers[0]}'. It has: {', '.join(sorted(free)) or 'none'}.")
    known = {axis: rows for each in inputs for axis in each.axes[:1] if isinstance(axis, str)} | dict(sizes)
    if lacking := sorted(free - known.keys()):
        options = " ".join(f"--size {name}=N" for name in lacking)
        raise InputError(f"it leaves the size of {', '.join(lacking)} free, and a sheet needs it. Add {options}.")
    found = [tuple(known[axis] if isinstance(axis, str) else axis for axis in each.axes) for each in inputs]
    for each, shape in zip(inputs, found, strict=True):
        if each.rule.whole and math.prod(shape) > _MOST_WHOLE_NUMBERS:
            raise TooLarge("whole numbers in one input", _MOST_WHOLE_NUMBERS)
    return found
