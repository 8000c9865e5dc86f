"""Operators that only move elements. ONNX's own implementation is given their numbers, and says where each goes."""

from collections.abc import Sequence

import numpy as np

from excel_nn.importers.onnx.node import Lowering, Node
from excel_nn.lessons.compiled.plan import TooLarge
from excel_nn.sheet.functions import INDEX
from excel_nn.teaching.lesson import MAX_FORMULAS
from excel_nn.tensor import Tensor, join, per_cell, whole_lines

MAX_ELEMENTS = 20 * MAX_FORMULAS


def refuse_to_swell(node: Node) -> None:
    """Before any memory is taken."""
    operator, shapes = node.proto.op_type, [getattr(each, "shape", ()) for each in node.inputs]
    counts = {"ConstantOfShape": 0, "Expand": 1, "Tile": 1}
    if operator in counts:
        size = np.prod(node.constant(counts[operator]), dtype=float) * (np.prod(shapes[0]) if operator == "Tile" else 1)
        if size > MAX_ELEMENTS:
            raise TooLarge("elements in one tensor", MAX_ELEMENTS)


def moved(node: Node, data: Sequence[int]) -> list[Tensor]:
    """`data` are the inputs whose elements it moves. The number 0 stands for an element that it makes 0."""
    inputs, parts, count = [], [], 1
    for index, value in enumerate(node.inputs):
        if index in data and value is not None:
            inputs.append(np.arange(count, count + value.size, dtype=np.float64).reshape(value.shape))
            parts.append(index)
            count += value.size
        else:
            inputs.append(node.constant(index))
    refuse_to_swell(node)
    results = [each.astype(np.intp) for each in node.evaluated(inputs)]
    if any(not each.size for each in results):
        raise node.refusal("where it gives an empty tensor")
    pool = [node.held(index).reshape(-1) for index in parts if getattr(node.inputs[index], "size", 0)]
    if has_zero := any(not each.all() for each in results):
        pool.insert(0, node.plan.weights(np.zeros(1), "0"))
    elements = join(pool) if pool[1:] else pool[0]
    return [elements[each - (not has_zero)] for each in results]


def _moving(*data: int) -> Lowering:
    return lambda node: moved(node, data or range(len(node.inputs)))


def _gather(node: Node) -> Tensor | list[Tensor]:
    if not isinstance(indices := node.inputs[1], Tensor):
        return moved(node, [0])
    table = node.held(0)
    axis, rank = node.attribute("axis", 0) % len(table.shape), len(table.shape)
    lines = table.transpose(*(each for each in range(rank) if each != axis), axis)
    count = lines.shape[-1]
    if node.plan.width_of_lines(lines) not in (1, count):
        lines = node.plan.in_rows(lines)
    # A typed index has been held to 0 or more. Others may count from the end, and INDEX must not get 0, which it takes.
    from_the_end = (indices < -count).where(-1, indices + count + 1)
    numbers = indices + 1 if node.is_typed[1] else (indices < 0).where(from_the_end, indices + 1)
    before, after = table.shape[:axis], table.shape[axis + 1 :]
    ranges = whole_lines(lines).reshape(*before, *[1] * len(indices.shape), *after)
    return per_cell(INDEX, ranges, numbers.reshape(*indices.shape, *[1] * len(after)))


def _pad(node: Node) -> list[Tensor]:
    if node.attribute("value", 0):
        raise node.refusal("with a value in an attribute. Export with opset 11 or later")
    return moved(node, [0, 2])


def _scatter(node: Node) -> list[Tensor]:
    if node.attribute("reduction", "none") != "none":
        raise node.refusal("with a reduction")
    return moved(node, [0, 2])


_OF_THE_FIRST = (
    "DepthToSpace Expand Flatten GatherElements GatherND Reshape ReverseSequence Slice SpaceToDepth Split Squeeze "
    "Tile Transpose Trilu Unsqueeze"
)
OPERATORS: dict[str, Lowering] = dict.fromkeys(_OF_THE_FIRST.split(), _moving(0)) | {
    "Concat": _moving(),
    "Gather": _gather,
    "Pad": _pad,
    "ScatterElements": _scatter,
    "ScatterND": _scatter,
}
