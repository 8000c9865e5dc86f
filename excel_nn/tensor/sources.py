"""Where a tensor's elements come from: cells, fixed numbers, or one formula."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.reference import Floats
from excel_nn.sheet import Operand
from excel_nn.sheet.filling import Indices, Lane, alike
from excel_nn.tensor.operation import Node, Operation, Shape


class InCells(Operation):
    """With an input, the cells hold that tensor's formulas, and gradients pass through them."""

    def __init__(self, cells: NDArray[Any]) -> None:
        self._cells, self.shape = cells, cells.shape

    def numpy(self, *values: Floats) -> Floats:
        if values:
            return values[0]
        if not all(isinstance(cell.content, float | int) for cell in self._cells.flat):
            raise ValueError("These cells hold no plain numbers, so NumPy must be given their values.")
        return np.array([cell.content for cell in self._cells.flat], np.float64).reshape(self.shape)

    def cells(self, *inputs: Node) -> NDArray[Any]:
        return self._cells

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return [gradient] * len(inputs)


class Numbers(Operation):
    """They are written into the formulas that use them."""

    def __init__(self, values: Floats) -> None:
        self._values, self.shape = values, values.shape

    def numpy(self, *values: Floats) -> Floats:
        return self._values

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        return float(alike(self._values.flat[at]))

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return []


class WholeLines(Operation):
    """Each line along the input's last axis as one range, for a function that searches it."""

    def __init__(self, before: Shape) -> None:
        self.shape = before[:-1]

    def numpy(self, *values: Floats) -> Floats:
        raise ValueError("A range has no NumPy meaning.")

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        return Lane(inputs[0].lines, at)

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        raise ValueError("A range has no gradient.")


class Written(Operation):
    """One formula or text."""

    shape = ()

    def __init__(self, content: Operand) -> None:
        self._content = content

    def numpy(self, *values: Floats) -> Floats:
        raise ValueError("A formula that was written by hand has no NumPy meaning, so NumPy must be given its value.")

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        return self._content

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return []
