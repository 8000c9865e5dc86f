"""Operations that take whole lines of elements: sums, maxima and matrix products."""

from collections.abc import Callable
from functools import cache, reduce

import numpy as np

from excel_nn.reference import Floats
from excel_nn.sheet import Expr, Operand
from excel_nn.sheet.filling import Indices, Lane, OverLines
from excel_nn.sheet.functions import MAX, SUM, SUMPRODUCT
from excel_nn.tensor.elementwise import ADD, MULTIPLY
from excel_nn.tensor.operation import Node, Operation, Shape, before_broadcast


def _over_lines(
    lines: list[tuple[Node, Indices]], of_ranges: Callable[..., Expr], of_elements: Callable[..., Operand]
) -> Operand:
    """Each tensor comes with the numbers of its lines, which run along its last axis."""
    length = lines[0][0].shape[-1]

    def by_elements() -> Operand:
        return of_elements(*([each.formula(numbers * length + at) for at in range(length)] for each, numbers in lines))

    if length == 1 or any(each.cells is None for each, _ in lines):
        return by_elements()
    lanes = [Lane(each.lines, numbers) for each, numbers in lines]
    return OverLines(lanes, of_ranges(*lanes), cache(by_elements))


class Sum(Operation):
    """Along the last axis."""

    def __init__(self, before: Shape) -> None:
        self.shape = before[:-1]

    def numpy(self, *values: Floats) -> Floats:
        return np.asarray(values[0].sum(axis=-1))

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        return _over_lines([(inputs[0], at)], SUM, lambda terms: reduce(ADD.formula, terms))

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return [gradient[..., np.newaxis].broadcast_to(inputs[0].shape)]


class Max(Operation):
    """Along the last axis. Equal elements share the gradient."""

    def __init__(self, before: Shape) -> None:
        self.shape = before[:-1]

    def numpy(self, *values: Floats) -> Floats:
        return np.asarray(values[0].max(axis=-1))

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        return _over_lines([(inputs[0], at)], MAX, lambda items: MAX(*items) if items[1:] else items[0])

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        is_largest = inputs[0] >= result[..., np.newaxis]
        return [is_largest.where(gradient[..., np.newaxis] / is_largest.sum(-1, keepdims=True), 0)]


class MatrixProduct(Operation):
    """Of the first input and the second one transposed, so that both are taken along their last axis."""

    def __init__(self, left: Shape, right: Shape) -> None:
        if left[-1] != right[-1]:
            raise ValueError(f"Rows of {left[-1]} cannot be multiplied by columns of {right[-1]}.")
        self.shape = (*np.broadcast_shapes(left[:-2], right[:-2]), left[-2], right[-2])

    def numpy(self, *values: Floats) -> Floats:
        return values[0] @ values[1].mT

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        left, right = inputs
        rows = before_broadcast(at, (*left.shape[:-1], 1), self.shape)
        columns = before_broadcast(at, (*right.shape[:-2], 1, right.shape[-2]), self.shape)
        return _over_lines(
            [(left, rows), (right, columns)], SUMPRODUCT, lambda a, b: reduce(ADD.formula, map(MULTIPLY.formula, a, b))
        )

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return [gradient @ inputs[1], gradient.T @ inputs[0]]
